//! Shrinks a source that is much finer than its bake can show. This runs on the CPU for both back
//! ends, since it takes less time than an upload.
//!
//! Each pixel's light is shared among the nearest pixels of the result by a tent, which keeps both its
//! energy and its centroid.

use std::borrow::Cow;
use std::f64::consts::PI;

use glam::Vec4;

use crate::environment::geometry::footprint::POLE_WARP;
use crate::environment::geometry::shape::{Projection, Shape};
use crate::environment::plan::cost;
use crate::environment::source::image::HdrImage;
use crate::environment::source::pixels::Pixels;
use crate::environment::source::row_summary::RowSummary;
use crate::schedule::Rows;
use crate::schedule::lanes::*;
use crate::{Cost, RunError};

/// Points at which the tent is integrated over a pixel.
const POINTS: usize = 16;
/// Light within 1 / √6 of a row from a pole falls in the first row alone, whose centres of area lie
/// farther out. Sending (1 - 1 / √6) / 2 of that row to the opposite longitude puts its centroid back, on average.
const ACROSS_POLE: f32 = 0.296;
/// Rows of the result in one task, which share its scratch row.
const BAND_ROWS: usize = 16;

/// The image at the shape `to`. Shrinking applies `clamp` first.
pub(in crate::environment) fn shrunk<'a>(
    image: &'a HdrImage,
    to: Shape,
    clamp: f32,
    rows: &Rows<'_>,
) -> Result<Cow<'a, HdrImage>, RunError> {
    let from = image.shape;
    if from == to {
        return Ok(Cow::Borrowed(image));
    }
    let is_panorama = from.projection == Projection::Panorama;
    let across =
        shares(from.width, to.width, if is_panorama { Axis::Longitude } else { Axis::Face });
    let down = if is_panorama {
        shares(from.height, to.height, Axis::Latitude)
    } else {
        let on_face = |face: u32| {
            let moved = move |&(row, share): &(u32, f32)| (face * from.width + row, share);
            across.iter().map(move |shares| shares.iter().map(moved).collect())
        };
        (0..6).flat_map(on_face).collect()
    };

    let width = to.width as usize;
    let mut pixels = Pixels::black(to.len())?;
    let mut summaries = vec![RowSummary::default(); down.len()];
    let bands = pixels.chunks_mut(BAND_ROWS * width).zip(summaries.chunks_mut(BAND_ROWS));
    let row_cost = from.len() as Cost * cost::SHRUNK_PIXEL / down.len() as Cost;
    rows.bake(bands.zip(down.chunks(BAND_ROWS)), |((pixels, summaries), down)| {
        let mut wide = vec![0.0; 3 * from.width as usize + 1];
        for ((row, summary), down) in pixels.chunks_mut(width).zip(summaries).zip(down) {
            vectorised!(simd => {
                blend_rows(simd, image, down, clamp, &mut wide[..3 * from.width as usize]);
                blend_columns(&wide, &across, row);
            });
            *summary = RowSummary::of(row);
        }
        down.len() as Cost * row_cost
    })?;
    if is_panorama && to.height < from.height {
        for y in [0, down.len() - 1] {
            let row = &mut pixels[y * width..][..width];
            blend_across_pole(row);
            summaries[y] = RowSummary::of(row);
        }
    }
    Ok(Cow::Owned(HdrImage::summarised(to, pixels, summaries)))
}

/// The rows or columns that one of the result's is the mean of, with their weights.
type Shares = Vec<(u32, f32)>;

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Longitude,
    Latitude,
    Face,
}

