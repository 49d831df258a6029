//! Texel formats.

use std::borrow::Cow;
use std::fmt;

use block_compression::{BC6HSettings, CompressionVariant, encode};
use glam::{Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use crate::RunError;
use crate::environment::{Cube, CubeView, Texel};
use crate::schedule::lanes::vectorised;
use crate::schedule::pages::Pages;

const BC6H: CompressionVariant = CompressionVariant::BC6H(BC6HSettings::fast());
/// The edge of a BC6H block.
const BLOCK: usize = 4;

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
}

impl fmt::Display for TexelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub(in crate::files) struct EncodedCube {
    pub bytes: Pages<u8>,
    /// The texels that were beyond the format's range.
    pub dimmed: usize,
}

impl TexelFormat {
    /// The largest value that it holds.
    pub fn brightest(self) -> f32 {
        match self {
            Self::Rgba32f => f32::MAX,
            Self::Rgba16f | Self::Bc6h => f16::MAX.to_f32(),
            // 511 / 512 of 2¹⁶: the largest mantissa at the largest exponent.
            Self::Rgb9e5 => 65_408.0,
        }
    }

    /// A sky whose light is below this comes out with steps of over 1%, or black.
    pub(in crate::files) fn dimmest(self) -> f32 {
        // The others' smallest step is 2⁻²⁴.
        if self == Self::Rgba32f { 0.0 } else { 100.0 / (1 << 24) as f32 }
    }

    /// The bytes of a texel, or of BC6H's block.
    pub(super) fn unit_bytes(self) -> usize {
        match self {
            Self::Rgba32f | Self::Bc6h => 16,
            Self::Rgba16f => 8,
            Self::Rgb9e5 => 4,
        }
    }

    pub(super) fn face_bytes(self, size: u32) -> usize {
        let across = (size as usize).div_ceil(if self == Self::Bc6h { BLOCK } else { 1 });
        across * across * self.unit_bytes()
    }

    /// Encodes the cube times `gain`.
    pub(in crate::files) fn encode(
        self,
        cube: CubeView<'_>,
        gain: f32,
    ) -> Result<EncodedCube, RunError> {
        let limit = self.brightest() / gain;
        let is_beyond = |texel: &Texel| Vec4::from(*texel).truncate().max_element() > limit;
        let overflows = self != Self::Rgba32f && cube.brightest() > limit;
        let dimmed = if overflows { cube.texels().filter(is_beyond).count() } else { 0 };
        let spread = overflows.then(|| cube.spread_within(limit));
        let cube = spread.as_ref().map_or(cube, Cube::view);

        let size = cube.size() as usize;
        let face_bytes = self.face_bytes(cube.size());
        let mut bytes = Pages::zeroed(6 * face_bytes)?;
        // A strip is a row of blocks, or a whole face if that is smaller.
        let rows = size.min(BLOCK);
        let strips = cube.bytes().par_chunks(rows * size * size_of::<Texel>());
        let targets = bytes.par_chunks_mut(face_bytes * rows / size);
        strips.zip(targets).for_each(|(strip, target)| {
            self.encode_rows(strip, size, gain, target);
        });
        Ok(EncodedCube { bytes, dimmed })
    }

    /// Encodes rows of `width` RGBA32F texels, times `gain`, on the calling thread. Returns how many were
    /// scaled down into the format's range.
    ///
    /// # Panics
    /// Unless `target` is as long as the result, and aligned to four bytes.
    pub fn encode_rows(self, rows: &[u8], width: usize, gain: f32, mut target: &mut [u8]) -> usize {
        let mut dimmed = 0;
        for strip in rows.chunks(BLOCK * width * size_of::<Texel>()) {
            // Most strips are aligned and in range, and so are never copied.
            let aligned = bytemuck::try_cast_slice(strip).map(Cow::Borrowed);
            let mut texels = aligned.unwrap_or_else(|_| bytemuck::pod_collect_to_vec(strip).into());
            let units = if self == Self::Bc6h { width.div_ceil(BLOCK) } else { texels.len() };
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
