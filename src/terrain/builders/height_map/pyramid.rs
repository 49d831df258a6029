//! A map of the globe at every size that a chunk needs, so that no texel is coarser than the pixels
//! which it samples.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2};

use super::grid::Grid;
use super::reduce::{Pixel, reduce};
use crate::RunError;
use crate::gpu::shared_struct;
use crate::terrain::geometry::ROOT_EDGE;
use crate::terrain::{TILE_RES_RANGE, TerrainError};

/// How many pixels of its level a texel may span. Texels lie in rows √3 / 2 of a texel apart, so up
/// to 2 / √3 those rows are no farther apart than the pixels.
const MOST_PIXELS_A_TEXEL: f32 = 1.154_700_5;

/// The widest texel that any bake can have: that of a root chunk at the least `tile_res`.
const WIDEST_TEXEL: f32 = ROOT_EDGE as f32 / *TILE_RES_RANGE.start() as f32;

shared_struct! {
    /// One size of a map.
    pub(super) struct MapLevel {
        size: UVec2,
        /// The index of its first pixel.
        start: u32,
        /// The largest texel angle that it serves. A larger one takes a later level.
        widest_texel: f32,
    }
}

/// Level 0 is the map as it was given, and each level after it has pixels twice as large.
#[derive(Clone)]
pub(super) struct Pyramid {
    levels: Vec<MapLevel>,
    /// A word a pixel, level after level.
    words: Vec<u32>,
}

impl Pyramid {
    /// `words` must fill `size`. The reduction runs on rayon's current pool.
    pub fn new<P: Pixel>(size: UVec2, mut words: Vec<u32>) -> Result<Self, TerrainError> {
        let levels = plan_levels(size);
        let len = levels.iter().map(MapLevel::len).sum::<usize>();
        words
            .try_reserve_exact(len - words.len())
            .map_err(|_| RunError::OutOfMemory { bytes: len * size_of::<u32>() })?;
        words.resize(len, 0);
        for (fine, coarse) in levels.iter().zip(&levels[1..]) {
            let (finer, rest) = words.split_at_mut(coarse.start as usize);
            reduce::<P>(fine.grid(finer), coarse.size, &mut rest[..coarse.len()]);
        }
        Ok(Self { levels, words })
    }

    /// The level for texels this wide. All chunks of one depth take the same.
    #[inline(always)]
    pub fn level_for(&self, texel_angle: f32) -> Grid<'_> {
        let too_fine = self.levels.iter().take_while(|level| texel_angle > level.widest_texel);
        self.levels[too_fine.count()].grid(&self.words)
    }

    /// The size of level 0.
    pub fn size(&self) -> UVec2 {
        self.levels[0].size
    }

    pub fn levels(&self) -> &[MapLevel] {
        &self.levels
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }
}

impl std::fmt::Debug for Pyramid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} x {}", self.size().x, self.size().y)
    }
}

impl MapLevel {
    fn len(&self) -> usize {
        self.size.element_product() as usize
    }

    #[inline(always)]
    fn grid<'a>(&self, words: &'a [u32]) -> Grid<'a> {
        Grid { size: self.size, words: &words[self.start as usize..][..self.len()] }
    }
}

/// Halves `size` until a level serves the widest texel. The last level accepts any angle, which ends
/// every search for one.
fn plan_levels(mut size: UVec2) -> Vec<MapLevel> {
    let mut levels = Vec::new();
    let mut start = 0;
    loop {
        let pixel = Vec2::new(TAU, PI) / size.as_vec2();
        let widest_texel = pixel.min_element() * MOST_PIXELS_A_TEXEL;
        if widest_texel >= WIDEST_TEXEL {
            levels.push(MapLevel { size, start, widest_texel: f32::MAX });
            return levels;
        }
        levels.push(MapLevel { size, start, widest_texel });
        start += size.element_product();
        // The width is kept even, so that each pixel has another exactly opposite it across a pole.
        let halved = UVec2::new(size.x.div_ceil(4) * 2, size.y.div_ceil(2));
        // Where the pixels are far from square, only their short side grows.
        let is_short = pixel.cmplt(Vec2::splat(pixel.min_element() * std::f32::consts::SQRT_2));
        size = UVec2::select(is_short, halved, size);
    }
}
