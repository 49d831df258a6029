//! `.r16` and `.raw`: little-endian 16-bit values, and nothing else.

use std::io::Read;

use super::ElevationError;
use crate::files::Cause;
use crate::files::raster::{Raster, Sample, Size};
use crate::files::read::Input;
use crate::terrain::HeightMap;

/// A mean step between neighbouring pixels above this, a sixteenth of the range, is not real ground.
/// In the wrong byte order it is 256 times the true step, up to a third of the range.
const NOISY_STEP: u64 = 1 << 12;
/// How many times smoother the other byte order must be. A map of pure noise is as rough in both.
const CLEARLY_SMOOTHER: u64 = 4;

pub(super) fn read(mut input: Input) -> Result<Raster, Cause> {
    if input.len == 0 {
        return Err(Cause::Empty);
    }
    let size = size_of_len(input.len).ok_or(ElevationError::HeaderlessLength(input.len))?;
    HeightMap::check_size(size.width, size.height)?;
    let mut raster = Raster::zeroed(size, Sample::U16, 1)?;
    input.reader.read_exact(&mut raster.bytes)?;
    let values: &mut [u16] = bytemuck::cast_slice_mut(&mut raster.bytes);
    values.iter_mut().for_each(|value| *value = u16::from_le(*value));
    if is_big_endian(values) {
        return Err(ElevationError::BigEndian.into());
    }
    Ok(raster)
}

/// The width and the height of a file of this length: 2:1, or a column off it as in 4097 x 2049. At
/// two bytes a pixel, the length is about 4 height².
fn size_of_len(bytes: u64) -> Option<Size> {
    let height = ((bytes as f64 / 4.0).sqrt().round() as u64).max(1);
    let width = bytes / 2 / height;
    let fits = 2 * width * height == bytes && width.abs_diff(2 * height) <= 1;
    fits.then_some(Size { width: width.try_into().ok()?, height: height.try_into().ok()? })
}

fn is_big_endian(values: &[u16]) -> bool {
    let mean_step = |order: fn(u16) -> u16| {
        let steps = values.windows(2).map(|pair| order(pair[0]).abs_diff(order(pair[1])));
        steps.map(u64::from).sum::<u64>() / values.len() as u64
    };
    // An eight-bit map kept in the high bytes would look smoother swapped, although it is right.
    let uses_both_bytes = || values.iter().any(|value| value & 0xff != 0);
    let step = mean_step(|value| value);
    step > NOISY_STEP && uses_both_bytes() && mean_step(u16::swap_bytes) * CLEARLY_SMOOTHER < step
}
