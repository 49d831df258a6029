//! Decoding sRGB. The numbers are those of IEC 61966-2-1.

use std::sync::LazyLock;

pub(crate) fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// An eight-bit sRGB channel, made linear.
pub fn from_srgb(code: u8) -> f32 {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|code| srgb_to_linear(code as f32 / 255.0)));
    LINEAR[usize::from(code)]
}
