//! A finished bake.

use std::f32::consts::FRAC_1_PI;

use image::RgbImage;

use super::{Export, ExportError, Target};
use crate::environment::{
    Chain, EnvMapView, Harmonics, HdrImage, Payload, bake_chain, bake_payload_watched,
};
use crate::files::preview::preview_under;
use crate::files::read::Reading;
use crate::{RowScheduler, Watcher};

/// The cubes of an [`Export`].
#[derive(Debug)]
pub struct Baked {
    pub(super) export: Export,
    pub(super) cubes: Cubes,
    /// How the source was read, for the files to record.
    pub(super) reading: Reading,
    /// If a budget has had them made already: each file's bytes, and its texels that were out of range.
    pub(super) files: Option<Vec<(Vec<u8>, usize)>>,
}

#[derive(Debug)]
pub(super) enum Cubes {
    Payload(Payload),
    Chain(Chain),
}

impl Baked {
    /// Bakes at the export's own size, whatever its budget.
    pub(in crate::files) fn new(
        export: &Export,
        source: &HdrImage,
        reading: Reading,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<Self, ExportError> {
        let settings = export.resolved_settings();
        let cubes = if export.target == Target::Envm {
            Cubes::Payload(bake_payload_watched(source, &settings, scheduler, watcher)?)
        } else {
            Cubes::Chain(bake_chain(
                source,
                &settings,
                export.ladder(),
                export.is_fitted(),
                scheduler,
                watcher,
            )?)
        };
        Ok(Self { export: *export, cubes, reading, files: None })
    }

    /// Refuses a format in which the sky would be black, or nearly so.
    pub(super) fn check_range(&self) -> Result<(), ExportError> {
        let brightest = self.view().irradiance().brightest() * FRAC_1_PI;
        let format = self.export.texel_format();
        // A black sky is black in any format.
        if brightest > 0.0 && brightest < format.dimmest() {
            return Err(ExportError::TooDim { brightest, format });
        }
        Ok(())
    }

    /// The export, with the size and the format that its source or its budget led to.
    pub fn export(&self) -> &Export {
        &self.export
    }

    /// The irradiance E and the mips, at the target's roughnesses and in its orientation.
    pub fn view(&self) -> EnvMapView<'_> {
        match &self.cubes {
            Cubes::Payload(payload) => payload.view(),
            Cubes::Chain(chain) => chain.view(),
        }
    }

    /// The diffuse light, in the target's world. It is [windowed](Harmonics::windowed).
    pub fn harmonics(&self) -> Harmonics {
        let target = self.export.target;
        let lookup = target.convention().lookup * target.handedness();
        Harmonics::of_irradiance(self.view().irradiance(), lookup).windowed()
    }

    /// [`environment_preview`](crate::files::environment_preview), as the target reads the cubes.
    pub fn preview(&self) -> RgbImage {
        preview_under(&self.view(), &self.export.target.preset().convention)
    }
}
