//! Reading colour maps and WGSL for terrain builders.

use std::path::Path;

use super::{Input, Picture, check_two_to_one};
use crate::files::error::naming;
use crate::files::raster::Size;
use crate::files::{Cause, FileError};
use crate::terrain::{ColorMap, HeightMap, TerrainError, WgslBuilder};

pub(super) fn check_map_size(Size { width, height }: Size) -> Result<(), Cause> {
    HeightMap::check_size(width, height)?;
    check_two_to_one(width, height)
}

/// Reads an equirectangular colour map, in the colour space that its file declares.
pub fn read_color_map(path: impl AsRef<Path>) -> Result<ColorMap, FileError> {
    naming(path.as_ref(), |path| {
        let picture = Picture::open(path)?;
        check_map_size(picture.size())?;
        let Size { width, height } = picture.size();
        let (colors, _) = picture.into_colors()?;
        Ok(ColorMap::from_floats(width, height, colors.iter().copied())?)
    })
}

/// Reads and checks a WGSL builder, in UTF-8 or, with a byte order mark, UTF-16.
pub fn read_wgsl(path: impl AsRef<Path>) -> Result<WgslBuilder, FileError> {
    naming(path.as_ref(), |path| {
        let bytes = Input::open(path)?.into_bytes()?;
        // A byte order mark overrides the encoding that is named here.
        let (code, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(WgslBuilder::new(&code).map_err(TerrainError::from)?)
    })
}
