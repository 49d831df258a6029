//! Reading what terrain builders are made from.

use std::path::Path;

use super::picture::Channels;
use super::{Picture, check_two_to_one};
use crate::files::error::naming;
use crate::files::{Cause, FileError};
use crate::terrain::{ColorMap, HeightMap, WgslBuilder};

fn open(path: &Path) -> Result<Picture, Cause> {
    let picture = Picture::open(path)?;
    let (width, height) = picture.size();
    HeightMap::check_size(width, height)?;
    check_two_to_one(width, height)?;
    Ok(picture)
}

/// Reads an equirectangular height map. A float file holds h itself, in its `R`, `Y` or only channel.
/// An integer one spans 0 to 1, and is not gamma-decoded.
pub fn read_height_map(path: impl AsRef<Path>) -> Result<HeightMap, FileError> {
    naming(path.as_ref(), |path| {
        let picture = open(path)?;
        let (width, height) = picture.size();
        let raster = picture.into_raster(Channels::First)?;
        let mut heights = Vec::with_capacity(raster.width * raster.height);
        let mut row = vec![[0.0; 3]; raster.width];
        let mut scratch = Vec::new();
        for y in 0..raster.height {
            raster.read_row(y, &mut row, &mut scratch);
            heights.extend(row.iter().map(|pixel| pixel[0] / raster.sample.white()));
        }
        let make = if raster.sample.is_float() { HeightMap::new } else { HeightMap::normalised };
        Ok(make(width, height, heights)?)
    })
}

/// Reads an equirectangular colour map, in the colour space that its file declares.
pub fn read_color_map(path: impl AsRef<Path>) -> Result<ColorMap, FileError> {
    naming(path.as_ref(), |path| {
        let picture = open(path)?;
        let (width, height) = picture.size();
        let (colors, _) = picture.into_colors()?;
        Ok(ColorMap::from_floats(width, height, colors.iter().copied())?)
    })
}

/// Reads and checks a WGSL builder, in UTF-8 or, with a byte order mark, UTF-16.
pub fn read_wgsl(path: impl AsRef<Path>) -> Result<WgslBuilder, FileError> {
    naming(path.as_ref(), |path| {
        Ok(WgslBuilder::new(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0)
            .map_err(crate::terrain::TerrainError::from)?)
    })
}
