//! Chooses a bake's stages, and their order.

use glam::Mat3;

use super::resolution::{MOST_TAPS, fitted_shape, taps};
use super::stage::{Filter, Level, Output, Plan, Resample, Stage, StageId, Target};
use crate::environment::error::EnvError;
use crate::environment::geometry::faces::FACES;
use crate::environment::geometry::shape::Shape;
use crate::environment::options::ladder::{Ladder, Rung};
use crate::environment::options::method::Method;
use crate::environment::options::settings::Settings;
use crate::environment::source::image::HdrImage;

/// Taps across a pixel that integrate its bilinear tent within 0.3%, however they lie on it.
const DENSE_TAPS: f32 = 10.0;

impl Plan {
    /// For the `wanted` outputs of a source in memory.
    pub fn for_image(
        source: &HdrImage,
        settings: &Settings,
        wanted: impl Fn(Output) -> bool,
    ) -> Result<Self, EnvError> {
        Ok(Builder::for_mips(source.shape, source.tilt(), settings, true)?.build(wanted))
    }

    /// For the irradiance and any cubes, in place of the settings' own chain. The first is the source
    /// itself. The settings have been checked.
    #[cfg(feature = "files")]
    pub fn for_rungs(
        source: &HdrImage,
        settings: &Settings,
        rungs: Vec<Rung>,
        wanted: impl Fn(Output) -> bool,
    ) -> Self {
        Builder::new(source.shape, source.tilt(), settings, rungs, true).build(wanted)
    }

    /// For a source on a device. Its pixels are not known yet, so it is neither shrunk nor searched for highlights.
    pub fn for_texture(source: Shape, settings: &Settings) -> Result<Self, EnvError> {
        Ok(Builder::for_mips(source, Mat3::IDENTITY, settings, false)?.build(|_| true))
    }

    /// For a source in memory that has yet to be read.
    pub(super) fn for_shape(source: Shape, settings: &Settings) -> Result<Self, EnvError> {
        Ok(Builder::for_mips(source, Mat3::IDENTITY, settings, true)?.build(|_| true))
    }
}

struct Builder<'a> {
    settings: &'a Settings,
    /// What each [`Output::Mip`] holds.
    rungs: Vec<Rung>,
    knows_pixels: bool,
    /// The shape that the stages read the source in.
    shape: Shape,
    /// For each face of the output, `(u, v, 1)` to a direction in the source.
    faces: [Mat3; 6],
    /// The α of the narrowest lobe.
    sharpest: f32,
    plan: Plan,
}

impl<'a> Builder<'a> {
    fn for_mips(
        source: Shape,
        tilt: Mat3,
        settings: &'a Settings,
        knows_pixels: bool,
    ) -> Result<Self, EnvError> {
        settings.check()?;
        Ok(Self::new(source, tilt, settings, Ladder::of(settings).rungs().collect(), knows_pixels))
    }

    fn new(
        source: Shape,
        tilt: Mat3,
        settings: &'a Settings,
        rungs: Vec<Rung>,
        knows_pixels: bool,
    ) -> Self {
        let to_source =
            tilt.transpose() * settings.convention.cube_to_source(settings.rotation_degrees);
        let sharpest = rungs[1..].iter().map(|rung| rung.roughness.powi(2)).fold(1.0, f32::min);
        Self {
            settings,
            knows_pixels,
            shape: if knows_pixels {
                fitted_shape(source, rungs[0].size.next_power_of_two(), sharpest)
            } else {
                source
            },
            faces: FACES.map(|face| to_source * face),
            sharpest,
            plan: Plan { source, stages: Vec::new(), outputs: Vec::new() },
            rungs,
        }
    }

    fn build(mut self, wanted: impl Fn(Output) -> bool) -> Plan {
        let all =
            [Output::Irradiance].into_iter().chain((0..self.rungs.len() as u32).map(Output::Mip));
        let outputs: Vec<_> = all.filter(|&output| wanted(output)).collect();
        self.plan.outputs = outputs.iter().map(|&output| (output, self.size_of(output))).collect();

        // A clamp changes the source, so the outputs with one and those without share no stage.
        let (unclamped, clamped): (Vec<_>, Vec<_>) =
            outputs.into_iter().partition(|&output| !self.is_clamped(output));
        for (outputs, clamp) in [(unclamped, 0.0), (clamped, self.settings.clamp)] {
            if outputs.is_empty() {
                continue;
            }
            let image = self.push(Stage::Source { shape: self.shape, clamp });
            if outputs.contains(&Output::Mip(0)) {
                self.resample(image, clamp, Target::Output(Output::Mip(0)));
            }
            let levels: Vec<_> =
                outputs.into_iter().filter_map(|output| self.level(output)).collect();
            if !levels.is_empty() {
                self.convolve(image, clamp, levels);
            }
        }
        self.plan
    }

