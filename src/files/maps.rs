//! Reading what terrain builders are made from.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::error::naming;
use super::openexr::ExrPicture;
use super::picture::{check_two_to_one, from_srgb};
use super::{Cause, FileError};
use crate::terrain::{ColorMap, HeightMap, WgslBuilder};

enum Picture {
    Exr(Box<ExrPicture>),
    Other(DynamicImage),
}

fn open(path: &Path) -> Result<Picture, Cause> {
    let check = |width, height| {
        HeightMap::check_size(width, height)?;
        check_two_to_one(width, height)
    };
    let file = File::open(path)?;
    if file.metadata()?.len() == 0 {
        return Err(Cause::Empty);
    }
    let mut reader = ImageReader::new(BufReader::new(file)).with_guessed_format()?;
    match reader.format() {
        Some(ImageFormat::OpenExr) => {
            Ok(Picture::Exr(ExrPicture::read(reader.into_inner(), check)?.into()))
        }
        Some(ImageFormat::Png | ImageFormat::Jpeg) => {
            reader.no_limits();
            let decoder = reader.into_decoder()?;
            let (width, height) = decoder.dimensions();
            check(width, height)?;
            Ok(Picture::Other(DynamicImage::from_decoder(decoder)?))
        }
        _ => Err(Cause::NotMap),
    }
}

/// Reads an equirectangular height map. An OpenEXR file holds h itself, in its `R`, `Y` or only
/// channel. A PNG or a JPEG spans 0 to 1, and is not gamma-decoded.
pub fn read_height_map(path: impl AsRef<Path>) -> Result<HeightMap, FileError> {
    naming(path.as_ref(), |path| {
        Ok(match open(path)? {
            Picture::Exr(exr) => HeightMap::new(exr.size().0, exr.size().1, exr.channel("R")?)?,
            Picture::Other(image) => {
                let grey = image.into_luma16();
                HeightMap::normalised(
                    grey.width(),
                    grey.height(),
                    grey.iter().map(|&value| f32::from(value) / 65_535.0).collect(),
                )?
            }
        })
    })
}

/// Reads an equirectangular colour map: an sRGB PNG or JPEG, or a linear OpenEXR file.
pub fn read_color_map(path: impl AsRef<Path>) -> Result<ColorMap, FileError> {
    naming(path.as_ref(), |path| {
        Ok(match open(path)? {
            Picture::Exr(exr) => {
                let (red, green, blue) = (exr.channel("R")?, exr.channel("G")?, exr.channel("B")?);
                ColorMap::from_floats(
                    exr.size().0,
                    exr.size().1,
                    red.into_iter().zip(green).zip(blue).map(|((r, g), b)| [r, g, b]),
                )?
            }
            Picture::Other(image) => {
                let rgb = image.into_rgb8();
                ColorMap::from_floats(
                    rgb.width(),
                    rgb.height(),
                    rgb.pixels().map(|pixel| pixel.0.map(from_srgb)),
                )?
            }
        })
    })
}

/// Reads and checks a WGSL builder, in UTF-8 or, with a byte order mark, UTF-16.
pub fn read_wgsl(path: impl AsRef<Path>) -> Result<WgslBuilder, FileError> {
    naming(path.as_ref(), |path| {
        Ok(WgslBuilder::new(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0)
            .map_err(crate::terrain::TerrainError::from)?)
    })
}
