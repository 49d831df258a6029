//! From the colour space that a file declares to linear Rec. 709.

mod cicp;
mod icc;
mod primaries;

use std::sync::Arc;

pub(super) use cicp::Cicp;
use glam::{Mat3, Mat3A, Vec3A};
use moxcms::TransformF32Executor;
pub(super) use primaries::{Primaries, of_interop_id};
use rayon::prelude::*;

use crate::environment::OVERFLOW;
use crate::files::Cause;
use crate::files::raster::{Raster, Sample};
use crate::files::srgb::srgb_to_linear;
use crate::schedule::pages::Pages;

/// Enough that sharing out the work costs little beside it.
const PIXELS_PER_TASK: usize = 1 << 14;

/// What a file says of its colours. It is interpreted only if colours are asked for, so a height
/// map is not refused for its profile.
#[derive(Debug, Clone)]
pub(super) enum ColorTag {
    /// The sRGB curve, with Rec. 709's primaries unless others are given.
    Srgb(Option<Primaries>),
    /// Linear light, likewise.
    Linear(Option<Primaries>),
    /// Light is the stored value to this power.
    Power(f32, Option<Primaries>),
    Cicp(Cicp),
    Icc(Vec<u8>),
}

/// From a stored value, where white is 1, to linear light.
type Curve = Box<dyn Fn(f32) -> f32 + Send + Sync>;

enum Transfer {
    Linear,
    /// One for all channels, or one for each.
    Curves(Vec<Curve>),
    /// An ICC profile's lookup table, whose results go through these curves.
    Table(Arc<TransformF32Executor>, Vec<Curve>),
}

pub(super) struct ColorSpace {
    /// For the user.
    pub name: String,
    transfer: Transfer,
    /// From its primaries to Rec. 709's, if they differ.
    pub matrix: Option<Mat3>,
}

impl ColorSpace {
    pub fn of(tag: &ColorTag) -> Result<Self, Cause> {
        let one = |curve: Curve| Transfer::Curves(vec![curve]);
        Ok(match tag {
            ColorTag::Srgb(primaries) => {
                Self::new("sRGB", one(Box::new(srgb_to_linear)), *primaries)
            }
            ColorTag::Linear(primaries) => Self::new("linear", Transfer::Linear, *primaries),
            &ColorTag::Power(power, primaries) => {
                let curve = Box::new(move |value: f32| value.powf(power));
                Self::new(&format!("gamma {power:.2}"), one(curve), primaries)
            }
            ColorTag::Cicp(cicp) => cicp.color_space()?,
            ColorTag::Icc(profile) => icc::color_space(profile)?,
        })
    }

    fn new(curve_name: &str, transfer: Transfer, primaries: Option<Primaries>) -> Self {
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
                table.transform(scratch, values).map_err(icc::unusable)?;
                curves
            }
        };
        for (value, curve) in values.iter_mut().zip(curves.iter().cycle()) {
            // The rest are left for `HdrImage` to count and repair.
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
        let [start, end] = [pair[0], pair[1]];
        (0..stride).map(move |step| start + (end - start) * f32::from(step) / f32::from(stride))
    };
    knots.windows(2).flat_map(between).chain(knots.last().copied()).collect()
}

/// A colour outside the new gamut is clipped to it. NaNs and infinities stay in their own channels,
/// for `HdrImage` to count and repair, where the matrix would spread them to all three.
pub(super) fn change_primaries(pixels: &mut [[f32; 3]], matrix: Mat3) {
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
