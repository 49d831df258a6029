//! From a source to cubes or a payload, on any scheduler.

use super::rows::CubeBake;
use super::slices;
use crate::environment::error::EnvError;
use crate::environment::geometry::faces::Texel;
use crate::environment::options::settings::Settings;
use crate::environment::output::cube::Cube;
use crate::environment::output::payload::Payload;
use crate::environment::plan::{Output, Plan};
use crate::environment::source::image::HdrImage;
use crate::gpu::{Job, Kernel};
use crate::schedule::Rows;
use crate::{Cost, RowScheduler, RunError, Unwatched, Watcher};

/// Bakes the irradiance cube and the mip chain of `source` into a payload.
pub fn bake_payload(
    source: &HdrImage,
    settings: &Settings,
    scheduler: &dyn RowScheduler,
) -> Result<Payload, EnvError> {
    bake_payload_watched(source, settings, scheduler, &Unwatched)
}

/// [`bake_payload`], with progress and cancellation.
pub fn bake_payload_watched(
    source: &HdrImage,
    settings: &Settings,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<Payload, EnvError> {
    let plan = Plan::for_image(source, settings, |_| true)?;
    let Settings { irradiance_size, size, convention, .. } = *settings;
    let mut payload = Payload::zeroed(irradiance_size, size, settings.mip_count(), convention)?;
    let outputs = plan.split(payload.texels_mut());
    Lighting { source, plan, outputs }.run_on(scheduler, watcher)?;
    Ok(payload)
}

/// The irradiance cube alone. By default it holds the cosine-weighted integral E, which is π for a sky of radiance 1.
pub fn compute_irradiance(
    source: &HdrImage,
    settings: &Settings,
    scheduler: &dyn RowScheduler,
) -> Result<Cube, EnvError> {
    Ok(bake_cubes(source, settings, |output| output == Output::Irradiance, scheduler)?.remove(0))
}

/// The mip chain alone, from mip 0 on.
pub fn compute_prefilter(
    source: &HdrImage,
    settings: &Settings,
    scheduler: &dyn RowScheduler,
) -> Result<Vec<Cube>, EnvError> {
    bake_cubes(source, settings, |output| output != Output::Irradiance, scheduler)
}

/// Mip 0 alone: the source at `settings.size`, turned and clamped as the settings say.
pub fn prefilter_mip0(
    source: &HdrImage,
    settings: &Settings,
    scheduler: &dyn RowScheduler,
) -> Result<Cube, EnvError> {
    Ok(bake_cubes(source, settings, |output| output == Output::Mip(0), scheduler)?.remove(0))
}

/// Resamples a source onto a cube whose edge is a power of two from 16 to 2048, keeping its energy.
pub fn resample_to_cube(
    source: &HdrImage,
    size: u32,
    scheduler: &dyn RowScheduler,
) -> Result<Cube, EnvError> {
    prefilter_mip0(source, &Settings { size, ..Settings::default() }, scheduler)
}

/// One cube at any roughness, where 0 is the source itself. It is `settings.size` across.
#[cfg(feature = "files")]
pub(crate) fn bake_roughness(
    source: &HdrImage,
    settings: &Settings,
    roughness: f32,
    scheduler: &dyn RowScheduler,
) -> Result<Cube, EnvError> {
    use crate::environment::options::ladder::Rung;

    settings.check()?;
    let mut rungs = vec![Rung { size: settings.size, roughness: 0.0 }];
    rungs.extend((roughness > 0.0).then_some(Rung { size: settings.size, roughness }));
    let last = Output::Mip(rungs.len() as u32 - 1);
    let plan = Plan::for_rungs(source, settings, rungs, |output| output == last);
    Ok(run_plan(source, plan, scheduler)?.remove(0))
}

fn bake_cubes(
    source: &HdrImage,
    settings: &Settings,
    wanted: impl Fn(Output) -> bool,
    scheduler: &dyn RowScheduler,
) -> Result<Vec<Cube>, EnvError> {
    run_plan(source, Plan::for_image(source, settings, wanted)?, scheduler)
}

fn run_plan(
    source: &HdrImage,
    plan: Plan,
    scheduler: &dyn RowScheduler,
) -> Result<Vec<Cube>, EnvError> {
    let mut cubes: Vec<_> = plan.outputs.iter().map(|&(_, size)| Cube::new(size)).collect();
    let outputs = cubes.iter_mut().map(Cube::texels_mut).collect();
    Lighting { source, plan, outputs }.run_on(scheduler, &Unwatched)?;
    Ok(cubes)
}

pub(super) struct Lighting<'a> {
    pub source: &'a HdrImage,
    pub plan: Plan,
    /// The memory of each of the plan's outputs.
    pub outputs: Vec<&'a mut [Texel]>,
}

impl Kernel for Lighting<'_> {
    fn cost(&self) -> Cost {
        self.plan.cost()
    }

    fn run_rust(&mut self, rows: &Rows<'_>) -> Result<(), RunError> {
        let bake = CubeBake::prepare(self.source, self.plan.clone(), rows)?;
        bake.compute_all(std::mem::take(&mut self.outputs), rows)
    }

    fn run_wgsl<'a>(&'a mut self, job: &mut Job<'a>) -> Result<(), RunError> {
        slices::run(job, self.source, &self.plan, std::mem::take(&mut self.outputs))
    }
}