fn shares(from: u32, to: u32, axis: Axis) -> Vec<Shares> {
    if from == to {
        return (0..to).map(|index| vec![(index, 1.0)]).collect();
    }
    let mut all = vec![Shares::new(); to as usize];
    let len = f64::from(to);
    for point in 0..from as usize * POINTS {
        let along = (point as f64 + 0.5) / (f64::from(from) * POINTS as f64);
        let mut at = along * len;
        let mut area = 1.0;
        if axis == Axis::Latitude {
            let from_pole = (at.min(len - at).powi(2) + f64::from(POLE_WARP)).sqrt();
            at = if along < 0.5 { from_pole } else { len - from_pole };
            area = (along * PI).sin();
        }
        let before = (at - 0.5).floor();
        let source = (point / POINTS) as u32;
        for index in [before, before + 1.0] {
            let weight = (area * (1.0 - (at - 0.5 - index).abs())) as f32;
            let index = match axis {
                Axis::Longitude => index.rem_euclid(len),
                _ => index.clamp(0.0, len - 1.0),
            };
            match &mut all[index as usize][..] {
                [.., (last, sum)] if *last == source => *sum += weight,
                _ => all[index as usize].push((source, weight)),
            }
        }
    }
    for shares in &mut all {
        let total: f32 = shares.iter().map(|(_, weight)| weight).sum();
        shares.iter_mut().for_each(|(_, weight)| *weight /= total);
    }
    all
}

#[inline(always)]
fn blend_rows<S: Simd>(simd: S, image: &HdrImage, down: &Shares, clamp: f32, wide: &mut [f32]) {
    let rows: Vec<_> =
        down.iter().map(|&(y, share)| (image.clamped_row(y as usize, clamp), share)).collect();
    let rows: Vec<_> = rows.iter().map(|(row, share)| (row.as_flattened(), *share)).collect();
    // All the rows are read side by side, which keeps the most loads in flight.
    let (blocks, rest) = wide.as_chunks_mut::<LANES>();
    for (index, block) in blocks.iter_mut().enumerate() {
        let mut sum = Floats::splat(simd, 0.0);
        for &(row, share) in &rows {
            sum = Floats::from_slice(simd, &row[index * LANES..][..LANES]).mul_add(share, sum);
        }
        *block = sum.to_array();
    }
    for (index, value) in (blocks.len() * LANES..).zip(rest) {
        *value = rows.iter().map(|(row, share)| row[index] * share).sum();
    }
}

/// `wide` has one value to spare, so that each pixel is one load.
#[inline(always)]
fn blend_columns(wide: &[f32], across: &[Shares], row: &mut [[f32; 3]]) {
    for (pixel, shares) in row.iter_mut().zip(across) {
        let mut sum = Vec4::ZERO;
        for &(x, share) in shares {
            sum += Vec4::from_slice(&wide[3 * x as usize..3 * x as usize + 4]) * share;
        }
        *pixel = sum.truncate().into();
    }
}

fn blend_across_pole(row: &mut [[f32; 3]]) {
    let (near, far) = row.split_at_mut(row.len() / 2);
    for (near, far) in near.as_flattened_mut().iter_mut().zip(far.as_flattened_mut()) {
        let moved = (*near - *far) * ACROSS_POLE;
        *near -= moved;
        *far += moved;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::shader_tests::seeded(24))]

        #[test]
        fn every_pixel_keeps_its_energy(to in 1000..2500u32, ratio in 1f32..7.0, kind in 0..3usize) {
            let from = (to as f32 * ratio) as u32;
            let axis = [Axis::Longitude, Axis::Latitude, Axis::Face][kind];
            let area = |index: u32, len: u32| {
                let middle = (f64::from(index) + 0.5) / f64::from(len) * PI;
                (if axis == Axis::Latitude { middle.sin() } else { 1.0 }) / f64::from(len)
            };
            let mut kept = vec![0.0; from as usize];
            for (index, shares) in (0..).zip(shares(from, to, axis)) {
                for (source, share) in shares {
                    kept[source as usize] += f64::from(share) * area(index, to) / area(source, from);
                }
            }
            prop_assert_eq!(kept.iter().position(|kept| (kept - 1.0).abs() > 1e-3), None);
        }
    }
}
