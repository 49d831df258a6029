//! Filling the holes of a height map from their rims.
//!
//! A hole is filled as if a membrane were stretched over its rim, by setting each void to the mean
//! of its neighbours again and again. That alone would need as many sweeps as the hole has pixels.
//! So, as in multigrid, a map of half the size is filled first and gives the starting values.

use std::ops::Range;

use glam::UVec2;
use rayon::prelude::*;

use super::grid::{TurnedRow, fold_row, row_radius};

/// No ground is this far from its datum, in any unit that maps use: the Earth's radius is 6.4e8 cm.
/// Larger values are marks for missing data, such as -3.4e38.
const LARGEST_HEIGHT: f32 = 1e9;

/// The sweeps at full size. Each smaller size has twice as many, over a quarter of the pixels.
const FINEST_SWEEPS: u32 = 4;
/// Beyond this, more sweeps change nothing that shows.
const MOST_SWEEPS: u32 = 256;

pub(super) fn is_void(height: f32) -> bool {
    !(-LARGEST_HEIGHT..=LARGEST_HEIGHT).contains(&height)
}

/// Voids side by side in one row.
struct Run {
    row: usize,
    columns: Range<usize>,
}

/// Fills each void with a height within the range of the others, or with 0 if there are none. Returns
/// how many there were.
pub(super) fn fill_voids(size: UVec2, heights: &mut [f32]) -> usize {
    fill(size, heights, FINEST_SWEEPS)
}

fn fill(size: UVec2, heights: &mut [f32], sweeps: u32) -> usize {
    let runs = find_runs(size, heights);
    let count = runs.iter().map(|run| run.columns.len()).sum();
    if count == heights.len() {
        heights.fill(0.0);
    } else if count > 0 {
        let coarse_size = size.map(|len| len.div_ceil(2));
        let mut coarse = halve(size, heights, coarse_size);
        fill(coarse_size, &mut coarse, MOST_SWEEPS.min(2 * sweeps));
        for Run { row, columns } in &runs {
            for column in columns.clone() {
                heights[row * size.x as usize + column] =
                    enlarge(coarse_size, &coarse, column, *row);
            }
        }
        for _ in 0..sweeps {
            runs.iter().for_each(|run| relax(size, heights, run));
        }
    }
    count
}

fn find_runs(size: UVec2, heights: &[f32]) -> Vec<Run> {
    let rows = heights.par_chunks(size.x as usize).enumerate();
    let runs_of = |(row, heights): (usize, &[f32])| {
        let mut runs: Vec<Run> = Vec::new();
        for (column, _) in heights.iter().enumerate().filter(|&(_, &height)| is_void(height)) {
            match runs.last_mut() {
                Some(run) if run.columns.end == column => run.columns.end += 1,
                _ => runs.push(Run { row, columns: column..column + 1 }),
            }
        }
        runs
    };
    rows.flat_map_iter(runs_of).collect()
}

/// The mean of the heights in each block of 2 x 2. A block with none gives 0 / 0, which is a void.
fn halve(size: UVec2, heights: &[f32], coarse_size: UVec2) -> Vec<f32> {
    let width = size.x as usize;
    let mut coarse = vec![0.0; coarse_size.element_product() as usize];
    let coarse_rows = coarse.par_chunks_mut(coarse_size.x as usize);
    coarse_rows.zip(heights.par_chunks(2 * width)).for_each(|(means, rows)| {
        // An odd size repeats its last row or column.
        let upper = rows[..width].chunks(2);
        let lower = rows[rows.len() - width..].chunks(2);
        for (mean, (upper, lower)) in means.iter_mut().zip(upper.zip(lower)) {
            let block = [upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]];
            let known = block.into_iter().filter(|&height| !is_void(height));
            *mean = known.clone().sum::<f32>() / known.count() as f32;
        }
    });
    coarse
}

/// The coarse map, bilinearly, at a pixel of the fine one.
fn enlarge(size: UVec2, coarse: &[f32], column: usize, row: usize) -> f32 {
    let width = size.x as usize;
    // A fine pixel's centre is a quarter of the way from the nearest coarse one to the next.
    let blend = |near: f32, far: f32| 0.75 * near + 0.25 * far;
    let towards = |index: usize| if index.is_multiple_of(2) { -1 } else { 1 };
    let far_column = (column / 2 + width).wrapping_add_signed(towards(column));
    let along = |y: isize| {
        let TurnedRow { row, turn } = fold_row(size, y as i32);
        let at = |x: usize| coarse[row * width + (x + turn) % width];
        blend(at(column / 2), at(far_column))
    };
    blend(along(row as isize / 2), along(row as isize / 2 + towards(row)))
}

/// Sets each void to the mean of its four neighbours, weighted by 1 / distance² on the sphere.
fn relax(size: UVec2, heights: &mut [f32], Run { row, columns }: &Run) {
    let width = size.x as usize;
    // East and west are r times as far as north and south, so the weights are as 1 to r².
    let sideways = 0.5 / (1.0 + row_radius(size, *row).powi(2));
    let here = row * width;
    let north = row.saturating_sub(1) * width;
    let south = (row + 1).min(size.y as usize - 1) * width;
    // Alternate pixels do not depend on each other, so the CPU can work on several at once.
    for first in [columns.start, columns.start + 1] {
        for x in (first..columns.end).step_by(2) {
            let west = if x == 0 { width - 1 } else { x - 1 };
            let east = if x + 1 == width { 0 } else { x + 1 };
            heights[here + x] = sideways * (heights[here + west] + heights[here + east])
                + (0.5 - sideways) * (heights[north + x] + heights[south + x]);
        }
    }
}
