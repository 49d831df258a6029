//! Near a pole a panorama's pixels are slivers, which mip 0's taps may all miss. A bright one is
//! first made as wide as it is high.

use glam::Vec3A;

use super::HdrImage;

/// Taps find a light that is this wide, in heights of a pixel.
const WIDE_ENOUGH: f32 = 0.45;
/// A sliver matters from this share of the source's energy on.
const SHARE: f32 = 5e-4;
/// However thin it is, the taps that hit it may count it as this much of a whole pixel.
const FINE_TAP: f32 = 0.05;

/// A copy with each such light spread along its row, if there is one.
pub(super) fn widened(image: &HdrImage, clamp: f32) -> Option<HdrImage> {
    let (width, threshold) = (image.width() as usize, image.energy() * SHARE);
    let mut replacements = Vec::new();
    for (y, summary) in image.rows().iter().enumerate() {
        let narrowing = image.shape.narrowing(y as u32);
        let threshold = threshold / narrowing.max(FINE_TAP);
        if narrowing >= WIDE_ENOUGH || summary.brightest.element_sum() <= threshold {
            continue;
        }
        let row: Vec<_> = image.clamped_row(y, clamp).iter().copied().map(Vec3A::from).collect();
        let reach = |heights: f32| ((heights / narrowing).ceil() as usize).min(width / 2);
        let (beside, radius) = (reach(WIDE_ENOUGH), reach(1.0));
        let mut spread = None;
        for x in 0..width {
            let around = row[(x + beside) % width].max(row[(x + width - beside) % width]);
            let excess = (row[x] - around).max(Vec3A::ZERO);
            if excess.element_sum() > threshold {
                let spread = spread.get_or_insert_with(|| row.clone());
                spread[x] -= excess;
                for step in 1..2 * radius {
                    let tent = step.min(2 * radius - step) as f32 / (radius * radius) as f32;
                    spread[(x + width + step - radius) % width] += excess * tent;
                }
            }
        }
        replacements.extend((y * width..).zip(spread.into_iter().flatten().map(<[f32; 3]>::from)));
    }
    (!replacements.is_empty()).then(|| {
        let mut image = image.clone();
        image.replace_pixels(&replacements);
        image
    })
}
