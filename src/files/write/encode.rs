//! Flat pictures as the bytes of files, each with Ovenbird's mark.

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use image::codecs::jpeg::JpegEncoder;
use image::error::{EncodingError, ImageFormatHint};
use image::{ImageError, ImageFormat, RgbImage};

use crate::files::Cause;
use crate::files::write::mark::{WRITER, jpeg_comment};

/// The bytes of a PNG file.
pub fn encode_png(picture: &RgbImage) -> Result<Vec<u8>, ImageError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.add_text_chunk("Software".into(), WRITER.into()).and_then(|()| {
        let mut writer = encoder.write_header()?;
        writer.write_image_data(picture)?;
        writer.finish()
    });
    let format = ImageFormatHint::Exact(ImageFormat::Png);
    written.map_err(|error| ImageError::Encoding(EncodingError::new(format, error)))?;
    Ok(bytes)
}

/// The bytes of a JPEG file.
pub(in crate::files) fn encode_jpeg(picture: &RgbImage) -> Result<Vec<u8>, ImageError> {
    /// A smooth sky shows bands below this.
    const QUALITY: u8 = 90;
    /// The signature and the JFIF header, which must come before a comment.
    const HEADER_BYTES: usize = 20;
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, QUALITY).encode_image(picture)?;
    bytes.splice(HEADER_BYTES..HEADER_BYTES, jpeg_comment());
    Ok(bytes)
}

/// An OpenEXR file with one 32-bit channel, `Y`.
pub(in crate::files) fn encode_grey(edge: u32, values: &[f32]) -> Result<Vec<u8>, Cause> {
    let channel = AnyChannel::new("Y", FlatSamples::F32(values.to_vec()));
    let channels = AnyChannels::sort([channel].into_iter().collect());
    let size = (edge as usize, edge as usize);
    let mut image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels);
    image.layer_data.attributes.software_name = Some(WRITER.into());
    let mut bytes = Cursor::new(Vec::new());
    image.write().non_parallel().to_unbuffered(&mut bytes)?;
    Ok(bytes.into_inner())
}
