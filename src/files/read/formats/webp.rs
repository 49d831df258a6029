//! WebP, through `image-webp`.

use image_webp::{DecodingError, WebPDecoder};

use crate::files::Cause;
use crate::files::error::one_line;
use crate::files::raster::{Raster, Sample, Size};
use crate::files::read::color::ColorTag;
use crate::files::read::orientation::exif_orientation;
use crate::files::read::{Input, Picture};
use crate::schedule::pages::Pages;

/// "RIFF" and the length of all that follows.
const RIFF_HEADER: usize = 8;
/// The decoder's own buffers take no more than this for each pixel.
const WORKING_BYTES: usize = 8;

pub(super) fn open(mut input: Input) -> Result<Picture, Cause> {
    let header: &[u8; RIFF_HEADER] = input.start()?.first_chunk().ok_or(Cause::Truncated)?;
    let claimed = u32::from_le_bytes([header[4], header[5], header[6], header[7]]);
    if u64::from(claimed) + RIFF_HEADER as u64 > input.len {
        return Err(Cause::Truncated);
    }
    let mut decoder = WebPDecoder::new(input.reader)?;
    // No tag is longer than its file.
    decoder.set_memory_limit(input.len as usize);
    let size = Size::from(decoder.dimensions());
    let color = decoder.icc_profile()?.map_or(ColorTag::Srgb(None), ColorTag::Icc);
    let orientation = exif_orientation(decoder.exif_metadata()?.as_deref());
    let xmp = decoder.xmp_metadata()?;
    let is_lossy = decoder.is_lossy();

    let decode = move |_| {
        let channels = if decoder.has_alpha() { 4 } else { 3 };
        let mut raster = Raster::zeroed(size, Sample::U8, channels)?;
        // A few bytes can be a valid picture of any size, so only the system can refuse one. It is
        // asked here, since a refusal inside the decoder would abort.
        drop(Pages::<u8>::zeroed(raster.width * raster.height * WORKING_BYTES)?);
        decoder.set_memory_limit(usize::MAX);
        decoder.read_image(&mut raster.bytes)?;
        Ok(raster)
    };
    Ok(Picture { orientation, xmp, is_lossy, ..Picture::new("WebP", size, color, decode) })
}

impl From<DecodingError> for Cause {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            other => Self::Decoder { format: "WebP", message: one_line(other) },
        }
    }
}
