//! Why a lighting bake was refused, or failed.

use std::ops::RangeInclusive;

use super::options::method::Method;
use crate::RunError;
use crate::gpu::GpuError;

/// Why an environment could not be baked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EnvError {
    /// A cube's edge is outside its range or not a power of two.
    #[error("the {cube} size is {size}; it must be a power of two from {} to {}", range.start(), range.end())]
    Size {
        /// `"prefilter"` or `"irradiance"`.
        cube: &'static str,
        /// The edge given.
        size: u32,
        /// The edges allowed.
        range: RangeInclusive<u32>,
    },
    /// The chain is empty or runs below 4 x 4.
    #[error("{mips} mips were given; a size of {size} takes 1 to {most}")]
    MipCount {
        /// The count given.
        mips: u32,
        /// The edge of mip 0.
        size: u32,
        /// [`max_mip_count`](super::max_mip_count) of it.
        most: u32,
    },
    /// A mip is not half the one before it.
    #[error("mip {mip} has a size of {size}; it must be {expected}")]
    MipSize {
        /// Its place in the chain.
        mip: u32,
        /// Its edge.
        size: u32,
        /// The edge that belongs there.
        expected: u32,
    },
    /// The reflection clamp is negative or not finite.
    #[error("the clamp is {0}; it must be finite and at least 0")]
    Clamp(f32),
    /// The turn about +Y is not finite.
    #[error("the rotation is {0}; it must be finite")]
    Rotation(f32),
    /// A convention's lookup is not three signs.
    #[error("the convention's lookup is {0:?}; each must be 1 or -1")]
    Lookup([f32; 3]),
    /// The exposure is too large either way, or not finite.
    #[error("the exposure is {stops} stops; the range is -{most} to {most}")]
    Exposure {
        /// The stops given.
        stops: f32,
        /// The most allowed either way.
        most: f32,
    },
    /// The sample count is 0 or too large.
    #[error("{samples} samples were given; the range is 1 to {most}")]
    Samples {
        /// The count given.
        samples: u32,
        /// The largest allowed.
        most: u32,
    },
    /// A source is empty or too large.
    #[error("the source is {width} x {height}; the range is 1 x 1 to {most_width} x {most_height}")]
    SourceSize {
        /// The width given.
        width: u32,
        /// The height given.
        height: u32,
        /// The largest width allowed.
        most_width: u32,
        /// The largest height allowed.
        most_height: u32,
    },
    /// The pixels do not fill their image.
    #[error("{got} pixels were given where the size needs {expected}")]
    PixelCount {
        /// The count given.
        got: usize,
        /// The count that the size implies.
        expected: usize,
    },
    /// A [`Rebaker`](super::Rebaker) cannot read this texture.
    #[error(
        "the source texture is {} x {} x {}, {format:?}, {usage:?}; it must be 6 square layers of up to {most} that sample as floats, with TEXTURE_BINDING and one sample",
        size.width, size.height, size.depth_or_array_layers
    )]
    SourceTexture {
        /// Its size.
        size: wgpu::Extent3d,
        /// Its format.
        format: wgpu::TextureFormat,
        /// Its usage.
        usage: wgpu::TextureUsages,
        /// The largest edge allowed.
        most: u32,
    },
    /// A texture given to a [`Rebaker`](super::Rebaker) does not fit it.
    #[error("the {role} texture is {got}; it must be {expected}")]
    RebakeTexture {
        /// `"source"`, `"specular"` or `"irradiance"`.
        role: &'static str,
        /// The property that does not fit.
        got: String,
        /// What the rebaker needs.
        expected: String,
    },
    /// The slot is not one of this [`Rebaker`](super::Rebaker)'s, or was removed.
    #[error("the slot was removed, or belongs to another rebaker")]
    RebakeSlot,
    /// A rebake cannot store this format.
    #[error("the format is {0:?}; a rebake stores Rgba16Float or Rgba32Float")]
    RebakeFormat(wgpu::TextureFormat),
    /// A rebake does not have this method.
    #[error("the method is {0:?}; a rebake has only Tree")]
    RebakeMethod(Method),
    /// A rebake is spread over no frames, or too many.
    #[error("{frames} frames were given; the range is 1 to {most}")]
    RebakeFrames {
        /// The count given.
        frames: u32,
        /// The largest allowed.
        most: u32,
    },
    /// The input was good, but the bake did not finish.
    #[error(transparent)]
    Run(#[from] RunError),
}

impl From<GpuError> for EnvError {
    fn from(error: GpuError) -> Self {
        Self::Run(error.into())
    }
}
