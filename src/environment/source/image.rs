//! The source of a bake.

use std::borrow::Cow;
use std::fmt;

use glam::{Mat3, Vec3, Vec3A};
use rayon::prelude::*;

use super::pixels::Pixels;
use super::row_summary::RowSummary;
use crate::environment::error::EnvError;
use crate::environment::geometry::shape::{Projection, Shape};

/// The largest that are sold. Their floats take 6.4 GB.
const LARGEST_PANORAMA: (u32, u32) = (32_768, 16_384);
/// As fine as that panorama.
const LARGEST_CUBE: u32 = 8192;
/// Far more than lies between starlight and the sun.
const MOST_STOPS: f32 = 32.0;
/// Summing this many takes a few milliseconds.
const PIXELS_PER_THREAD: usize = 1 << 22;
/// Anything brighter counts as infinite: sums of it would overflow.
pub(crate) const BRIGHTEST: f32 = 1e28;
/// The largest half float. An infinity is a light that overflowed one, so it counts as at least this.
pub(crate) const OVERFLOW: f32 = 65_504.0;

/// The channel values that an [`HdrImage`] replaced when it was made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Repairs {
    /// Values below 0, which count as 0.
    pub negative: usize,
    /// NaNs, which count as 0.
    pub nan: usize,
    /// Values above 1e28, which count as 65,504, or as the largest finite value around them if that is more.
    pub infinite: usize,
}

impl fmt::Display for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { negative, nan, infinite } = self;
        write!(
            f,
            "{negative} negative and {nan} NaN values count as 0; {infinite} infinite values count as at least {OVERFLOW}"
        )
    }
}

/// Linear RGB radiance in every direction. Its values are finite and not negative.
#[derive(Debug, Clone, PartialEq)]
pub struct HdrImage {
    pub(crate) shape: Shape,
    pixels: Pixels,
    repairs: Repairs,
    rows: Vec<RowSummary>,
    tilt: Mat3,
}

impl HdrImage {
    /// An equirectangular panorama, row by row from the top, up to 32768 x 16384.
    pub fn panorama(width: u32, height: u32, pixels: Vec<[f32; 3]>) -> Result<Self, EnvError> {
        Self::check_panorama_size(width, height)?;
        Self::checked(Shape::panorama(width, height), pixels)
    }

    /// Six faces with an edge of up to 8192, in the order of [`texel_direction`](crate::environment::texel_direction).
    pub fn cube(size: u32, pixels: Vec<[f32; 3]>) -> Result<Self, EnvError> {
        Self::check_cube_size(size)?;
        Self::checked(Shape::cube(size), pixels)
    }

    /// Refuses a size that [`panorama`](Self::panorama) would, before its pixels are allocated.
    pub fn check_panorama_size(width: u32, height: u32) -> Result<(), EnvError> {
        check_size((width, height), LARGEST_PANORAMA)
    }

    /// The same for [`cube`](Self::cube).
    pub fn check_cube_size(size: u32) -> Result<(), EnvError> {
        check_size((size, size), (LARGEST_CUBE, LARGEST_CUBE))
    }

    /// Refuses stops that [`exposed`](Self::exposed) would.
    pub fn check_exposure(stops: f32) -> Result<(), EnvError> {
        let is_allowed = (-MOST_STOPS..=MOST_STOPS).contains(&stops);
        if is_allowed { Ok(()) } else { Err(EnvError::Exposure { stops, most: MOST_STOPS }) }
    }

    /// The image brightened by `stops`, from -32 to 32. Each doubles it.
    pub fn exposed(mut self, stops: f32) -> Result<Self, EnvError> {
        Self::check_exposure(stops)?;
        if stops == 0.0 {
            return Ok(self);
        }
        let gain = stops.exp2();
        self.pixels
            .as_flattened_mut()
            .iter_mut()
            .for_each(|value| *value = (*value * gain).min(BRIGHTEST));
        Ok(Self { repairs: self.repairs, tilt: self.tilt, ..Self::new(self.shape, self.pixels) })
    }

    /// The image with z negated, so that its text reads the other way round.
    pub fn mirrored(mut self) -> Self {
        let width = self.width() as usize;
        let area = width * width;
        let flip_z = Mat3::from_diagonal(Vec3::new(1.0, 1.0, -1.0));
        self.tilt = flip_z * self.tilt * flip_z;
        if self.projection() == Projection::Panorama {
            self.pixels.par_chunks_mut(width).for_each(<[_]>::reverse);
            return self;
        }
        // +Y and -Y turn upside down, and +Z and -Z change places.
        self.pixels[2 * area..4 * area].chunks_mut(area).for_each(<[_]>::reverse);
        self.pixels[4 * area..].rotate_left(area);
        self.pixels.par_chunks_mut(width).for_each(<[_]>::reverse);
        Self { repairs: self.repairs, tilt: self.tilt, ..Self::new(self.shape, self.pixels) }
    }

    /// The rotation that takes a direction in the pixels to the world. It is the identity, unless the
    /// image's file says that the camera was not level. A bake applies it, so no pixel is resampled for it.
    pub fn tilt(&self) -> Mat3 {
        self.tilt
    }

    /// The image turned by a rotation, after any [`tilt`](Self::tilt) that it has.
    pub fn turned(self, rotation: Mat3) -> Self {
        Self { tilt: rotation * self.tilt, ..self }
    }

    /// The largest value of each channel.
    pub fn brightest(&self) -> Vec3 {
        self.rows.iter().fold(Vec3::ZERO, |most, row| most.max(row.brightest))
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.shape.width
    }

