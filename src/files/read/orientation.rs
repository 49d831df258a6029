//! Turning a picture upright, as its EXIF orientation says.

use bytemuck::Pod;
use image::metadata::Orientation::{self, *};
use rayon::prelude::*;

use crate::RunError;
use crate::files::raster::Size;
use crate::schedule::pages::Pages;

/// The orientation that an EXIF block gives.
pub(super) fn exif_orientation(exif: Option<&[u8]>) -> Orientation {
    // WebP writers differ in whether they keep JPEG's prefix.
    let exif = exif.map(|exif| exif.strip_prefix(b"Exif\0\0").unwrap_or(exif));
    exif.and_then(Orientation::from_exif_chunk).unwrap_or(NoTransforms)
}

fn exchanges_axes(orientation: Orientation) -> bool {
    matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH)
}

pub(super) fn upright_size(stored: Size, orientation: Orientation) -> Size {
    if exchanges_axes(orientation) {
        Size { width: stored.height, height: stored.width }
    } else {
        stored
    }
}

/// Turns one or more pictures of `stored_size`, whose pixels have `per_pixel` items each.
pub(super) fn upright<T: Pod + Send + Sync>(
    stored: &[T],
    stored_size: Size,
    per_pixel: usize,
    orientation: Orientation,
) -> Result<Pages<T>, RunError> {
    let width = stored_size.width as usize;
    let height = stored_size.height as usize;
    let turned = exchanges_axes(orientation);
    let reverses_columns =
        matches!(orientation, FlipHorizontal | Rotate180 | Rotate270FlipH | Rotate270);
    let reverses_rows = matches!(orientation, Rotate180 | FlipVertical | Rotate90 | Rotate270FlipH);
    let shown_width = if turned { height } else { width };
    let shown_height = if turned { width } else { height };

    let mut shown = Pages::zeroed(stored.len())?;
    shown.par_chunks_mut(shown_width * per_pixel).enumerate().for_each(|(line, pixels)| {
        let plane = &stored[line / shown_height * width * height * per_pixel..];
        let y = line % shown_height;
        for (x, pixel) in pixels.chunks_exact_mut(per_pixel).enumerate() {
            let column = if turned { y } else { x };
            let row = if turned { x } else { y };
            let column = if reverses_columns { width - 1 - column } else { column };
            let row = if reverses_rows { height - 1 - row } else { row };
            pixel.copy_from_slice(&plane[(row * width + column) * per_pixel..][..per_pixel]);
        }
    });
    Ok(shown)
}
