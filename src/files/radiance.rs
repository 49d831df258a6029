//! Radiance `.hdr`, through the `image` crate.

use std::io::BufRead;

use glam::Vec3;
use image::codecs::hdr::{HdrDecoder, HdrMetadata};
use image::{ImageDecoder, Rgb32FImage};

use super::Cause;
use crate::RunError;

/// The header's `EXPOSURE` and `COLORCORR` are divided out, so the pixels are radiance.
pub(super) fn decode(
    mut reader: impl BufRead,
    check: impl Fn(u32, u32) -> Result<(), Cause>,
) -> Result<Rgb32FImage, Cause> {
    if reader
        .fill_buf()?
        .split(|&byte| byte == b'\n')
        .next()
        .is_some_and(|line| line.ends_with(b"\r"))
    {
        return Err(Cause::SavedAsText);
    }
    let decoder = HdrDecoder::new_nonstrict(reader)?;
    let header = decoder.metadata();
    check(header.width, header.height)?;

    // Zeroed memory is not touched until it is decoded into, so a false header costs nothing.
    let bytes = decoder.total_bytes() as usize;
    let mut values: Vec<f32> = bytemuck::allocation::try_zeroed_vec(bytes / size_of::<f32>())
        .map_err(|()| RunError::OutOfMemory { bytes })?;
    decoder.read_image(bytemuck::cast_slice_mut(&mut values))?;
    let applied = applied_gain(&header);
    if applied != Vec3::ONE {
        bytemuck::cast_slice_mut::<_, Vec3>(&mut values)
            .iter_mut()
            .for_each(|pixel| *pixel /= applied);
    }
    Rgb32FImage::from_raw(header.width, header.height, values).ok_or(Cause::Truncated)
}

/// What the header says that the pixels were multiplied by. Some writers put 0 to mean nothing.
fn applied_gain(header: &HdrMetadata) -> Vec3 {
    let usable = |factor: f32| if factor.is_normal() && factor > 0.0 { factor } else { 1.0 };
    header.color_correction.map_or(Vec3::ONE, Vec3::from).map(usable)
        * header.exposure.map_or(1.0, usable)
}