    /// The height in pixels; for a cube, that of all six faces.
    pub fn height(&self) -> u32 {
        self.shape.height
    }

    /// How the pixels cover the sphere.
    pub fn projection(&self) -> Projection {
        self.shape.projection
    }

    /// The pixels, after repair.
    pub fn pixels(&self) -> &[[f32; 3]] {
        &self.pixels
    }

    /// What had to be repaired, if anything.
    pub fn repairs(&self) -> Option<Repairs> {
        (self.repairs != Repairs::default()).then_some(self.repairs)
    }

    pub(crate) fn rows(&self) -> &[RowSummary] {
        &self.rows
    }

    /// Row `y` after `clamp`.
    pub(crate) fn clamped_row(&self, y: usize, clamp: f32) -> Cow<'_, [[f32; 3]]> {
        let row = &self.pixels[y * self.width() as usize..][..self.width() as usize];
        if clamp_scale(self.rows[y].brightest.into(), clamp) == 1.0 {
            return row.into();
        }
        row.iter()
            .map(|&pixel| (Vec3A::from(pixel) * clamp_scale(pixel.into(), clamp)).into())
            .collect()
    }

    /// The sum of R + G + B over the sphere, in units of the largest pixel's solid angle.
    pub(crate) fn energy(&self) -> f32 {
        (0..)
            .zip(&self.rows)
            .map(|(y, row)| f64::from(row.sum * self.shape.narrowing(y)))
            .sum::<f64>() as f32
    }

    /// A colour that no pixel is below in any channel after `clamp`, and that a uniform image equals.
    pub(crate) fn floor(&self, clamp: f32) -> Vec3 {
        let dimmest = self.rows.iter().fold(Vec3::INFINITY, |least, row| least.min(row.dimmest));
        dimmest * clamp_scale(self.brightest().into(), clamp)
    }

    fn checked(shape: Shape, pixels: Vec<[f32; 3]>) -> Result<Self, EnvError> {
        if pixels.len() != shape.len() {
            return Err(EnvError::PixelCount { got: pixels.len(), expected: shape.len() });
        }
        Ok(Self::new(shape, pixels))
    }

    pub(crate) fn new(shape: Shape, pixels: impl Into<Pixels>) -> Self {
        let mut image = Self::summarised(shape, pixels.into(), Vec::new());
        // A small image stays on this thread, and so cannot wait behind a bake on the pool.
        let rows = (0..shape.height as usize).into_par_iter();
        let rows = rows.with_min_len(PIXELS_PER_THREAD / shape.width as usize);
        image.rows = rows.map(|row| image.summarise(row)).collect();
        for row in 0..shape.height as usize {
            let RowSummary { dimmest, brightest, sum } = image.rows[row];
            // A NaN shows only in the sum.
            if sum.is_nan() || dimmest.min_element() < 0.0 || brightest.max_element() > BRIGHTEST {
                image.repair(row);
                image.rows[row] = image.summarise(row);
            }
        }
        image
    }

    /// From pixels that need no repair.
    pub(crate) fn summarised(shape: Shape, pixels: Pixels, rows: Vec<RowSummary>) -> Self {
        Self { shape, pixels, repairs: Repairs::default(), rows, tilt: Mat3::IDENTITY }
    }

    /// Sets pixels, given in order, to values that need no repair.
    pub(crate) fn replace_pixels(&mut self, replacements: &[(usize, [f32; 3])]) {
        let width = self.shape.width as usize;
        for row in replacements.chunk_by(|a, b| a.0 / width == b.0 / width) {
            row.iter().for_each(|&(index, pixel)| self.pixels[index] = pixel);
            self.rows[row[0].0 / width] = self.summarise(row[0].0 / width);
        }
    }

    fn summarise(&self, row: usize) -> RowSummary {
        let width = self.shape.width as usize;
        RowSummary::of(&self.pixels[row * width..][..width])
    }

    fn repair(&mut self, row: usize) {
        let width = self.shape.width as usize;
        let height = self.shape.height as usize;
        for (column, channel) in
            (0..width).flat_map(|column| (0..3).map(move |channel| (column, channel)))
        {
            let value = self.pixels[row * width + column][channel];
            self.pixels[row * width + column][channel] = if value > BRIGHTEST {
                self.repairs.infinite += 1;
                let around = |at: usize, len: usize| at.saturating_sub(1)..(at + 2).min(len);
                let neighbours = around(row, height)
                    .flat_map(|y| around(column, width).map(move |x| y * width + x));
                neighbours
                    .flat_map(|index| self.pixels[index])
                    .filter(|&value| value <= BRIGHTEST)
                    .fold(OVERFLOW, f32::max)
            } else {
                self.repairs.nan += usize::from(value.is_nan());
                self.repairs.negative += usize::from(value < 0.0);
                value.max(0.0)
            };
        }
    }
}

fn check_size(
    (width, height): (u32, u32),
    (most_width, most_height): (u32, u32),
) -> Result<(), EnvError> {
    if (1..=most_width).contains(&width) && (1..=most_height).contains(&height) {
        Ok(())
    } else {
        Err(EnvError::SourceSize { width, height, most_width, most_height })
    }
}

/// Rec. 709 luminance weights.
pub(crate) const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// The twin of `clamp_scale` in `source.wgsl`: what brings a colour's luminance down to `clamp`.
#[inline(always)]
pub(crate) fn clamp_scale(colour: Vec3A, clamp: f32) -> f32 {
    if clamp > 0.0 { clamp / colour.dot(LUMINANCE.into()).max(clamp) } else { 1.0 }
}
