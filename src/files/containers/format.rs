//! Texel formats.

use std::borrow::Cow;
use std::fmt;

use block_compression::{BC6HSettings, CompressionVariant, encode};
use glam::{Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use super::uastc;
use crate::RunError;
use crate::environment::{Cube, CubeView, Texel};
use crate::schedule::lanes::vectorised;
use crate::schedule::pages::Pages;

const BC6H: CompressionVariant = CompressionVariant::BC6H(BC6HSettings::fast());
/// The edge of a block of BC6H or UASTC.
const BLOCK: usize = 4;
/// UASTC's encoder is set up for each strip, so a strip has at least this many texels.
const UASTC_STRIP: usize = 4096;
/// Babylon.js stores RGBD's colours under this power.
const RGBD_GAMMA: f32 = 2.2;

/// How a texel is stored. In a file, light beyond a format's range is spread to the texels round it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum TexelFormat {
    /// 16 bytes, exact
    Rgba32f,
    /// 8 bytes, up to 65,504
    Rgba16f,
    /// 4 bytes with a shared exponent, up to 65,408
    Rgb9e5,
    /// 1 byte, lossy and unsigned, up to 65,504
    Bc6h,
    /// 1 byte, lossy, up to 65,216; a page turns it into what its GPU reads
    #[cfg_attr(feature = "cli", value(alias = "uastc-hdr"))]
    Uastc,
    /// 4 bytes in a PNG, up to 255, for Babylon.js
    Rgbd,
}

impl fmt::Display for TexelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl TexelFormat {
    /// The largest value that it holds.
    pub fn brightest(self) -> f32 {
        match self {
            Self::Rgba32f => f32::MAX,
            Self::Rgba16f | Self::Bc6h => f16::MAX.to_f32(),
            // 511 / 512 of 2¹⁶: the largest mantissa at the largest exponent.
            Self::Rgb9e5 => 65_408.0,
            // Above this the encoder would dim the whole picture.
            Self::Uastc => 65_216.0,
            Self::Rgbd => 255.0,
        }
    }

    /// Whether this build can write it.
    pub(in crate::files) fn is_built(self) -> bool {
        self != Self::Uastc || cfg!(feature = "uastc")
    }

    /// A sky whose light is below this comes out in coarse steps, or black.
    pub(in crate::files) fn dimmest(self) -> f32 {
        match self {
            Self::Rgba32f => 0.0,
            // This is only 15 steps above black, but the format has no finer ones to ask for.
            Self::Rgbd => 0.002,
            // Their smallest step is 2⁻²⁴.
            _ => 100.0 / (1 << 24) as f32,
        }
    }

    /// The bytes of a texel, or of a block.
    pub(super) fn unit_bytes(self) -> usize {
        match self {
            Self::Rgba32f | Self::Bc6h | Self::Uastc => 16,
            Self::Rgba16f => 8,
            Self::Rgb9e5 | Self::Rgbd => 4,
        }
    }

    pub(in crate::files) fn has_blocks(self) -> bool {
        matches!(self, Self::Bc6h | Self::Uastc)
    }

    /// The bytes of one picture.
    pub(in crate::files) fn bytes_of(self, width: usize, height: usize) -> usize {
        let unit = if self.has_blocks() { BLOCK } else { 1 };
        width.div_ceil(unit) * height.div_ceil(unit) * self.unit_bytes()
    }

    /// If the cube times `gain` is beyond the format's range: a copy that is within it, and the number of
    /// texels that were beyond.
    pub(in crate::files) fn spread(self, cube: CubeView<'_>, gain: f32) -> Option<(Cube, usize)> {
        let limit = self.brightest() / gain;
        let is_beyond = |texel: &Texel| Vec4::from(*texel).truncate().max_element() > limit;
        let overflows = self != Self::Rgba32f && cube.brightest() > limit;
        overflows
            .then(|| (cube.spread_within(limit).to_cube(), cube.texels().filter(is_beyond).count()))
    }

    /// Encodes RGBA32F pictures of one size, times `gain`, on every core.
    pub(in crate::files) fn encode(
        self,
        pictures: &[u8],
        width: usize,
        height: usize,
        gain: f32,
    ) -> Result<Pages<u8>, RunError> {
        let row_bytes = width * size_of::<Texel>();
        let count = pictures.len() / (row_bytes * height);
        let mut bytes = Pages::zeroed(count * self.bytes_of(width, height))?;
        // A strip is whole rows of blocks, or a whole face if that is smaller than one.
        let rows = match self {
            Self::Uastc => (UASTC_STRIP / width).max(1).next_multiple_of(BLOCK),
            _ => height.min(BLOCK),
        };
        let strips = pictures.par_chunks(rows * row_bytes);
        let targets = bytes.par_chunks_mut(self.bytes_of(width, rows));
        strips.zip(targets).try_for_each(|(strip, target)| {
            if self != Self::Uastc {
                self.encode_rows(strip, width, gain, target);
                return Ok(());
            }
            let mut texels = Cow::Owned(bytemuck::pod_collect_to_vec(strip));
            scale_into_range(&mut texels, gain, self.brightest());
            uastc::encode(bytemuck::cast_slice(&texels), width, target).map_err(RunError::Encoder)
        })?;
        Ok(bytes)
    }

