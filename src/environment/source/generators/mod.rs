//! Built-in panoramas. Each is the same on every call. Their numbers are artistic choices.

mod canvas;
mod sky;
mod stars;

pub use sky::sky;
pub use stars::stars;

use super::image::HdrImage;

/// As sharp as a cube of the default size.
const BUILT_IN_WIDTH: u32 = 2048;

/// The names that [`built_in_source`] knows.
pub const BUILT_IN_SOURCES: [&str; 2] = ["sky", "stars"];

/// [`sky`] or [`stars`] by that name, 2048 pixels wide.
pub fn built_in_source(name: &str) -> Option<HdrImage> {
    let (_, generate) =
        BUILT_IN_SOURCES.into_iter().zip([sky, stars]).find(|(known, _)| *known == name)?;
    generate(BUILT_IN_WIDTH).ok()
}
