//! What both forms of the builder read: a pyramid of heights and one of colours, at a word a pixel.

use std::f32::consts::TAU;

use super::pyramid::Pyramid;
use super::reduce::Pixel;

/// A colour channel is stored as its square root in this many bits, so three fill a word. A step is
/// then under a quarter of an eight-bit sRGB one, from black to white.
pub(super) const ROOT_BITS: u32 = 10;
pub(super) const ROOT_MASK: u32 = (1 << ROOT_BITS) - 1;
/// The code for a channel of 1. It is 1021 and not 1023 so that ½, the mean of black and white, has
/// a code too: 722 / 1021 is √½ to four places.
pub(super) const WHITE_ROOT: u32 = 1021;
/// Turns the square of a code into a linear channel.
pub(super) const PER_SQUARED_CODE: f32 = 1.0 / WHITE_ROOT.pow(2) as f32;

pub(super) struct Maps<'a> {
    pub heights: &'a Pyramid,
    pub colors: &'a Pyramid,
}

impl Maps<'_> {
    /// The shortest step for the gradient's differences: a quarter of a pixel, in radians. Over a
    /// shorter one, the rounding of a position on the map would show in the normals.
    pub fn least_step(&self) -> f32 {
        TAU / self.heights.size().x as f32 / 4.0
    }
}

/// A height, stored as the bits of its f32.
pub(super) struct HeightPixel;

impl Pixel for HeightPixel {
    const CHANNELS: u32 = 1;
    const REACH: f32 = 2.0;

    /// Catmull-Rom. Its second moment is 0, so it neither lowers a smooth hill nor fills a smooth
    /// valley, and chunks of two depths meet.
    fn kernel(distance: f32) -> f32 {
        if distance < 1.0 {
            1.0 + distance * distance * (1.5 * distance - 2.5)
        } else {
            -0.5 * (distance - 1.0) * (2.0 - distance).powi(2)
        }
    }

    #[inline(always)]
    fn unpack(word: u32, _channel: u32) -> f32 {
        f32::from_bits(word)
    }

    #[inline(always)]
    fn pack(value: f32, _channel: u32) -> u32 {
        value.to_bits()
    }
}

/// Red, green and blue from the lowest bit up, each in [`ROOT_BITS`].
pub(super) struct ColorPixel;

impl Pixel for ColorPixel {
    const CHANNELS: u32 = 3;
    const REACH: f32 = 1.0;

    /// A tent. Negative lobes would draw a black line in a dark sea along each bright coast.
    fn kernel(distance: f32) -> f32 {
        1.0 - distance
    }

    #[inline(always)]
    fn unpack(word: u32, channel: u32) -> f32 {
        let code = word >> (ROOT_BITS * channel) & ROOT_MASK;
        (code * code) as f32 * PER_SQUARED_CODE
    }

    /// The root of a negative number is NaN, which the cast turns into 0.
    #[inline(always)]
    fn pack(value: f32, channel: u32) -> u32 {
        let code = (value.sqrt() * WHITE_ROOT as f32 + 0.5) as u32;
        code.min(WHITE_ROOT) << (ROOT_BITS * channel)
    }
}
