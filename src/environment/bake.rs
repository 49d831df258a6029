//! From a source to cubes or a payload, on any scheduler.

use std::ops::RangeBounds;

use super::recipe::Recipe;
use super::{
    Convention, Cube, CubeBake, EnvError, HdrImage, Payload, Settings, Texel, cost, device,
};
use crate::gpu::Job;
use crate::gpu::Kernel;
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
    bake_under(source, settings, &Convention::ENVM, scheduler, watcher)
}

/// A payload's cubes, as another renderer reads them. Its bytes are no ENVM file unless that is ENVM's way.
pub(crate) fn bake_under(
    source: &HdrImage,
    settings: &Settings,
    convention: &Convention,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<Payload, EnvError> {
    let recipe = Recipe::under(settings, convention)?.tilted(source.tilt());
    let mut payload =
        Payload::zeroed(settings.irradiance_size, settings.size, settings.mip_count())?;
    let outputs = recipe.split(payload.texels_mut());
    Lighting { source, recipe, outputs }.run_on(scheduler, watcher)?;
    Ok(payload)
}

/// The irradiance cube alone: the cosine-weighted integral E, which is π for a sky of radiance 1.
pub fn compute_irradiance(
    source: &HdrImage,
    settings: &Settings,
    scheduler: &dyn RowScheduler,
) -> Result<Cube, EnvError> {
    Ok(bake_cubes(source, settings, ..1, scheduler)?.remove(0))
}

/// The mip chain alone, from mip 0 on.
pub fn compute_prefilter(
    source: &HdrImage,
    settings: &Settings,
    scheduler: &dyn RowScheduler,
) -> Result<Vec<Cube>, EnvError> {
    bake_cubes(source, settings, 1.., scheduler)
}

/// Mip 0 alone: the source at `settings.size`, turned and clamped as the settings say.
pub fn prefilter_mip0(
    source: &HdrImage,
    settings: &Settings,
    scheduler: &dyn RowScheduler,
) -> Result<Cube, EnvError> {
    Ok(bake_cubes(source, settings, 1..2, scheduler)?.remove(0))
}

/// Resamples a source onto a cube whose edge is a power of two from 16 to 2048, keeping its energy.
pub fn resample_to_cube(
    source: &HdrImage,
    size: u32,
    scheduler: &dyn RowScheduler,
) -> Result<Cube, EnvError> {
    prefilter_mip0(source, &Settings { size, ..Settings::default() }, scheduler)
}

fn bake_cubes(
    source: &HdrImage,
    settings: &Settings,
    levels: impl RangeBounds<usize>,
    scheduler: &dyn RowScheduler,
) -> Result<Vec<Cube>, EnvError> {
    let mut recipe = Recipe::new(settings)?.tilted(source.tilt());
    recipe.levels = recipe.levels.drain(levels).collect();
    let mut cubes: Vec<_> = recipe.levels.iter().map(|level| Cube::new(level.size)).collect();
    let outputs = cubes.iter_mut().map(Cube::texels_mut).collect();
    Lighting { source, recipe, outputs }.run_on(scheduler, &Unwatched)?;
    Ok(cubes)
}

struct Lighting<'a> {
    source: &'a HdrImage,
    recipe: Recipe,
    outputs: Vec<&'a mut [Texel]>,
}

impl Kernel for Lighting<'_> {
    fn cost(&self) -> Cost {
        cost::of_bake(self.source.shape, &self.recipe)
    }

    fn run_rust(&mut self, rows: &Rows<'_>) -> Result<(), RunError> {
        let bake = CubeBake::prepare(self.source, self.recipe.clone(), rows)?;
        bake.compute_all(std::mem::take(&mut self.outputs), rows)
    }

    fn run_wgsl<'a>(&'a mut self, job: &mut Job<'a>) -> Result<(), RunError> {
        device::bake(job, self.source, &self.recipe, std::mem::take(&mut self.outputs))
    }
}
