//! Texel formats.

use std::fmt;

use block_compression::{BC6HSettings, CompressionVariant, encode};
use glam::{Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use crate::RunError;
use crate::environment::{CubeView, Texel};
use crate::schedule::lanes::vectorised;
use crate::schedule::pages::Pages;

const BC6H: CompressionVariant = CompressionVariant::BC6H(BC6HSettings::fast());
/// The edge of a BC6H block.
const BLOCK: usize = 4;

/// How a texel is stored. A colour beyond a format's range is scaled down whole, so it keeps its hue.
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

impl TexelFormat {
    /// The largest value that it holds.
    pub fn brightest(self) -> f32 {
        match self {
            Self::Rgba32f => f32::MAX,
            Self::Rgba16f | Self::Bc6h => f16::MAX.to_f32(),
            Self::Rgb9e5 => 65_408.0,
        }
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

    /// The cube times `gain`, and how many of its texels were beyond the range.
    pub(in crate::files) fn encode(
        self,
        cube: CubeView<'_>,
        gain: f32,
    ) -> Result<(Pages<u8>, usize), RunError> {
        let (size, face_bytes) = (cube.size() as usize, self.face_bytes(cube.size()));
        let mut bytes = Pages::zeroed(6 * face_bytes)?;
        // A strip is a row of blocks, or a whole face if that is smaller.
        let rows = size.min(BLOCK);
        let strips = cube.bytes().par_chunks(rows * size * size_of::<Texel>());
        let targets = bytes.par_chunks_mut(face_bytes * rows / size);
        let encode = |texels: &mut Vec<Texel>, (strip, target): (&[u8], &mut [u8])| {
            texels.resize(rows * size, Texel::default());
            bytemuck::cast_slice_mut(texels).copy_from_slice(strip);
            vectorised!(_simd => {
                let beyond = fit(texels, gain, self.brightest());
                self.encode_strip(texels, size, target);
                beyond
            })
        };
        let beyond = strips.zip(targets).map_init(Vec::new, encode).sum();
        Ok((bytes, beyond))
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
fn fit(texels: &mut [Texel], gain: f32, brightest: f32) -> usize {
    let peak = texels.as_flattened().iter().fold(0, |most, value| value.to_bits().max(most));
    if gain == 1.0 && f32::from_bits(peak) <= brightest {
        return 0;
    }
    let mut beyond = 0;
    for texel in texels {
        let colour = Vec4::from(*texel).truncate() * gain;
        beyond += usize::from(colour.max_element() > brightest);
        let scale = (brightest / colour.max_element()).min(1.0);
        *texel = (colour * scale).min(Vec3::splat(brightest)).extend(1.0).to_array();
    }
    beyond
}

/// Works on bits, so that a loop of it runs in vector instructions.
#[inline(always)]
fn pack_rgb9e5([r, g, b, _]: Texel) -> u32 {
    const SMALLEST_EXPONENT: u32 = 127 - 16;
    let most = r.to_bits().max(g.to_bits()).max(b.to_bits());
    // Half of the ninth bit is added, since rounding may carry into the exponent.
    let exponent = ((most + (1 << 14)) >> 23).max(SMALLEST_EXPONENT);
    // Adding this power of two rounds a value and leaves its nine bits at the end of the sum.
    let shifter = f32::from_bits((exponent + 15) << 23);
    let [r, g, b] = [r, g, b].map(|value| (value + shifter).to_bits() & 511);
    r | g << 9 | b << 18 | (exponent - SMALLEST_EXPONENT) << 27
}
