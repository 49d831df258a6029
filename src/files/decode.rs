//! Opens a picture of any supported format, by its content rather than its name.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use rayon::prelude::*;

use super::openexr::ExrPicture;
use super::picture::srgb_to_linear;
use super::radiance::RadiancePicture;
use super::{Cause, Layout};
use crate::environment::Pixels;

pub(super) enum Picture {
    Exr(Box<ExrPicture>),
    Radiance(Box<RadiancePicture>),
    /// PNG or JPEG.
    Integer(ImageFormat, DynamicImage),
}

impl Picture {
    /// `check` sees the size before any pixel is allocated.
    pub fn open(path: &Path, check: impl Fn(u32, u32) -> Result<(), Cause>) -> Result<Self, Cause> {
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
        let start = reader.fill_buf()?;
        let picture = match image::guess_format(start) {
            _ if start.is_empty() => return Err(Cause::Empty),
            // Writers differ in the word after this.
            _ if start.starts_with(b"#?") => Self::Radiance(RadiancePicture::open(reader)?.into()),
            Ok(ImageFormat::OpenExr) => Self::Exr(ExrPicture::open(reader)?.into()),
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => {
                let mut reader = ImageReader::with_format(reader, format);
                reader.no_limits();
                let decoder = reader.into_decoder()?;
                check(decoder.dimensions().0, decoder.dimensions().1)?;
                Self::Integer(format, DynamicImage::from_decoder(decoder)?)
            }
            _ => return Err(Cause::NotPicture(start[..start.len().min(4)].to_vec())),
        };
        check(picture.size().0, picture.size().1)?;
        Ok(picture)
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Exr(_) => "OpenEXR",
            Self::Radiance(_) => "Radiance",
            Self::Integer(ImageFormat::Png, _) => "PNG",
            Self::Integer(..) => "JPEG",
        }
    }

    pub fn size(&self) -> (u32, u32) {
        match self {
            Self::Exr(exr) => exr.size(),
            Self::Radiance(radiance) => radiance.size(),
            Self::Integer(_, image) => (image.width(), image.height()),
        }
    }

    /// The layout that its shape and its attributes imply.
    pub fn layout(&self) -> Result<Layout, Cause> {
        match self {
            Self::Exr(exr) if exr.is_cube() => Ok(Layout::OpenexrCube),
            _ => Layout::of_shape(self.size().0, self.size().1),
        }
    }

    /// Linear Rec. 709 colours, row by row.
    pub fn into_colors(self) -> Result<Pixels, Cause> {
        match self {
            Self::Exr(exr) => exr.colors(),
            Self::Radiance(radiance) => radiance.colors(),
            Self::Integer(_, image)
                if image.color().bytes_per_pixel() == image.color().channel_count() =>
            {
                linear(&image.into_rgb8(), u8::MAX)
            }
            Self::Integer(_, image) => linear(&image.into_rgb16(), u16::MAX),
        }
    }
}

fn linear<T: Copy + Sync + Into<usize>>(codes: &[T], white: T) -> Result<Pixels, Cause> {
    let white = white.into();
    let table: Vec<_> =
        (0..=white).map(|code| srgb_to_linear(code as f32 / white as f32)).collect();
    let mut pixels = Pixels::black(codes.len() / 3)?;
    let values = pixels.as_flattened_mut().par_iter_mut();
    values.zip(codes).for_each(|(value, &code)| *value = table[code.into()]);
    Ok(pixels)
}
