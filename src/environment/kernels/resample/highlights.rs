//! Keeps the energy of small bright lights in mip 0.
//!
//! Taps a pixel apart misjudge a lone pixel by a tenth or more, and can miss a thin one at a pole
//! altogether. So the taps read the source only up to a ceiling. What a pixel has above the ceiling is
//! shared among the texels under its bilinear tent, in shares that are scaled to add up to exactly
//! that light.

use glam::{Mat3, Vec3, Vec3A};

use super::tent::Tent;
use crate::RunError;
use crate::environment::geometry::faces::texel_solid_angle;
use crate::environment::geometry::pixel_grid::PixelGrid;
use crate::environment::source::image::HdrImage;
use crate::gpu::shared_struct;
use crate::schedule::Rows;
use crate::schedule::lanes::*;

/// Below the ceiling no pixel has more than this share of the source's light, so the most that taps
/// can lose of one is 0.02% of the whole.
const LARGEST_SHARE: f32 = 2e-4;
/// The ceiling sinks further while no more than this many pixels stand above it, which takes about
/// half a millisecond. That keeps the energy of faint stars too.
const CHEAP_COUNT: usize = 512;
/// It never sinks below this many times the mean, so that an even sky stays exactly even.
const LEAST_CONTRAST: f32 = 8.0;

shared_struct! {
    /// Light to add to one texel of mip 0.
    pub(crate) struct Splat {
        pub color: Vec3,
        pub texel: u32,
    }
}

pub(crate) struct Highlights {
    /// No channel of a tap's pixel counts for more than this.
    pub ceiling: f32,
    /// In the order of their texels, each of which has at most one.
    splats: Vec<Splat>,
}

impl Highlights {
    /// The highlights of `image` after `clamp`, on a cube of `span` with these `faces`.
    pub fn find(
        image: &HdrImage,
        clamp: f32,
        faces: &[Mat3; 6],
        span: u32,
        rows: &Rows<'_>,
    ) -> Result<Self, RunError> {
        let ceiling = ceiling(image);
        let mut by_row: Vec<_> = rows_above(image, ceiling).map(|y| (y, Vec::new())).collect();
        if by_row.is_empty() {
            return Ok(Self { ceiling: f32::MAX, splats: Vec::new() });
        }
        let grid = PixelGrid::unsplit(image.shape);
        rows.bake(by_row.iter_mut(), |(y, splats)| {
            let mut weights = Vec::new();
            for (x, &pixel) in image.clamped_row(*y, clamp).iter().enumerate() {
                let excess = (Vec3::from(pixel) - ceiling).max(Vec3::ZERO);
                if excess == Vec3::ZERO {
                    continue;
                }
                let tent = Tent::of(&grid, x as u32, *y as u32);
                weights.clear();
                vectorised!(simd => tent.weigh_texels(simd, faces, span, &mut weights));
                let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
                let energy = excess * tent.solid_angle;
                let splat = |&(texel, weight)| Splat { texel, color: energy * (weight / total) };
                splats.extend(weights.iter().map(splat));
            }
            merge(splats);
            0
        })?;

        let mut splats: Vec<_> = by_row.into_iter().flat_map(|(_, splats)| splats).collect();
        merge(&mut splats);
        let size = span.next_power_of_two();
        for splat in &mut splats {
            splat.color /= texel_solid_angle(span, splat.texel as usize);
            // From its place in the cube to its place in the squares that the kernels fill.
            let line = splat.texel / span;
            splat.texel = (line / span * size + line % span) * size + splat.texel % span;
        }
        Ok(Self { ceiling, splats })
    }

    /// The splats of `count` texels from `first` on.
    pub fn within(&self, first: usize, count: usize) -> &[Splat] {
        let before =
            |texel: usize| self.splats.partition_point(|splat| (splat.texel as usize) < texel);
        &self.splats[before(first)..before(first + count)]
    }
}

fn rows_above(image: &HdrImage, level: f32) -> impl Iterator<Item = usize> {
    let rows = image.rows().iter().enumerate();
    rows.filter(move |(_, row)| row.brightest.max_element() > level).map(|(y, _)| y)
}

fn ceiling(image: &HdrImage) -> f32 {
    let shape = image.shape;
    // A sun can make up most of the mean, so it is taken again without the sun.
    let lowest = LEAST_CONTRAST * mean_below(image, LEAST_CONTRAST * mean_below(image, f32::MAX));
    let highest = (LARGEST_SHARE * image.energy() / 3.0).max(lowest);
    // The brightest pixels all lie in as many rows, which spares reading the rest.
    let row_peaks = image.rows().iter().map(|row| row.brightest.max_element());
    let bound = level_below_cheap_count(row_peaks, lowest);
    let pixels = rows_above(image, bound)
        .flat_map(|y| &image.pixels()[y * shape.width as usize..][..shape.width as usize]);
    level_below_cheap_count(pixels.map(|&pixel| Vec3::from(pixel).max_element()), bound)
        .min(highest)
}

/// The mean of all channels over the sphere, with none counted above `level`.
fn mean_below(image: &HdrImage, level: f32) -> f32 {
    let width = image.width() as usize;
    let mut sum = 0.0;
    let mut area = 0.0;
    for ((y, summary), row) in (0..).zip(image.rows()).zip(image.pixels().chunks(width)) {
        let capped = || {
            row.iter()
                .map(|&pixel| Vec3A::from(pixel).min(Vec3A::splat(level)))
                .sum::<Vec3A>()
                .element_sum()
        };
        let row_sum = if summary.brightest.max_element() > level { capped() } else { summary.sum };
        let narrowing = f64::from(image.shape.narrowing(y));
        sum += f64::from(row_sum) * narrowing;
        area += 3.0 * width as f64 * narrowing;
    }
    (sum / area) as f32
}

/// The lowest level, from `least` on, that no more than [`CHEAP_COUNT`] of the values exceed.
fn level_below_cheap_count(values: impl Iterator<Item = f32>, least: f32) -> f32 {
    let mut above: Vec<_> = values.filter(|&value| value > least).collect();
    if above.len() <= CHEAP_COUNT {
        return least;
    }
    *above.select_nth_unstable_by(CHEAP_COUNT, |a, b| b.total_cmp(a)).1
}

/// Sorts by texel, and adds up those that share one. The sort is stable, so the sums repeat exactly.
fn merge(splats: &mut Vec<Splat>) {
    splats.sort_by_key(|splat| splat.texel);
    splats.dedup_by(|next, kept| {
        let is_same = next.texel == kept.texel;
        if is_same {
            kept.color += next.color;
        }
        is_same
    });
}
