//! A source on the device, one band of rows at a time.

use std::ops::Range;

use wgpu::Buffer;

use crate::Cost;
use crate::environment::geometry::shape::Shape;
use crate::environment::source::image::LUMINANCE;
use crate::gpu::{Job, shared_struct};

/// Twice what a result is read back in, so that a 2k panorama is one band.
const BAND_BYTES: usize = 2 * Job::BAND_BYTES;

shared_struct! {
    /// The rows of a source that a buffer holds, and how to read them.
    pub(crate) struct SourceWindow {
        luminance: glam::Vec3,
        clamp: f32,
        width: u32,
        height: u32,
        /// Floats from one pixel to the next.
        stride: u32,
        /// The rows that this band answers for. The buffer also has the row after them.
        first_row: u32,
        end_row: u32,
        padding_a: u32,
        padding_b: [u32; 2],
    }
}

impl SourceWindow {
    pub fn whole(shape: Shape, stride: u32, clamp: f32) -> Self {
        Self {
            luminance: LUMINANCE,
            clamp,
            width: shape.width,
            height: shape.height,
            stride,
            first_row: 0,
            end_row: shape.height,
            padding_a: 0,
            padding_b: [0; 2],
        }
    }

    /// The bands that an image passes in.
    pub fn bands(shape: Shape, clamp: f32) -> impl Iterator<Item = Self> {
        let whole = Self::whole(shape, 3, clamp);
        let rows = BAND_BYTES / (whole.width as usize * size_of::<[f32; 3]>());
        let band = move |first_row: u32| Self {
            first_row,
            end_row: (first_row + rows as u32).min(whole.height),
            ..whole
        };
        (0..whole.height).step_by(rows).map(band)
    }

    pub fn pixel_count(&self) -> usize {
        (self.end_row - self.first_row) as usize * self.width as usize
    }

    /// The indices of the pixels in its buffer.
    pub fn held(&self) -> Range<usize> {
        let start_of = |row: u32| row.min(self.height) as usize * self.width as usize;
        start_of(self.first_row)..start_of(self.end_row + 1)
    }

    /// Its share of some work over the whole source.
    pub fn share_of(&self, cost: Cost) -> Cost {
        cost * Cost::from(self.end_row - self.first_row) / Cost::from(self.height)
    }

    pub fn is_last(&self) -> bool {
        self.end_row == self.height
    }
}

/// Some rows of an image, on the device.
#[derive(Debug, Clone)]
pub(crate) struct Band {
    pub window: SourceWindow,
    pub pixels: Buffer,
}

#[cfg(test)]
crate::shader_tests::register!(structs: [SourceWindow]);
