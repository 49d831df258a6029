//! Opens a picture of any supported format, by its content rather than its name.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::openexr::ExrPicture;
use super::picture::srgb_to_linear;
use super::{Cause, radiance};

pub(super) enum Picture {
    Exr(Box<ExrPicture>),
    Radiance(image::Rgb32FImage),
    /// PNG or JPEG.
    Integer(DynamicImage),
}

impl Picture {
    /// `check` sees the size before any pixel is allocated.
    pub fn open(path: &Path, check: impl Fn(u32, u32) -> Result<(), Cause>) -> Result<Self, Cause> {
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
        let start = reader.fill_buf()?;
        match image::guess_format(start) {
            _ if start.is_empty() => Err(Cause::Empty),
            // Writers differ in the word after this.
            _ if start.starts_with(b"#?") => Ok(Self::Radiance(radiance::decode(reader, check)?)),
            Ok(ImageFormat::OpenExr) => Ok(Self::Exr(ExrPicture::read(reader, check)?.into())),
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => {
                let mut reader = ImageReader::with_format(reader, format);
                reader.no_limits();
                let decoder = reader.into_decoder()?;
                check(decoder.dimensions().0, decoder.dimensions().1)?;
                Ok(Self::Integer(DynamicImage::from_decoder(decoder)?))
            }
            _ => Err(Cause::NotPicture(start[..start.len().min(4)].to_vec())),
        }
    }

    pub fn size(&self) -> (u32, u32) {
        match self {
            Self::Exr(exr) => exr.size(),
            Self::Radiance(image) => image.dimensions(),
            Self::Integer(image) => (image.width(), image.height()),
        }
    }

    /// Linear Rec. 709 colours, row by row.
    pub fn into_colors(self) -> Result<Vec<[f32; 3]>, Cause> {
        match self {
            Self::Exr(exr) => exr.colors(),
            Self::Radiance(image) => Ok(bytemuck::cast_vec(image.into_raw())),
            Self::Integer(image) => {
                let linear: Vec<_> =
                    (0..=u16::MAX).map(|code| srgb_to_linear(f32::from(code) / 65_535.0)).collect();
                Ok(image
                    .into_rgb16()
                    .pixels()
                    .map(|pixel| pixel.0.map(|code| linear[usize::from(code)]))
                    .collect())
            }
        }
    }
}
