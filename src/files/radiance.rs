use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::ImageDecoder;
use image::codecs::hdr::{HdrDecoder, HdrMetadata};

use super::error::naming;
use super::picture::check_two_to_one;
use super::{Cause, FileError};
use crate::RunError;
use crate::environment::HdrImage;

/// Reads a Radiance `.hdr` panorama, twice as wide as it is high. The header's `EXPOSURE` and
/// `COLORCORR` are divided out, so the pixels are radiance.
pub fn read_panorama(path: impl AsRef<Path>) -> Result<HdrImage, FileError> {
    naming(path.as_ref(), |path| {
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
        // Writers differ in the word after "#?", so the strict decoder would refuse good files.
        match reader.fill_buf()? {
            [] => return Err(Cause::Empty),
            start @ [b'#', b'?', ..] => {
                if start
                    .split(|&byte| byte == b'\n')
                    .next()
                    .is_some_and(|line| line.ends_with(b"\r"))
                {
                    return Err(Cause::SavedAsText);
                }
            }
            other => return Err(Cause::NotRadiance(other[..other.len().min(4)].to_vec())),
        }
        let decoder = HdrDecoder::new_nonstrict(reader)?;
        let header = decoder.metadata();
        let (width, height) = (header.width, header.height);
        HdrImage::check_panorama_size(width, height)?;
        check_two_to_one(width, height)?;

        // Zeroed memory is not touched until it is decoded into, so a false header costs nothing.
        let mut pixels: Vec<[f32; 3]> =
            bytemuck::allocation::try_zeroed_vec(width as usize * height as usize)
                .map_err(|()| RunError::OutOfMemory { bytes: decoder.total_bytes() as usize })?;
        decoder.read_image(bytemuck::cast_slice_mut(&mut pixels))?;
        let applied = applied_gain(&header);
        if applied != glam::Vec3::ONE {
            pixels
                .iter_mut()
                .for_each(|pixel| *pixel = (glam::Vec3::from(*pixel) / applied).to_array());
        }
        Ok(HdrImage::panorama(width, height, pixels)?)
    })
}

/// What the header says that the pixels were multiplied by. Some writers put 0 to mean nothing.
fn applied_gain(header: &HdrMetadata) -> glam::Vec3 {
    let usable = |factor: f32| if factor.is_normal() && factor > 0.0 { factor } else { 1.0 };
    header.color_correction.map_or(glam::Vec3::ONE, glam::Vec3::from).map(usable)
        * header.exposure.map_or(1.0, usable)
}
