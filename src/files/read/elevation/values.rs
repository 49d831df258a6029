//! One value for each pixel of an elevation file.

use rayon::prelude::*;

use super::ElevationError;
use crate::RunError;
use crate::files::Cause;
use crate::files::raster::{Raster, Sample};

/// The share of white by which a grey's channels may differ: 8 of 255, which lossy coding and dithering stay within.
const GREY_SPREAD: f32 = 8.0 / 255.0;
/// One pixel in this many may differ by more, as those of a signature or of a sharp edge in a JPEG do.
const STRAY_PIXELS: usize = 1000;

/// How a map tile service packs metres into red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum HeightEncoding {
    /// 256 R + G + B / 256 - 32768
    Terrarium,
    /// 0.1 (65536 R + 256 G + B) - 10000
    TerrainRgb,
}

impl HeightEncoding {
    fn metres(self, [r, g, b]: [f32; 3]) -> f32 {
        // It has 24 bits, so an f32 holds it exactly.
        let code = 65_536.0 * r + 256.0 * g + b;
        match self {
            Self::Terrarium => code / 256.0 - 32_768.0,
            Self::TerrainRgb => (code - 100_000.0) / 10.0,
        }
    }
}

/// One value for each pixel, in the file's own units, row by row.
pub(super) fn stored_values(
    raster: Raster,
    encoding: Option<HeightEncoding>,
) -> Result<Vec<f32>, Cause> {
    let has_colors = raster.channels >= 3 && !raster.sample.is_float();
    let tolerance = GREY_SPREAD * raster.sample.white();
    let is_grey = |[r, g, b]: [f32; 3]| r.max(g).max(b) - r.min(g).min(b) <= tolerance;
    let is_red = |[_, g, b]: [f32; 3]| g.max(b) <= tolerance;
    Ok(match encoding {
        Some(encoding) if has_colors && raster.sample == Sample::U8 => {
            map_pixels(&raster, |pixel| encoding.metres(pixel))?
        }
        Some(_) => return Err(ElevationError::NotEncoded.into()),
        None if has_colors && nearly_all(&raster, is_grey) => map_pixels(&raster, luma)?,
        None if !has_colors || nearly_all(&raster, is_red) => map_pixels(&raster, |[r, ..]| r)?,
        None => return Err(ElevationError::Coloured.into()),
    })
}

/// By ITU-R BT.601, which undoes a JPEG's chroma noise. In this form a true grey stays exact.
fn luma([r, g, b]: [f32; 3]) -> f32 {
    g + 0.299 * (r - g) + 0.114 * (b - g)
}

/// Whether `holds` is true of every pixel but a few strays.
fn nearly_all(raster: &Raster, holds: impl Fn([f32; 3]) -> bool + Sync) -> bool {
    let strays_in = |y: usize| row(raster, y).into_iter().filter(|&pixel| !holds(pixel)).count();
    let strays: usize = (0..raster.height).into_par_iter().map(strays_in).sum();
    strays <= raster.width * raster.height / STRAY_PIXELS
}

fn map_pixels(
    raster: &Raster,
    value: impl Fn([f32; 3]) -> f32 + Sync,
) -> Result<Vec<f32>, RunError> {
    let len = raster.width * raster.height;
    let mut values = bytemuck::allocation::try_zeroed_vec(len)
        .map_err(|()| RunError::OutOfMemory { bytes: len * size_of::<f32>() })?;
    values.par_chunks_mut(raster.width).enumerate().for_each(|(y, values)| {
        values.iter_mut().zip(row(raster, y)).for_each(|(slot, pixel)| *slot = value(pixel));
    });
    Ok(values)
}

fn row(raster: &Raster, y: usize) -> Vec<[f32; 3]> {
    let mut row = vec![[0.0; 3]; raster.width];
    raster.read_row(y, &mut row, &mut Vec::new());
    row
}