    /// Encodes rows of `width` RGBA32F texels, times `gain`, on the calling thread. Returns how many were
    /// scaled down into the format's range.
    ///
    /// # Panics
    /// Unless `target` is as long as the result, and aligned to four bytes. Also for UASTC, whose encoder
    /// can fail: an [`Export`](crate::files::Export) writes that.
    pub fn encode_rows(self, rows: &[u8], width: usize, gain: f32, mut target: &mut [u8]) -> usize {
        let mut dimmed = 0;
        for strip in rows.chunks(BLOCK * width * size_of::<Texel>()) {
            // Most strips are aligned and in range, and so are never copied.
            let aligned = bytemuck::try_cast_slice(strip).map(Cow::Borrowed);
            let mut texels = aligned.unwrap_or_else(|_| bytemuck::pod_collect_to_vec(strip).into());
            let units = if self.has_blocks() { width.div_ceil(BLOCK) } else { texels.len() };
            let (encoded, rest) = target.split_at_mut(units * self.unit_bytes());
            target = rest;
            vectorised!(_simd => {
                dimmed += scale_into_range(&mut texels, gain, self.brightest());
                self.encode_strip(&texels, width, encoded);
            });
        }
        dimmed
    }

    #[inline(always)]
    fn encode_strip(self, texels: &[Texel], size: usize, target: &mut [u8]) {
        match self {
            Self::Rgba32f => target.copy_from_slice(bytemuck::cast_slice(texels)),
            Self::Rgba16f => bytemuck::cast_slice_mut::<_, f16>(target)
                .convert_from_f32_slice(texels.as_flattened()),
            Self::Rgb9e5 => {
                for (word, &texel) in bytemuck::cast_slice_mut(target).iter_mut().zip(texels) {
                    *word = pack_rgb9e5(texel);
                }
            }
            Self::Rgbd => {
                for (bytes, &texel) in target.as_chunks_mut().0.iter_mut().zip(texels) {
                    *bytes = pack_rgbd(texel);
                }
            }
            Self::Uastc => panic!("UASTC is not encoded row by row"),
            Self::Bc6h => {
                // A face smaller than a block repeats to fill it.
                let width = size.max(BLOCK);
                let texel = |at: usize| texels[at / width % size * size + at % size];
                let halves: Vec<_> =
                    (0..BLOCK * width).flat_map(texel).map(f16::from_f32).collect();
                let width = width as u32;
                encode::compress_rgba16(BC6H, &halves, target, width, BLOCK as u32, 4 * width);
            }
        }
    }
}

/// Multiplies colours by `gain`, scales down those above `brightest`, and counts them.
#[inline(always)]
fn scale_into_range(texels: &mut Cow<'_, [Texel]>, gain: f32, brightest: f32) -> usize {
    // Floats that are not negative sort as their bits do, and comparing integers vectorises.
    let peak = texels.as_flattened().iter().fold(0, |most, value| value.to_bits().max(most));
    if gain == 1.0 && f32::from_bits(peak) <= brightest {
        return 0;
    }
    let mut dimmed = 0;
    for texel in texels.to_mut() {
        let colour = Vec4::from(*texel).truncate() * gain;
        dimmed += usize::from(colour.max_element() > brightest);
        let scale = (brightest / colour.max_element()).min(1.0);
        *texel = (colour * scale).min(Vec3::splat(brightest)).extend(1.0).to_array();
    }
    dimmed
}

/// Three mantissas from the lowest bit up, and then the exponent that they share. It works on the
/// bits of the floats, so that a loop of it runs in vector instructions.
#[inline(always)]
fn pack_rgb9e5([r, g, b, _]: Texel) -> u32 {
    const MANTISSA_BITS: u32 = 9;
    const F32_FRACTION_BITS: u32 = 23;
    // An f32 has 24 significant bits, of which this many are rounded away.
    const DROPPED_BITS: u32 = F32_FRACTION_BITS + 1 - MANTISSA_BITS;
    // The f32 exponent that a stored one of 0 stands for. Its bias is 15 against the f32's 127, and
    // its mantissas start one place lower, as they have no hidden bit.
    const SMALLEST_EXPONENT: u32 = 127 - 15 - 1;

    let largest = r.to_bits().max(g.to_bits()).max(b.to_bits());
    // Rounding may carry into the exponent, so half of the last kept bit is added first.
    let rounded = largest + (1 << (DROPPED_BITS - 1));
    let exponent = (rounded >> F32_FRACTION_BITS).max(SMALLEST_EXPONENT);
    // Adding this power of two rounds a value, and leaves its mantissa in the lowest bits of the sum.
    let shifter = f32::from_bits((exponent + DROPPED_BITS) << F32_FRACTION_BITS);
    let [r, g, b] = [r, g, b].map(|value| (value + shifter).to_bits() & ((1 << MANTISSA_BITS) - 1));
    let stored_exponent = exponent - SMALLEST_EXPONENT;
    r | g << MANTISSA_BITS | b << (2 * MANTISSA_BITS) | stored_exponent << (3 * MANTISSA_BITS)
}

/// A colour, and in alpha what it is to be divided by.
fn pack_rgbd(texel: Texel) -> [u8; 4] {
    let colour = Vec4::from(texel).truncate();
    let divisor = (255.0 / colour.max_element()).clamp(1.0, 255.0).floor();
    let codes = (colour * divisor / 255.0).powf(RGBD_GAMMA.recip()) * 255.0;
    codes.round().extend(divisor).as_u8vec4().to_array()
}

pub(super) fn unpack_rgbd(bytes: [u8; 4]) -> Texel {
    let codes = Vec4::from(bytes.map(f32::from)) / 255.0;
    (codes.truncate().powf(RGBD_GAMMA) / codes.w).extend(1.0).to_array()
}
