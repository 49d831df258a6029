//! A finished bake, and its encoding.

use std::f32::consts::FRAC_1_PI;
use std::io::Write;

use image::RgbImage;

use super::presets::Content;
use super::{Export, ExportError};
use crate::environment::{
    Cube, CubeView, EnvMapView, Harmonics, HdrImage, Payload, bake_payload_watched,
};
use crate::files::containers::{Notes, Texture};
use crate::files::preview::preview_under;
use crate::files::{Container, FileError, Output, Staged};
use crate::{RowScheduler, RunError, Watcher};

/// The cubes of an [`Export`].
#[derive(Debug)]
pub struct Baked {
    export: Export,
    cubes: Payload,
}

/// One file of a bake, ready to write.
pub struct Encoded<'a> {
    /// The texels that were beyond the format's range, and whose excess went to those round them.
    pub dimmed: usize,
    body: Body<'a>,
}

enum Body<'a> {
    Payload(&'a Payload),
    Texture { container: Container, texture: Texture, zstd: u8 },
}

impl Export {
    /// Bakes each mip at the target's own roughness and in its orientation.
    pub fn bake(
        &self,
        source: &HdrImage,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<Baked, ExportError> {
        self.check()?;
        let settings = self.resolved_settings();
        let cubes = bake_payload_watched(source, &settings, scheduler, watcher)?;
        let brightest = cubes.view().irradiance().brightest() * FRAC_1_PI;
        let format = self.texel_format();
        // A black sky is black in any format.
        if brightest > 0.0 && brightest < format.dimmest() {
            return Err(ExportError::TooDim { brightest, format });
        }
        Ok(Baked { export: *self, cubes })
    }
}

impl Baked {
    /// The irradiance E and the mips, at the target's roughnesses and in its orientation.
    pub fn view(&self) -> EnvMapView<'_> {
        self.cubes.view()
    }

    /// The diffuse light, in the target's world. It is [windowed](Harmonics::windowed).
    pub fn harmonics(&self) -> Harmonics {
        Harmonics::of_irradiance(self.view().irradiance(), self.export.target.convention().lookup)
            .windowed()
    }

    /// [`environment_preview`](crate::files::environment_preview), as the target reads the cubes.
    pub fn preview(&self) -> RgbImage {
        preview_under(&self.view(), &self.export.target.preset().convention)
    }

    /// The target's files, in the order of [`Export::endings`].
    pub fn encode(&self) -> Result<Vec<Encoded<'_>>, RunError> {
        let view = self.view();
        let encode = |&(_, content): &(_, Content)| match content {
            Content::Payload => Ok(Encoded { dimmed: 0, body: Body::Payload(&self.cubes) }),
            Content::Chain(container) => {
                self.texture(container, view.mips(), 1.0, self.chain_notes())
            }
            Content::Sky(container) => {
                self.texture(container, &view.mips()[..1], 1.0, Notes::new())
            }
            Content::Diffuse(container) => {
                self.texture(container, &[view.irradiance()], FRAC_1_PI, Notes::new())
            }
        };
        self.export.target.preset().files.iter().map(encode).collect()
    }

    /// The text that goes into the file of the mips.
    fn chain_notes(&self) -> Notes {
        let preset = self.export.target.preset();
        let mips = self.export.mip_count();
        let spaced =
            |numbers: Vec<f32>| numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" ");
        let roughness = (0..mips).map(|mip| preset.convention.curve.roughness(mip, mips));
        let mut notes = vec![("roughness".into(), spaced(roughness.collect()))];
        if preset.embeds_harmonics {
            let numbers = self.harmonics().0.into_iter().flat_map(|colour| colour.to_array());
            notes.push(("sh".into(), spaced(numbers.collect())));
        }
        notes
    }

    /// Encodes `cubes`, times `gain`, as the mips of one texture.
    fn texture(
        &self,
        container: Container,
        cubes: &[CubeView<'_>],
        gain: f32,
        notes: Notes,
    ) -> Result<Encoded<'_>, RunError> {
        let preset = self.export.target.preset();
        let format = self.export.texel_format();
        let padding = if preset.pads { cubes[cubes.len() - 1].padding() } else { Vec::new() };
        let mut texture = Texture { size: cubes[0].size(), format, levels: Vec::new(), notes };
        let mut dimmed = 0;
        for cube in cubes.iter().copied().chain(padding.iter().map(Cube::view)) {
            let level = format.encode(cube, gain)?;
            texture.levels.push(level.bytes);
            dimmed += level.dimmed;
        }
        let zstd = self.export.zstd.or(preset.zstd).unwrap_or(0);
        Ok(Encoded { dimmed, body: Body::Texture { container, texture, zstd } })
    }
}

impl Encoded<'_> {
    /// Writes the file beside `output`, to take its place on [`Staged::commit`].
    pub fn stage<'o>(&self, output: &'o Output) -> Result<Staged<'o>, FileError> {
        output.stage_with(|file| match &self.body {
            Body::Payload(payload) => Ok(file.write_all(payload)?),
            Body::Texture { container, texture, zstd } => container.write(texture, *zstd, file),
        })
    }
}
