//! Reading what terrain builders are made from.

use std::path::Path;

use super::decode::Picture;
use super::error::naming;
use super::picture::check_two_to_one;
use super::{Cause, FileError};
use crate::terrain::{ColorMap, HeightMap, WgslBuilder};

fn open(path: &Path) -> Result<Picture, Cause> {
    Picture::open(path, |width, height| {
        HeightMap::check_size(width, height)?;
        check_two_to_one(width, height)
    })
}

/// Reads an equirectangular height map. A float file holds h itself, in its `R`, `Y` or only channel.
/// A PNG or a JPEG spans 0 to 1, and is not gamma-decoded.
pub fn read_height_map(path: impl AsRef<Path>) -> Result<HeightMap, FileError> {
    naming(path.as_ref(), |path| {
        let picture = open(path)?;
        let (width, height) = picture.size();
        Ok(match picture {
            Picture::Exr(exr) => HeightMap::new(width, height, exr.values()?)?,
            Picture::Radiance(radiance) => HeightMap::new(
                width,
                height,
                radiance.colors()?.iter().map(|pixel| pixel[0]).collect(),
            )?,
            Picture::Integer(integer) => HeightMap::normalised(
                width,
                height,
                integer
                    .image
                    .into_luma16()
                    .iter()
                    .map(|&value| f32::from(value) / 65_535.0)
                    .collect(),
            )?,
        })
    })
}

/// Reads an equirectangular colour map: an sRGB PNG or JPEG, or a linear float file.
pub fn read_color_map(path: impl AsRef<Path>) -> Result<ColorMap, FileError> {
    naming(path.as_ref(), |path| {
        let picture = open(path)?;
        let (width, height) = picture.size();
        Ok(ColorMap::from_floats(width, height, picture.into_colors()?.iter().copied())?)
    })
}

/// Reads and checks a WGSL builder, in UTF-8 or, with a byte order mark, UTF-16.
pub fn read_wgsl(path: impl AsRef<Path>) -> Result<WgslBuilder, FileError> {
    naming(path.as_ref(), |path| {
        Ok(WgslBuilder::new(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0)
            .map_err(crate::terrain::TerrainError::from)?)
    })
}
