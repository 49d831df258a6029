//! Filtering a map of the globe down to about half its size.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, UVec2};
use rayon::prelude::*;

use super::grid::{Grid, TurnedRow, fold_row, row_radius};
use crate::schedule::lanes::vectorised;

/// The fine pixels under a kernel. It reaches two coarse pixels either way, each of two fine ones.
const TAPS: usize = 8;

/// Limits how wide [`polar_kernel`] gets, by adding this many pixels to each row's radius. The row
/// at a pole then counts as 2π (½ + 1.5) = 12.6 pixels long, and is smoothed over a twelfth of its
/// circle. With no margin it would be a third, which takes 13% off a slope across the pole.
const POLE_MARGIN: f32 = 1.5;

/// How a map packs a pixel into a word, and how it is filtered.
pub(super) trait Pixel {
    const CHANNELS: u32;
    /// Where the kernel ends, in coarse pixels: 2 at most.
    const REACH: f32;

    /// The weight at a distance below [`REACH`](Self::REACH). It is 1 at 0, and 0 at other whole numbers.
    fn kernel(distance: f32) -> f32;

    /// One channel, as the value to average.
    fn unpack(word: u32, channel: u32) -> f32;

    /// That channel's bits of the word.
    fn pack(value: f32, channel: u32) -> u32;
}

/// The fine rows that are averaged into one coarse row, or the same for columns.
struct Taps {
    first: i32,
    weights: [f32; TAPS],
}

impl Taps {
    fn new<P: Pixel>(index: usize, fine_len: u32, coarse_len: u32) -> Self {
        let ratio = f64::from(fine_len) / f64::from(coarse_len);
        let centre = (index as f64 + 0.5) * ratio - 0.5;
        let first = centre.floor() as i32 + 1 - TAPS as i32 / 2;
        let mut weights = std::array::from_fn(|tap| {
            weight::<P>(((f64::from(first + tap as i32) - centre) / ratio) as f32)
        });
        normalise(&mut weights);
        Self { first, weights }
    }
}

fn weight<P: Pixel>(offset: f32) -> f32 {
    if offset.abs() < P::REACH { P::kernel(offset.abs()) } else { 0.0 }
}

fn normalise(weights: &mut [f32]) {
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    weights.iter_mut().for_each(|weight| *weight /= total as f32);
}

/// Filters `fine` into `coarse`, which has this `size`. It must start zeroed, since each channel is
/// ORed into its word.
pub(super) fn reduce<P: Pixel>(fine: Grid<'_>, size: UVec2, coarse: &mut [u32]) {
    let width = size.x as usize;
    let columns: Vec<_> = (0..width).map(|x| Taps::new::<P>(x, fine.size.x, size.x)).collect();
    coarse.par_chunks_mut(width).enumerate().for_each(|(y, words)| {
        let rows = Taps::new::<P>(y, fine.size.y, size.y);
        let polar_weights = polar_kernel::<P>(size, y);
        vectorised!(_simd => for channel in 0..P::CHANNELS {
            let fine_row = blend_rows::<P>(fine, &rows, channel);
            let row = convolve(&blend_columns(&fine_row, &columns), &polar_weights);
            words.iter_mut().zip(row).for_each(|(word, value)| *word |= P::pack(value, channel));
        });
    });
}

/// Weights that smooth a row along its length. Towards a pole the pixels get narrower and texels do
/// not, so without this a texel there would skip over many pixels and alias.
fn polar_kernel<P: Pixel>(size: UVec2, row: usize) -> Vec<f32> {
    let pixel_width = TAU / size.x as f32;
    let pixel = pixel_width.min(PI / size.y as f32);
    let stretch = (pixel / (pixel_width * (row_radius(size, row) + POLE_MARGIN * pixel))).max(1.0);
    // The kernel's samples keep its sum and its second moment only if it is stretched by a whole
    // number. So the two nearest whole stretches are blended.
    let narrow = stretch.floor();
    let wide = stretch.ceil();
    let blended = |x: f32| {
        (weight::<P>(x / narrow) / narrow).lerp(weight::<P>(x / wide) / wide, stretch.fract())
    };
    let reach = (P::REACH * wide) as i32 - 1;
    let mut weights: Vec<_> = (-reach..=reach).map(|x| blended(x as f32)).collect();
    normalise(&mut weights);
    weights
}

#[inline(always)]
fn blend_rows<P: Pixel>(fine: Grid<'_>, taps: &Taps, channel: u32) -> Vec<f32> {
    let width = fine.size.x as usize;
    let mut sums = vec![0.0; width];
    for (y, weight) in (taps.first..).zip(taps.weights).filter(|&(_, weight)| weight != 0.0) {
        let TurnedRow { row, turn } = fold_row(fine.size, y);
        let (west, east) = fine.words[row * width..][..width].split_at(turn);
        let (first, second) = sums.split_at_mut(east.len());
        for (sums, words) in [(first, east), (second, west)] {
            for (sum, &word) in sums.iter_mut().zip(words) {
                *sum += weight * P::unpack(word, channel);
            }
        }
    }
    sums
}

#[inline(always)]
fn blend_columns(row: &[f32], columns: &[Taps]) -> Vec<f32> {
    let padded = wrapped(row, TAPS);
    let mut sums = vec![0.0; columns.len()];
    for (sum, taps) in sums.iter_mut().zip(columns) {
        let values = &padded[(taps.first + TAPS as i32) as usize..][..TAPS];
        *sum = values.iter().zip(taps.weights).map(|(value, weight)| value * weight).sum();
    }
    sums
}

#[inline(always)]
fn convolve(row: &[f32], weights: &[f32]) -> Vec<f32> {
    let padded = wrapped(row, weights.len() / 2);
    let mut sums = vec![0.0; row.len()];
    for (values, weight) in padded.windows(row.len()).zip(weights) {
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
    }
    sums
}

/// The row with `margin` more pixels at each end, from round the globe.
fn wrapped(row: &[f32], margin: usize) -> Vec<f32> {
    let west = (0..margin).rev().map(|steps| row[row.len() - 1 - steps % row.len()]);
    let east = (0..margin).map(|steps| row[steps % row.len()]);
    west.chain(row.iter().copied()).chain(east).collect()
}
