//! The sky as an ordinary picture, for a page's background or a thumbnail.

use image::RgbImage;
use rayon::prelude::*;

use crate::RowScheduler;
use crate::environment::{HdrImage, Projection, Settings, bake_roughness, panorama_direction};
use crate::files::export::ExportError;
use crate::files::srgb::to_srgb;

/// Enough for a background that fills a screen only in part, and small enough for a page.
const DEFAULT_WIDTH: u32 = 2048;
/// A blur below this is narrower than a texel of the largest cube that is convolved here, so it is raised to it.
const LEAST_BLUR: f32 = 0.07;
const LARGEST_BLURRED: u32 = 256;

/// A tone-mapped panorama, twice as wide as it is high.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Backdrop {
    /// From 0, which is sharp, to 1. It is the roughness of a mirror that would show the sky so.
    pub blur: f32,
    /// From 16 to 8192. `None` is the source's own, up to 2048.
    pub width: Option<u32>,
}

impl Backdrop {
    /// Refuses a blur or a width out of range.
    pub fn check(&self) -> Result<(), ExportError> {
        let Self { blur, width } = *self;
        if !(0.0..=1.0).contains(&blur) {
            return Err(ExportError::Blur(blur));
        }
        width
            .filter(|width| !(16..=8192).contains(width))
            .map_or(Ok(()), |width| Err(ExportError::BackdropWidth(width)))
    }

    /// Draws `source`, turned about +Y as [`Settings::rotation_degrees`] turns it.
    pub fn draw(
        &self,
        source: &HdrImage,
        rotation_degrees: f32,
        scheduler: &dyn RowScheduler,
    ) -> Result<RgbImage, ExportError> {
        self.check()?;
        let around = if source.projection() == Projection::Cube {
            4 * source.width()
        } else {
            source.width()
        };
        let width = self.width.unwrap_or(around.clamp(16, DEFAULT_WIDTH));
        let height = width / 2;
        // Twice as many texels as pixels keep the picture sharp through a second resampling.
        let sharp_size = (width / 2).next_power_of_two().clamp(16, 2048);
        let (size, roughness) = match self.blur {
            0.0 => (sharp_size, 0.0),
            blur => (sharp_size.min(LARGEST_BLURRED), blur.max(LEAST_BLUR)),
        };
        let settings = Settings { size, rotation_degrees, ..Settings::default() };
        let cube = bake_roughness(source, &settings, roughness, scheduler)?;

        let mut picture = RgbImage::new(width, height);
        picture.par_chunks_mut(3 * width as usize).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.chunks_mut(3).enumerate() {
                let direction = panorama_direction(
                    (x as f32 + 0.5) / width as f32,
                    (y as f32 + 0.5) / height as f32,
                );
                pixel.copy_from_slice(&to_srgb(1.0 - (-cube.view().sample(direction)).exp()).0);
            }
        });
        Ok(picture)
    }
}
