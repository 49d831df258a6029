//! The roughnesses at which a fit compares a chain with the integral.

use crate::environment::options::ladder::{Ladder, Rung};
use crate::environment::output::cube::CubeView;

/// A larger level is left exact. It is read only on surfaces that are nearly mirrors.
const LARGEST_FITTED: u32 = 128;
/// A level is compared in twice as many directions across as it has texels, up to this edge. A larger
/// one is so nearly flat between its texels that they suffice.
const LARGEST_REFINED: u32 = 32;
/// Below this roughness a blend with the mirror is so far from a lobe that no texels can mend it.
const SMOOTHEST: f32 = 0.1;
/// A shorter step of roughness needs no sample within it.
const SHORTEST_STEP: f32 = 0.02;
/// Where the sample lies in the step up from the mirror. The error is greatest at its smooth end.
const ALONG_FIRST_STEP: f32 = 0.3;
/// Added to the weight of roughness 1, where several engines take their diffuse light.
const DIFFUSE_WEIGHT: f32 = 0.5;

/// One roughness, over all directions.
#[derive(Debug, Clone, Copy)]
pub(in crate::environment) struct Sample {
    /// The directions are the texels of this cube.
    pub rung: Rung,
    /// Where the renderer reads it.
    pub(super) level: f32,
    /// Its share of the range of roughness.
    pub(super) weight: f32,
}

/// A sample, and the integral there.
pub(in crate::environment) struct Truth<'a> {
    pub sample: Sample,
    pub cube: CubeView<'a>,
}

pub(super) fn is_fitted(rung: Rung) -> bool {
    rung.roughness > 0.0 && rung.size <= LARGEST_FITTED
}

/// Simpson's rule over each step of the ladder: a sixth for either end, and the rest for its middle.
/// The last sample is roughness 1.
pub(in crate::environment) fn samples(ladder: Ladder) -> Vec<Sample> {
    let rungs: Vec<_> = ladder.rungs().collect();
    let sample = |roughness: f32, size: u32, weight: f32| Sample {
        rung: Rung { size: size.min(LARGEST_FITTED), roughness },
        level: ladder.level_at(roughness),
        weight,
    };
    let mut samples = Vec::new();
    for (level, &[finer, rung]) in (1..).zip(rungs.array_windows()) {
        if !is_fitted(rung) {
            continue;
        }
        let start = finer.roughness.max(SMOOTHEST).min(rung.roughness);
        let step = rung.roughness - start;
        if step >= SHORTEST_STEP {
            let along = if level == 1 { ALONG_FIRST_STEP } else { 0.5 };
            samples.push(sample(start + step * along, 2 * rung.size, step * 2.0 / 3.0));
        }
        let weight = match rungs.get(level + 1) {
            Some(next) => (next.roughness - start).max(SHORTEST_STEP) / 6.0,
            None => step / 6.0 + DIFFUSE_WEIGHT,
        };
        let size = if rung.size <= LARGEST_REFINED { 2 * rung.size } else { rung.size };
        samples.push(sample(rung.roughness, size, weight));
    }
    samples
}
