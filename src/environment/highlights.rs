//! Finds the pixels that hold so much of a source's light that a plain resample would misjudge it.

use super::HdrImage;
use crate::lanes::*;

/// A pixel matters from this share of the source's energy on. Ordinary taps misjudge a lone pixel by
/// up to a tenth, so even a sky made of pixels just below it keeps its energy within 0.2%.
const SHARE: f32 = 2e-4;

/// One bit of the mask stands for 2² pixels of a row.
pub(super) const PIXELS_PER_BIT_LOG2: u32 = 2;

/// A bit for each run of pixels, set where a tap whose top left pixel is in the run can touch a
/// pixel that outshines a neighbour by [`SHARE`].
#[derive(PartialEq)]
pub(super) struct Highlights {
    pub words: Vec<u32>,
    /// No bit is set before the first of these pixels or after the second.
    bounds: [i32; 2],
}

impl Highlights {
    pub fn none() -> Self {
        Self { words: vec![0], bounds: [i32::MAX, 0] }
    }

    /// For pixels that are not known yet. The shader reads the last word for all beyond it.
    pub fn everywhere() -> Self {
        Self { words: vec![u32::MAX], bounds: [0, i32::MAX] }
    }

    pub fn find(image: &HdrImage) -> Self {
        let (shape, width) = (image.shape, image.width() as usize);
        let threshold = image.energy() * SHARE;
        let brightness = |index: usize| image.pixels()[index].iter().sum::<f32>();
        let stands_out = |index: usize| {
            let neighbours =
                [index.wrapping_sub(1), index + 1, index.wrapping_sub(width), index + width];
            let dim = brightness(index) - threshold;
            dim > 0.0
                && neighbours
                    .into_iter()
                    .any(|other| other < shape.len() && brightness(other) < dim)
        };

        let mut mask =
            Self { words: vec![0; (shape.len() >> PIXELS_PER_BIT_LOG2) / 32 + 1], ..Self::none() };
        for (y, _) in
            (0..).zip(image.rows()).filter(|(_, row)| row.brightest.element_sum() > threshold)
        {
            // A tap stands for a square up to a pixel high, which is many pixels wide near a pole.
            let reach = ((0.75 / shape.narrowing(y)).ceil() as usize).min(width / 2);
            let rows = y.saturating_sub(2) as usize..(y + 2).min(shape.height) as usize;
            let mut marked_until = 0;
            for x in (0..width).filter(|x| stands_out(y as usize * width + x)) {
                // A whole turn is added, so that the columns left of the seam are not negative.
                for column in (width + x - reach - 1).max(marked_until)..=width + x + reach {
                    rows.clone().for_each(|row| mask.set(row * width + column % width));
                }
                marked_until = width + x + reach + 1;
            }
        }
        mask
    }

    fn set(&mut self, pixel: usize) {
        let bit = pixel >> PIXELS_PER_BIT_LOG2;
        self.words[bit / 32] |= 1 << (bit % 32);
        let [first, next] = [bit, bit + 1].map(|bit| (bit << PIXELS_PER_BIT_LOG2) as i32);
        self.bounds = [self.bounds[0].min(first), self.bounds[1].max(next)];
    }

    #[inline(always)]
    pub fn may_contain<S: Simd>(&self, pixels: Ints<S>) -> bool {
        (pixels.simd_ge(self.bounds[0]) & pixels.simd_le(self.bounds[1])).any_true()
    }

    /// The twin of `is_highlight` in `resample.wgsl`.
    #[inline(always)]
    pub fn contains(&self, pixel: usize) -> bool {
        let bit = pixel >> PIXELS_PER_BIT_LOG2;
        self.words.get(bit / 32).is_some_and(|word| word >> (bit % 32) & 1 == 1)
    }
}
