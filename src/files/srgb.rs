//! The sRGB transfer function. Its numbers are those of IEC 61966-2-1.

use std::sync::LazyLock;

use glam::Vec3;
use image::Rgb;

/// A linear colour from 0 to 1, encoded as sRGB.
pub(super) fn to_srgb(linear: Vec3) -> Rgb<u8> {
    let encode =
        |c: f32| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    Rgb(linear.to_array().map(|c| (encode(c) * 255.0).round() as u8))
}

pub(super) fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// An eight-bit sRGB channel, made linear.
pub fn from_srgb(code: u8) -> f32 {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|code| srgb_to_linear(code as f32 / 255.0)));
    LINEAR[usize::from(code)]
}
