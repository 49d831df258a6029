//! Bakes the levels that an engine reads, and fits them to its sampler.

use super::bake::Lighting;
use crate::environment::error::EnvError;
use crate::environment::fit::{self, Sample, Truth};
use crate::environment::geometry::faces::{Texel, texel_count};
use crate::environment::options::ladder::{Ladder, Rung};
use crate::environment::options::settings::Settings;
use crate::environment::output::chain::Chain;
use crate::environment::output::cube::CubeView;
use crate::environment::plan::Plan;
use crate::environment::source::image::HdrImage;
use crate::gpu::Kernel;
use crate::schedule::Rows;
use crate::schedule::pages::Pages;
use crate::{RowScheduler, Watcher};

/// Bakes `ladder` in place of the settings' own chain. Without `is_fitted`, each texel is the integral.
pub(crate) fn bake_chain(
    source: &HdrImage,
    settings: &Settings,
    ladder: Ladder,
    is_fitted: bool,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<Chain, EnvError> {
    settings.check()?;
    let rungs: Vec<_> = ladder.rungs().collect();
    let samples = if is_fitted { fit::samples(ladder) } else { Vec::new() };
    let mut baked = rungs.clone();
    for sample in &samples {
        if !baked.contains(&sample.rung) {
            baked.push(sample.rung);
        }
    }

    // The cubes that only the fit needs follow the chain's own.
    let count = |rungs: &[Rung]| rungs.iter().map(|rung| texel_count(rung.size)).sum::<usize>();
    let chain_len = count(&rungs);
    let plan = Plan::for_rungs(source, settings, baked.clone(), |_| true);
    let plan_len = plan.outputs.iter().map(|&(_, size)| texel_count(size)).sum();
    let mut chain = Chain {
        texels: Pages::zeroed(plan_len)?,
        irradiance_size: settings.irradiance_size,
        ladder,
        convention: settings.convention,
    };
    let outputs = plan.split(&mut chain.texels);
    Lighting { source, plan, outputs }.run_on(scheduler, watcher)?;
    let texels = &mut chain.texels[texel_count(settings.irradiance_size)..];
    crop(texels, &baked);

    // The bake has reported all of the progress, so the fit only lets the watcher cancel.
    let finished = |_| watcher.advanced(1.0);
    let rows = Rows::new(scheduler, &finished, 0);
    let cube_at =
        |index: usize| &texels[count(&baked[..index])..][..texel_count(baked[index].size)];
    let truth = |&sample: &Sample| {
        let index = baked.iter().position(|&rung| rung == sample.rung)?;
        Some(Truth { sample, cube: CubeView::new(sample.rung.size, cube_at(index)) })
    };
    let truths: Vec<_> = samples.iter().filter_map(truth).collect();
    let levels: Vec<_> = (0..rungs.len()).map(cube_at).collect();
    let fitted = fit::fit(&rungs, &levels, &truths, &rows)?;
    texels[chain_len - fitted.len()..chain_len].copy_from_slice(&fitted);
    Ok(chain)
}

/// Closes up the cubes of `rungs`, whose faces the kernels left in the corners of squares with an edge
/// that is a power of two.
fn crop(texels: &mut [Texel], rungs: &[Rung]) {
    let mut square_start = 0;
    let mut end = 0;
    for span in rungs.iter().flat_map(|rung| [rung.size as usize; 6]) {
        let size = span.next_power_of_two();
        for line_start in (square_start..).step_by(size).take(span) {
            if line_start != end {
                texels.copy_within(line_start..line_start + span, end);
            }
            end += span;
        }
        square_start += size * size;
    }
}
