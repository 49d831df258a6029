//! PNG and JPEG, turned as a viewer shows them.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};

use image::codecs::png::PngDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, RgbImage};
use rayon::prelude::*;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::Cause;
use super::picture::srgb_to_linear;
use crate::environment::Pixels;

/// Sees the width and the height before any pixel is allocated.
pub(super) type SizeCheck<'a> = &'a dyn Fn(u32, u32) -> Result<(), Cause>;

pub(super) struct IntegerPicture {
    pub kind: &'static str,
    pub image: DynamicImage,
    /// The power that its values were raised to, unless they are sRGB.
    gamma: Option<f32>,
}

impl IntegerPicture {
    pub fn png(mut reader: impl BufRead + Seek, check: SizeCheck<'_>) -> Result<Self, Cause> {
        // `image` does not pass the gamma on. Writers say 1 / 2.2 for sRGB.
        let gamma =
            png::Decoder::new(&mut reader).read_info().ok().and_then(|png| png.info().gamma());
        let gamma = gamma.map(|gamma| gamma.into_value());
        let gamma = gamma.filter(|gamma| *gamma > 0.0 && (gamma * 2.2 - 1.0).abs() > 0.02);
        reader.rewind()?;
        let mut decoder = PngDecoder::new(reader)?;
        let orientation = decoder.orientation()?;
        check_turned(decoder.dimensions(), orientation, check)?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(Self { kind: "PNG", image, gamma })
    }

    /// Not through `image`, which fills what a damaged file lacks with grey.
    pub fn jpeg(reader: BufReader<File>, check: SizeCheck<'_>) -> Result<Self, Cause> {
        let bits = 8 * reader.get_ref().metadata()?.len();
        let any_size =
            DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
        let mut decoder = JpegDecoder::new_with_options(reader, any_size.set_strict_mode(false));
        decoder.decode_headers()?;
        let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
        let orientation = orientation.unwrap_or(Orientation::NoTransforms);
        let (width, height) = decoder.dimensions().unwrap_or_default();
        let (width, height) = (width as u32, height as u32);
        check_turned((width, height), orientation, check)?;
        // Every block of 8 x 8 takes a bit at least.
        if bits < u64::from(width / 8) * u64::from(height / 8) {
            return Err(Cause::Truncated);
        }
        decoder.set_options(any_size.set_strict_mode(true));
        let pixels =
            RgbImage::from_raw(width, height, decoder.decode()?).ok_or(Cause::Truncated)?;
        let mut image = DynamicImage::from(pixels);
        image.apply_orientation(orientation);
        Ok(Self { kind: "JPEG", image, gamma: None })
    }

    pub fn colors(self) -> Result<Pixels, Cause> {
        let Self { image, gamma, .. } = self;
        if image.color().bytes_per_pixel() == image.color().channel_count() {
            linear(&image.into_rgb8(), u8::MAX, gamma)
        } else {
            linear(&image.into_rgb16(), u16::MAX, gamma)
        }
    }
}

impl From<DecodeErrors> for Cause {
    fn from(error: DecodeErrors) -> Self {
        if error.is_recoverable_eof() {
            return Self::Truncated;
        }
        Self::Jpeg(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

fn check_turned(
    (width, height): (u32, u32),
    orientation: Orientation,
    check: SizeCheck<'_>,
) -> Result<(), Cause> {
    // EXIF's orientations from 5 on exchange the axes.
    if orientation.to_exif() >= 5 { check(height, width) } else { check(width, height) }
}

fn linear<T: Copy + Sync + Into<usize>>(
    codes: &[T],
    white: T,
    gamma: Option<f32>,
) -> Result<Pixels, Cause> {
    let white = white.into();
    let decode =
        |encoded: f32| gamma.map_or(srgb_to_linear(encoded), |gamma| encoded.powf(1.0 / gamma));
    let table: Vec<_> = (0..=white).map(|code| decode(code as f32 / white as f32)).collect();
    let mut pixels = Pixels::black(codes.len() / 3)?;
    let values = pixels.as_flattened_mut().par_iter_mut();
    values.zip(codes).for_each(|(value, &code)| *value = table[code.into()]);
    Ok(pixels)
}
