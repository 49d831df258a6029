//! A colour space, and converting pixels out of it.

use std::sync::Arc;

use glam::{Mat3, Mat3A, Vec3A};
use moxcms::{CmsError, TransformF32Executor};
use rayon::prelude::*;

use super::primaries::{self, Primaries};
use crate::environment::OVERFLOW;
use crate::files::Cause;
use crate::files::raster::{Raster, Sample};
use crate::schedule::pages::Pages;

/// Enough that sharing out the work costs little beside it.
const PIXELS_PER_TASK: usize = 1 << 14;

/// From a stored value, where white is 1, to linear light.
pub(super) type Curve = Box<dyn Fn(f32) -> f32 + Send + Sync>;

/// How stored values become linear light.
pub(super) enum Transfer {
    Linear,
    /// One for all channels, or one for each.
    Curves(Vec<Curve>),
    /// An ICC profile's lookup table, whose results go through these curves.
    Table(Arc<TransformF32Executor>, Vec<Curve>),
}

pub(in crate::files::read) struct ColorSpace {
    /// For the user.
    pub name: String,
    pub(super) transfer: Transfer,
    /// From its primaries to Rec. 709's, if they differ.
    pub matrix: Option<Mat3>,
}

impl ColorSpace {
    pub(super) fn new(curve_name: &str, transfer: Transfer, primaries: Option<Primaries>) -> Self {
        let matrix = primaries.and_then(primaries::to_rec_709);
        let name = match primaries.filter(|_| matrix.is_some()) {
            Some(primaries) => format!("{curve_name} {}", primaries::name(primaries)),
            None if curve_name == "sRGB" => curve_name.to_owned(),
            None => format!("{curve_name} Rec. 709"),
        };
        Self { name, transfer, matrix }
    }

    /// Linear light in its own primaries, on all cores.
    pub fn linearise(&self, raster: Raster) -> Result<Pages<[f32; 3]>, Cause> {
        if raster.is_rgb_floats() && matches!(self.transfer, Transfer::Linear) {
            return Ok(raster.bytes.cast());
        }
        let white = raster.sample.white();
        // Small integers have few enough codes to look each up in a table.
        let tables = match &self.transfer {
            Transfer::Curves(curves) if matches!(raster.sample, Sample::U8 | Sample::U16) => {
                curves.iter().map(|curve| tabulate(curve, white)).collect()
            }
            _ => Vec::new(),
        };
        let mut pixels = Pages::zeroed(raster.width * raster.height)?;
        let rows = pixels.par_chunks_mut(raster.width).enumerate();
        rows.try_for_each_init(Vec::new, |scratch, (y, row)| {
            raster.read_row(y, row, scratch);
            if tables.is_empty() {
                return self.linearise_row(row, white, scratch);
            }
            let tables: [&[f32]; 3] =
                std::array::from_fn(|color| &tables[color % tables.len()][..]);
            for pixel in row {
                *pixel = [0, 1, 2].map(|color| tables[color][pixel[color] as u16 as usize]);
            }
            Ok(())
        })?;
        Ok(pixels)
    }

    fn linearise_row(
        &self,
        row: &mut [[f32; 3]],
        white: f32,
        scratch: &mut Vec<f32>,
    ) -> Result<(), Cause> {
        let values = row.as_flattened_mut();
        if white != 1.0 {
            values.iter_mut().for_each(|value| *value /= white);
        }
        let curves = match &self.transfer {
            Transfer::Linear => return Ok(()),
            Transfer::Curves(curves) => curves,
            Transfer::Table(table, curves) => {
                scratch.clear();
                scratch.extend(values.iter().map(|value| value.clamp(0.0, 1.0)));
                table.transform(scratch, values).map_err(unusable_profile)?;
                curves
            }
        };
        for (value, curve) in values.iter_mut().zip(curves.iter().cycle()) {
            // Negative values, NaN and infinities are left for `HdrImage` to count and repair.
            if (0.0..f32::INFINITY).contains(value) {
                *value = curve(*value);
            }
        }
        Ok(())
    }

    pub fn to_rec_709(&self, pixels: &mut [[f32; 3]]) {
        if let Some(matrix) = self.matrix {
            change_primaries(pixels, matrix);
        }
    }
}

/// The light of every code from 0 to `white`.
fn tabulate(curve: &Curve, white: f32) -> Vec<f32> {
    // Evaluating PQ at all 65,536 codes takes as long as decoding a 1k PNG. Between every 15th code,
    // which divides 65,535, a straight line is within 1e-6 of white.
    let stride: u16 = if white > 255.0 { 15 } else { 1 };
    let knots: Vec<_> = (0..=white as u16)
        .step_by(stride.into())
        .map(|code| curve(f32::from(code) / white))
        .collect();
    let between = |pair: &[f32]| {
        let start = pair[0];
        let end = pair[1];
        (0..stride).map(move |step| start + (end - start) * f32::from(step) / f32::from(stride))
    };
    knots.windows(2).flat_map(between).chain(knots.last().copied()).collect()
}

/// A colour outside the new gamut is clipped to it. NaNs and infinities stay in their own channels,
/// for `HdrImage` to count and repair, where the matrix would spread them to all three.
pub(in crate::files::read) fn change_primaries(pixels: &mut [[f32; 3]], matrix: Mat3) {
    let matrix = Mat3A::from(matrix);
    pixels.par_chunks_mut(PIXELS_PER_TASK).for_each(|pixels| {
        for pixel in pixels {
            let stored = Vec3A::from(*pixel);
            let is_finite = stored.is_finite_mask();
            let stand_in =
                Vec3A::select(stored.cmpgt(Vec3A::ZERO), Vec3A::splat(OVERFLOW), Vec3A::ZERO);
            let changed = matrix * Vec3A::select(is_finite, stored, stand_in);
            *pixel = Vec3A::select(is_finite, changed.max(Vec3A::ZERO), stored).into();
        }
    });
}

pub(super) fn unusable_profile(error: CmsError) -> Cause {
    Cause::ColorSpace(format!("its ICC profile is damaged or of an unknown kind ({error})"))
}
