//! The colours of a height map. The twin of `color` in `height_map.wgsl`.

use glam::Vec3;

use super::grid::{Location, filled_size};
use super::pyramid::Pyramid;
use super::reduce::Pixel;
use crate::schedule::lanes::*;
use crate::terrain::{Rgba8, TerrainError};

/// A channel is stored as its square root in this many bits, so three fill a word. A step is then
/// under a quarter of an eight-bit sRGB one, from black to white.
pub(super) const ROOT_BITS: u32 = 10;
const ROOT_MASK: u32 = (1 << ROOT_BITS) - 1;
/// The code of 1. It is the largest with a code for ½ too, the mean of black and white: 722 / 1021
/// is √½ to four places.
pub(super) const WHITE_ROOT: u32 = 1021;

/// Linear colours for a [`HeightMap`](super::HeightMap), laid out as it is, at any size.
#[derive(Debug, Clone)]
pub struct ColorMap(pub(super) Pyramid);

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
        let word = |[r, g, b]: [f32; 3]| Color::pack(r, 0) | Color::pack(g, 1) | Color::pack(b, 2);
        let words: Vec<_> = colors.into_iter().map(word).collect();
        Pyramid::new::<Color>(filled_size(width, height, words.len())?, words).map(Self)
    }

    /// Bilinear, in linear light.
    #[inline(always)]
    pub(super) fn color<S: Simd>(&self, direction: Vectors<S>, texel_angle: f32) -> Vectors<S> {
        let level = self.0.level_for(texel_angle);
        let Location { column, row, across, down } = level.locate(direction);
        let mut color = Vectors::splat(direction.x.simd, Vec3::ZERO);
        for (j, row_weight) in [(0, 1.0 - down), (1, down)] {
            for (i, weight) in [(0, 1.0 - across), (1, across)] {
                let words = level.pixel(column + i, row + j);
                let pixel = Vectors::new(unpack(words, 0), unpack(words, 1), unpack(words, 2));
                color = pixel.mul_add(weight * row_weight, color);
            }
        }
        color
    }
}

#[inline(always)]
fn unpack<S: Simd>(words: Ints<S>, channel: u32) -> Floats<S> {
    let code: Floats<S> = (words >> (ROOT_BITS * channel) & ROOT_MASK as i32).to_float();
    code * code * (1.0 / WHITE_ROOT.pow(2) as f32)
}

struct Color;

impl Pixel for Color {
    const CHANNELS: u32 = 3;
    const REACH: f32 = 1.0;

    /// A tent. Negative lobes would draw a black line in a dark sea along each bright coast.
    fn kernel(distance: f32) -> f32 {
        1.0 - distance
    }

    #[inline(always)]
    fn unpack(word: u32, channel: u32) -> f32 {
        let code = word >> (ROOT_BITS * channel) & ROOT_MASK;
        (code * code) as f32 * (1.0 / WHITE_ROOT.pow(2) as f32)
    }

    /// The cast takes NaN, and so the root of a negative number, to 0.
    #[inline(always)]
    fn pack(value: f32, channel: u32) -> u32 {
        let code = (value.sqrt() * WHITE_ROOT as f32 + 0.5) as u32;
        code.min(WHITE_ROOT) << (ROOT_BITS * channel)
    }
}
