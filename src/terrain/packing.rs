//! Packing colours and normals into bytes. The twins of these functions are in `chunk.wgsl`.

use glam::Vec3;

use crate::schedule::lanes::*;
use crate::srgb::from_srgb;

/// Four channels of eight bits.
pub type Rgba8 = [u8; 4];

/// The direction that a packed normal stands for. Its length is within 1% of 1.
#[inline]
pub fn unpack_normal([x, y, z, _]: Rgba8) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into()) * (1.0 / 127.5) - 1.0
}

/// The linear colour that a packed sRGB one stands for.
#[inline]
pub(super) fn unpack_srgb([red, green, blue, _]: Rgba8) -> Vec3 {
    Vec3::from([red, green, blue].map(from_srgb))
}

/// Four bytes, with red in the lowest and an alpha of 255. The channels must not be NaN.
#[inline(always)]
pub(super) fn pack_color<S: Simd>(color: Vectors<S>) -> Ints<S> {
    to_byte(color.x) | to_byte(color.y) << 8 | to_byte(color.z) << 16 | 255 << 24
}

#[inline(always)]
fn to_byte<S: Simd>(channel: Floats<S>) -> Ints<S> {
    channel.max(0.0).min(1.0).mul_add(255.0, 0.5).to_int()
}

/// The linear value up to which sRGB is a straight line, and that line's slope (IEC 61966-2-1).
const SRGB_TOE: f32 = 0.003_130_8;
const SRGB_TOE_SLOPE: f32 = 12.92;

/// sRGB's curve above its toe, 1.055 t^(5/3) - 0.055 in the fourth root t of the value, as powers of t.
/// It is the curve's interpolant at five Chebyshev nodes, and is good to 0.013 of an eight-bit step.
const SRGB_SERIES: [f32; 5] = [-0.065_081_31, 0.199_953_62, 1.112_089_6, -0.323_431_7, 0.076_492_5];

/// [`pack_color`] after the sRGB transfer function. The WGSL twin calls `pow`, but a CPU has no
/// vector instruction for it, so this uses a polynomial.
#[inline(always)]
pub(super) fn pack_srgb<S: Simd>(color: Vectors<S>) -> Ints<S> {
    pack_color(Vectors::new(encode_srgb(color.x), encode_srgb(color.y), encode_srgb(color.z)))
}

#[inline(always)]
fn encode_srgb<S: Simd>(linear: Floats<S>) -> Floats<S> {
    let root = linear.max(0.0).min(1.0).sqrt().sqrt();
    let mut curve = Floats::splat(root.simd, SRGB_SERIES[4]);
    for &coefficient in SRGB_SERIES[..4].iter().rev() {
        curve = curve.mul_add(root, coefficient);
    }
    linear.simd_le(SRGB_TOE).select(linear * SRGB_TOE_SLOPE, curve)
}

/// A normal that is too short or too long to normalise is replaced by `radial`.
#[inline(always)]
pub(super) fn pack_normal<S: Simd>(normal: Vectors<S>, radial: Vectors<S>) -> Ints<S> {
    let squared = normal.dot(normal);
    let usable = squared.is_normal();
    let chosen = Vectors::new(
        usable.select(normal.x, radial.x),
        usable.select(normal.y, radial.y),
        usable.select(normal.z, radial.z),
    );
    let half_scale = 0.5 / usable.select(squared, radial.dot(radial)).sqrt();
    pack_color(chosen.mul_add(half_scale, Vectors::splat(squared.simd, Vec3::splat(0.5))))
}

/// Stores as many lanes as `texels` has room for.
#[inline(always)]
pub(super) fn store<T: bytemuck::Pod>(lanes: [impl bytemuck::Pod; LANES], texels: &mut [T]) {
    let lanes: [T; LANES] = bytemuck::cast(lanes);
    match texels.first_chunk_mut() {
        Some(whole) => *whole = lanes,
        None => texels.copy_from_slice(&lanes[..texels.len()]),
    }
}
