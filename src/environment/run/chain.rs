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
use crate::{RowScheduler, Watcher};

/// A level whose edge is no power of two is read off a finer cube, of at least this edge. That keeps
/// it within 0.1% of the integral.
const LEAST_STAND_IN: u32 = 128;
/// The largest cube that the kernels make.
const LARGEST_STAND_IN: u32 = 2048;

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
    // The kernels make only powers of two.
    let is_direct = ladder.size == rungs[0].size;
    let stand_in = |rung: &Rung| {
        let size = (2 * rung.size.next_power_of_two()).clamp(LEAST_STAND_IN, LARGEST_STAND_IN);
        if is_direct { *rung } else { Rung { size, ..*rung } }
    };
    let mut baked: Vec<_> = rungs.iter().map(stand_in).collect();
    for sample in &samples {
        if !baked.contains(&sample.rung) {
            baked.push(sample.rung);
        }
    }

    // The cubes that the kernels fill start with the chain's own if they can, and else follow them.
    let count = |rungs: &[Rung]| rungs.iter().map(|rung| texel_count(rung.size)).sum::<usize>();
    let chain_len = count(&rungs);
    let baked_start = if is_direct { 0 } else { chain_len };
    let spare = baked_start + count(&baked) - chain_len;
    let mut chain = Chain::zeroed(settings.irradiance_size, ladder, settings.convention, spare)?;
    let (irradiance, texels) = chain.texels.split_at_mut(texel_count(settings.irradiance_size));
    let outputs = [irradiance].into_iter().chain(cut(&mut texels[baked_start..], &baked)).collect();
    let plan = Plan::for_rungs(source, settings, baked.clone(), |_| true);
    Lighting { source, plan, outputs }.run_on(scheduler, watcher)?;

    // The bake has reported all of the progress, so what follows only lets the watcher cancel.
    let finished = |_| watcher.advanced(1.0);
    let rows = Rows::new(scheduler, &finished, 0);
    let (own, finer) = texels.split_at_mut(baked_start);
    for ((&rung, level), (finer, stand_in)) in
        rungs.iter().zip(cut(own, &rungs)).zip(cut(finer, &baked).zip(&baked))
    {
        fit::read_off(CubeView::new(stand_in.size, finer), rung, level, &rows)?;
    }

    let cube_at = |start: usize, rungs: &[Rung], index: usize| {
        &texels[start + count(&rungs[..index])..][..texel_count(rungs[index].size)]
    };
    let truth = |&sample: &Sample| {
        let index = baked.iter().position(|&rung| rung == sample.rung)?;
        Some(Truth {
            sample,
            cube: CubeView::new(sample.rung.size, cube_at(baked_start, &baked, index)),
        })
    };
    let truths: Vec<_> = samples.iter().filter_map(truth).collect();
    let levels: Vec<_> = (0..rungs.len()).map(|level| cube_at(0, &rungs, level)).collect();
    let fitted = fit::fit(&rungs, &levels, &truths, &rows)?;
    texels[chain_len - fitted.len()..chain_len].copy_from_slice(&fitted);
    Ok(chain)
}

/// The cubes of `rungs`, for as long as there are texels for them.
fn cut<'a>(mut texels: &'a mut [Texel], rungs: &[Rung]) -> impl Iterator<Item = &'a mut [Texel]> {
    rungs.iter().map_while(move |rung| texels.split_off_mut(..texel_count(rung.size)))
}
