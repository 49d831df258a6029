//! Radiance `.hdr`, through the `image` crate.

use std::fs::File;
use std::io::{BufRead, BufReader};

use glam::Vec3;
use image::ImageDecoder;
use image::codecs::hdr::{HdrDecoder, HdrMetadata};
use rayon::prelude::*;

use super::Cause;
use crate::environment::Pixels;

/// A file whose header has been read.
pub(super) struct RadiancePicture(HdrDecoder<BufReader<File>>);

impl RadiancePicture {
    pub fn open(mut reader: BufReader<File>) -> Result<Self, Cause> {
        let first_line = reader.fill_buf()?.split(|&byte| byte == b'\n').next();
        if first_line.is_some_and(|line| line.ends_with(b"\r")) {
            return Err(Cause::SavedAsText);
        }
        Ok(Self(HdrDecoder::new_nonstrict(reader)?))
    }

    pub fn size(&self) -> (u32, u32) {
        self.0.dimensions()
    }

    /// The header's `EXPOSURE` and `COLORCORR` are divided out, so the pixels are radiance.
    pub fn colors(self) -> Result<Pixels, Cause> {
        let header = self.0.metadata();
        let mut pixels = Pixels::black(header.width as usize * header.height as usize)?;
        self.0.read_image(bytemuck::cast_slice_mut(&mut pixels))?;
        let applied = applied_gain(&header);
        if applied != Vec3::ONE {
            pixels.par_iter_mut().for_each(|pixel| *pixel = (Vec3::from(*pixel) / applied).into());
        }
        Ok(pixels)
    }
}

/// What the header says that the pixels were multiplied by. Some writers put 0 to mean nothing.
fn applied_gain(header: &HdrMetadata) -> Vec3 {
    let usable = |factor: f32| if factor.is_normal() && factor > 0.0 { factor } else { 1.0 };
    header.color_correction.map_or(Vec3::ONE, Vec3::from).map(usable)
        * header.exposure.map_or(1.0, usable)
}
