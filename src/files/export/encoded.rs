//! From a bake to its files.

use std::borrow::Cow;
use std::f32::consts::FRAC_1_PI;
use std::io::{Cursor, Seek, Write};

use super::baked::{Baked, Cubes};
use super::presets::Content;
use super::recipe::Recipe;
use crate::RunError;
use crate::environment::{Cube, CubeView, Sampler};
use crate::files::containers::{Companions, Notes, Texture, cube_uv};
use crate::files::{Cause, Container, FileError, Output, Staged};

/// One file of a bake, ready to write.
pub struct Encoded<'a> {
    /// The texels that were beyond the format's range, and whose excess went to those round them.
    pub dimmed: usize,
    body: Body<'a>,
}

enum Body<'a> {
    Bytes(&'a [u8]),
    Texture { container: Container, texture: Texture, zstd: u8 },
}

impl Baked {
    /// The target's files, in the order of [`Export::endings`](super::Export::endings).
    pub fn encode(&self) -> Result<Vec<Encoded<'_>>, RunError> {
        (0..self.export.endings().count()).map(|file| self.encode_file(file)).collect()
    }

    pub(in crate::files) fn encode_file(&self, file: usize) -> Result<Encoded<'_>, RunError> {
        if let Some((bytes, dimmed)) = self.files.as_ref().map(|files| &files[file]) {
            return Ok(Encoded { dimmed: *dimmed, body: Body::Bytes(bytes) });
        }
        let recipe = Recipe::new(&self.export, self.reading, file);
        let view = self.view();
        let mut dimmed = 0;
        let mut diffuse = || self.padded_texture(&[view.irradiance()], FRAC_1_PI, &mut dimmed);
        let (container, mut texture) = match (recipe.content(), &self.cubes) {
            (_, Cubes::Payload(payload)) => {
                return Ok(Encoded { dimmed, body: Body::Bytes(payload) });
            }
            (Content::Diffuse(container), _) => (container, diffuse()?),
            (Content::Sky(container), _) => {
                (container, self.padded_texture(&view.mips()[..1], 1.0, &mut dimmed)?)
            }
            (Content::Chain(container), _) => (container, self.chain(container, &mut dimmed)?),
            (Content::Payload, _) => unreachable!("only ENVM's target has a payload"),
        };
        texture.notes.push(recipe.note());
        texture.notes.sort();
        let zstd = self.export.zstd.or(self.export.target.preset().zstd).unwrap_or(0);
        Ok(Encoded { dimmed, body: Body::Texture { container, texture, zstd } })
    }

    /// The levels, with what the target wants beside them.
    fn chain(&self, container: Container, dimmed: &mut usize) -> Result<Texture, RunError> {
        let view = self.view();
        let ladder = self.export.ladder();
        let mut texture = self.padded_texture(view.mips(), 1.0, dimmed)?;
        let spaced =
            |numbers: Vec<f32>| numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" ");
        texture.notes.push((
            "roughness".into(),
            spaced(ladder.rungs().map(|rung| rung.roughness).collect()),
        ));
        if self.export.target.preset().embeds_harmonics {
            let numbers = self.harmonics().0.into_iter().flat_map(|colour| colour.to_array());
            texture.notes.push(("sh".into(), spaced(numbers.collect())));
        }
        if container == Container::Babylon {
            texture.companions = Some(Box::new(Companions {
                diffuse: self.texture(&[view.irradiance()], FRAC_1_PI, dimmed)?,
                harmonics: self.harmonics(),
                lod_scale: ladder.lod_scale(),
            }));
        }
        Ok(texture)
    }

    /// The same as [`texture`](Self::texture), with mips down to 1 x 1 if the target needs them.
    fn padded_texture(
        &self,
        cubes: &[CubeView<'_>],
        gain: f32,
        dimmed: &mut usize,
    ) -> Result<Texture, RunError> {
        let pads = self.export.target.preset().pads;
        let padding = if pads { cubes[cubes.len() - 1].padding() } else { Vec::new() };
        let cubes: Vec<_> = cubes.iter().copied().chain(padding.iter().map(Cube::view)).collect();
        self.texture(&cubes, gain, dimmed)
    }

    /// Encodes `cubes`, times `gain`, as one texture. Texels beyond the format's range add to `dimmed`.
    fn texture(
        &self,
        cubes: &[CubeView<'_>],
        gain: f32,
        dimmed: &mut usize,
    ) -> Result<Texture, RunError> {
        let preset = self.export.target.preset();
        let format = self.export.texel_format();
        let spread: Vec<_> = cubes.iter().map(|&cube| format.spread(cube, gain)).collect();
        *dimmed += spread.iter().flatten().map(|(_, count)| count).sum::<usize>();
        let in_range = cubes
            .iter()
            .zip(&spread)
            .map(|(&cube, spread)| spread.as_ref().map_or(cube, |(cube, _)| cube.view()));
        let cubes: Vec<_> = in_range.collect();

        let (width, height, faces, levels) = if preset.sampler == Some(Sampler::CubeUv) {
            let size = self.export.settings.size;
            let [width, height] = cube_uv::atlas_size(size).to_array();
            let atlas = cube_uv::pack(size, &cubes);
            let level = format.encode(
                bytemuck::cast_slice(&atlas),
                width as usize,
                height as usize,
                gain,
            )?;
            (width, height, 1, vec![level])
        } else {
            let level = |cube: &CubeView<'_>| {
                format.encode(cube.bytes(), cube.size() as usize, cube.size() as usize, gain)
            };
            (
                cubes[0].size(),
                cubes[0].size(),
                6,
                cubes.iter().map(level).collect::<Result<_, _>>()?,
            )
        };
        Ok(Texture { width, height, faces, format, levels, notes: Notes::new(), companions: None })
    }
}

impl Encoded<'_> {
    /// Writes the file beside `output`, to take its place on [`Staged::commit`].
    pub fn stage<'o>(&self, output: &'o Output) -> Result<Staged<'o>, FileError> {
        output.stage_with(|file| self.write(file))
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Result<Cow<'_, [u8]>, Cause> {
        if let Body::Bytes(bytes) = self.body {
            return Ok(Cow::Borrowed(bytes));
        }
        let mut file = Cursor::new(Vec::new());
        self.write(&mut file)?;
        Ok(Cow::Owned(file.into_inner()))
    }

    fn write(&self, file: &mut (impl Write + Seek)) -> Result<(), Cause> {
        match &self.body {
            Body::Bytes(bytes) => Ok(file.write_all(bytes)?),
            Body::Texture { container, texture, zstd } => container.write(texture, *zstd, file),
        }
    }
}
