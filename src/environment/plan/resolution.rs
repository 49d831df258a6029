//! How many pixels and taps a bake needs.

use std::f64::consts::PI;

use crate::environment::geometry::shape::{Projection, Shape};

/// Shrinking blurs by about a pixel, which at this many to a texel is well under mip 0's own blur.
const PIXELS_PER_TEXEL: f32 = 2.5;
/// The tent then dims the narrowest lobe's peak by under 0.2%.
const PIXELS_PER_ALPHA: f32 = 12.0;
/// In radians. It keeps a sun's shadow line sharp.
const LARGEST_PIXEL: f32 = 0.0018;
/// A source with fewer than this many times the pixels that it needs is left whole.
const LEAST_SAVING: f64 = 2.25;
/// More taps across a texel than this would make one shader invocation too long.
pub(super) const MOST_TAPS: u32 = 16;

/// The shape to bake a source from: its own, unless it is much finer than a cube of `size` and a lobe
/// whose α is `sharpest` can show.
pub(super) fn fitted_shape(source: Shape, size: u32, sharpest: f32) -> Shape {
    let pixel = (sharpest / PIXELS_PER_ALPHA).min(LARGEST_PIXEL);
    let edge = (2.0 / pixel).max(PIXELS_PER_TEXEL * size as f32) as u32;
    let fitted = match source.projection {
        Projection::Cube => Shape::cube(edge.next_multiple_of(size)),
        Projection::Panorama => {
            let height = (f64::from(edge) * PI / 2.0).ceil() as u32;
            Shape::panorama(source.width.min(2 * height), source.height.min(height))
        }
    };
    if fitted.len() as f64 * LEAST_SAVING <= source.len() as f64 { fitted } else { source }
}

/// The taps across a texel of a cube of `size` that give each pixel `per_pixel` of them across.
pub(super) fn taps(source: Shape, size: u32, per_pixel: f32) -> u32 {
    let [across, down] = source.pixel_angles();
    let pixels_per_texel = 2.0 / size as f32 / across.min(down);
    // Rounding must not add a tap to a cube that divides exactly.
    (per_pixel * pixels_per_texel * (1.0 - 1e-6)).ceil() as u32
}
