//! The colours of a height map.

use super::grid::filled_size;
use super::maps::ColorPixel;
use super::pyramid::Pyramid;
use super::reduce::Pixel;
use crate::terrain::{Rgba8, TerrainError};

/// Linear colours for a [`HeightMap`](super::HeightMap), laid out as it is, at any size.
#[derive(Debug, Clone)]
pub struct ColorMap {
    pub(super) pyramid: Pyramid,
}

impl ColorMap {
    /// Linear colours, row by row from the north. Alpha is ignored. Eight linear bits are too few for
    /// dark colours, which [`from_floats`](Self::from_floats) keeps.
    pub fn new(width: u32, height: u32, colors: Vec<Rgba8>) -> Result<Self, TerrainError> {
        let floats = |[r, g, b, _]: Rgba8| [r, g, b].map(|byte| f32::from(byte) / 255.0);
        Self::from_floats(width, height, colors.into_iter().map(floats))
    }

    /// The same from linear colours that run from 0 to 1.
    pub fn from_floats(
        width: u32,
        height: u32,
        colors: impl IntoIterator<Item = [f32; 3]>,
    ) -> Result<Self, TerrainError> {
        let word = |[r, g, b]: [f32; 3]| {
            ColorPixel::pack(r, 0) | ColorPixel::pack(g, 1) | ColorPixel::pack(b, 2)
        };
        let words: Vec<_> = colors.into_iter().map(word).collect();
        let size = filled_size(width, height, words.len())?;
        Ok(Self { pyramid: Pyramid::new::<ColorPixel>(size, words)? })
    }
}
