//! Encoding sRGB. The numbers are those of IEC 61966-2-1.

use glam::Vec3;
use image::Rgb;

/// A linear colour from 0 to 1, encoded as sRGB.
pub(super) fn to_srgb(linear: Vec3) -> Rgb<u8> {
    let encode =
        |c: f32| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    Rgb(linear.to_array().map(|c| (encode(c) * 255.0).round() as u8))
}