    fn convolve(&mut self, image: StageId, clamp: f32, levels: Vec<Level>) {
        match self.settings.method {
            Method::Tree => {
                let tree = self.push(Stage::Tree {
                    image,
                    shape: self.shape,
                    clamp,
                    sharpest: self.sharpest,
                });
                self.push(Stage::Gather { tree, faces: self.faces, levels });
            }
            Method::Sampled => {
                let lookup = self.resample(image, clamp, Target::Lookup);
                for level in levels {
                    self.push(Stage::Sample { lookup, level, samples: self.settings.samples });
                }
            }
        }
    }

    /// Takes the source to a cube of the bake's size: in one step, or by way of a larger cube where a
    /// texel covers very many pixels.
    fn resample(&mut self, image: StageId, clamp: f32, target: Target) -> StageId {
        let Self { shape: source, faces, .. } = *self;
        let size = self.size_of(Output::Mip(0));
        let span = if target == Target::Lookup { size } else { self.span_of(Output::Mip(0)) };
        let finer = taps(source, span, 1.0).div_ceil(MOST_TAPS).next_power_of_two();
        let larger = size * finer;
        let larger_span = span * finer;
        let plain_taps = taps(source, larger_span, 1.0);
        // Then each tap falls on the centre of one pixel, and every pixel counts exactly once.
        let is_aligned = source == Shape::cube(larger_span * plain_taps)
            && faces[0].to_cols_array().iter().all(|entry| entry.fract() == 0.0);
        let highlights = (!is_aligned && self.knows_pixels)
            .then(|| self.push(Stage::Highlights { image, clamp, faces, span }));
        let needs_dense_taps = !is_aligned && !self.knows_pixels;
        let first = Resample {
            image,
            source,
            clamp,
            size: larger,
            span: larger_span,
            faces,
            taps: plain_taps,
            dense_taps: if needs_dense_taps {
                taps(source, larger_span, DENSE_TAPS)
            } else {
                plain_taps
            },
            ceiling: highlights,
            splats: highlights,
            target,
        };
        if larger == size {
            return self.push(Stage::Resample(first));
        }
        let image =
            self.push(Stage::Resample(Resample { splats: None, target: Target::Image, ..first }));
        self.push(Stage::Resample(Resample {
            image,
            source: Shape::cube(larger),
            clamp: 0.0,
            size,
            // The larger cube's squares are shrunk whole, with whatever runs past its faces.
            span: size,
            faces: FACES,
            taps: finer,
            dense_taps: finer,
            ceiling: None,
            ..first
        }))
    }

    fn push(&mut self, stage: Stage) -> StageId {
        self.plan.stages.push(stage);
        StageId(self.plan.stages.len() - 1)
    }

    fn size_of(&self, output: Output) -> u32 {
        self.span_of(output).next_power_of_two()
    }

    fn span_of(&self, output: Output) -> u32 {
        match output {
            Output::Irradiance => self.settings.irradiance_size,
            Output::Mip(mip) => self.rungs[mip as usize].size,
        }
    }

    fn is_clamped(&self, output: Output) -> bool {
        let may_be = match output {
            Output::Irradiance => false,
            Output::Mip(mip) => mip > 0 || self.settings.clamp_mip0,
        };
        may_be && self.settings.clamp > 0.0
    }

    /// `None` for mip 0, which is not convolved.
    fn level(&self, output: Output) -> Option<Level> {
        let convention = self.settings.convention;
        let filter = match output {
            Output::Irradiance => Filter::Cosine { gain: convention.diffuse.under_unit_sky() },
            Output::Mip(0) => return None,
            Output::Mip(mip) => Filter::Ggx { alpha: self.rungs[mip as usize].roughness.powi(2) },
        };
        Some(Level { output, size: self.size_of(output), span: self.span_of(output), filter })
    }
}
