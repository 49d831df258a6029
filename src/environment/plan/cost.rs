//! Rough prices of the stages, in nanoseconds of one core. They scale progress and size a GPU's slices.
//! `cargo bench --bench stages` shows where they come from.

use super::samples::sample_count;
use super::stage::{Plan, Resample, Stage};
use crate::Cost;
use crate::environment::geometry::faces::texel_count;
use crate::environment::geometry::shape::Shape;
use crate::environment::options::settings::Settings;

const TAP: Cost = 4;
const SAMPLE: Cost = 3;
/// Building the tree, for each source pixel.
pub(crate) const TREE_PIXEL: Cost = 4;
pub(crate) const SHRUNK_PIXEL: Cost = 2;
/// It is more in a small cube and less in a large one.
pub(crate) const GATHERED_TEXEL: Cost = 80;

/// One row on a CPU: long enough to amortise scheduling, short enough to balance and to cancel.
pub(crate) const ROW_BUDGET: Cost = 1_000_000;

pub(crate) fn of_resampled_texel(resample: &Resample) -> Cost {
    TAP * Cost::from(resample.taps).pow(2)
}

pub(crate) fn of_sampled_texel(samples: usize) -> Cost {
    SAMPLE * samples as Cost
}

impl Plan {
    pub fn cost(&self) -> Cost {
        let texels = |size| texel_count(size) as Cost;
        let of_stage = |stage: &Stage| match stage {
            Stage::Source { shape, .. } if *shape != self.source => {
                self.source.len() as Cost * SHRUNK_PIXEL
            }
            Stage::Source { .. } | Stage::Highlights { .. } => 0,
            Stage::Resample(resample) => texels(resample.size) * of_resampled_texel(resample),
            Stage::Tree { shape, .. } => shape.len() as Cost * TREE_PIXEL,
            Stage::Gather { levels, .. } => {
                levels.iter().map(|level| texels(level.size) * GATHERED_TEXEL).sum()
            }
            Stage::Sample { level, samples, .. } => {
                texels(level.size) * of_sampled_texel(sample_count(level.filter, *samples))
            }
        };
        self.stages.iter().map(of_stage).sum()
    }
}

impl Settings {
    /// About how long one core takes to bake a 2k panorama with these settings, or 0 if they are refused.
    pub fn estimated_cost(&self) -> Cost {
        Plan::for_shape(Shape::panorama(2048, 1024), self).map_or(0, |plan| plan.cost())
    }
}
