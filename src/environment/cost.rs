//! Rough prices of the lighting kernels, the same for both back ends.

use super::Method;
use super::cube::texel_count;
use super::image::Shape;
use super::recipe::{Filter, Level, Recipe};
use super::resample::Step;
use super::sampled::samples;
use super::shrink::fitted_shape;
use crate::Cost;

const TAP: Cost = 4;
const SAMPLE: Cost = 3;
/// Building the tree, for each source pixel.
pub(super) const TREE_PIXEL: Cost = 6;
pub(super) const SHRUNK_PIXEL: Cost = 2;
pub(super) const TREE_TEXEL: Cost = 30;

/// One row on a CPU: long enough to amortise scheduling, short enough to balance and to cancel.
pub(super) const ROW_BUDGET: Cost = 1_000_000;

pub(super) fn of_resampled_texel(step: &Step) -> Cost {
    TAP * Cost::from(step.taps).pow(2)
}

pub(super) fn of_sampled_texel(samples: usize) -> Cost {
    SAMPLE * samples as Cost
}

pub(super) fn of_bake(given: Shape, recipe: &Recipe) -> Cost {
    let source = fitted_shape(given, recipe);
    let shrunk = if source == given { 0 } else { given.len() * recipe.clamps().len() };
    shrunk as Cost * SHRUNK_PIXEL + of_fitted_bake(source, recipe)
}

pub(super) fn of_fitted_bake(source: Shape, recipe: &Recipe) -> Cost {
    let texels = |size| texel_count(size) as Cost;
    let steps = Step::plan(source, recipe.mirror_size);
    let resample: Cost =
        steps.iter().map(|step| texels(step.size) * of_resampled_texel(step)).sum();
    let level = |level: &Level| match (level.filter, recipe.method) {
        (Filter::Mirror, _) => resample,
        (_, Method::Tree) => texels(level.size) * TREE_TEXEL,
        (filter, Method::Sampled) => {
            texels(level.size) * of_sampled_texel(samples(filter, recipe.samples).len())
        }
    };
    let shared = match recipe.method {
        Method::Tree => source.len() as Cost * TREE_PIXEL,
        Method::Sampled => resample,
    };
    let convolved =
        recipe.clamps().into_iter().filter(|&clamp| !recipe.with_clamp(clamp).1.is_empty()).count();
    recipe.levels.iter().map(level).sum::<Cost>() + convolved as Cost * shared
}
