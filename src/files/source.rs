//! Reading the source of a lighting bake.

use std::path::Path;

use super::decode::Picture;
use super::error::naming;
use super::{Cause, FileError, Layout};
use crate::environment::{HdrImage, Pixels, Shape};

/// Reads a Radiance, OpenEXR, PNG or JPEG environment as linear Rec. 709. Its [`Layout`] follows from
/// its shape, and from OpenEXR's `envmap` attribute.
pub fn read_source(path: impl AsRef<Path>) -> Result<HdrImage, FileError> {
    read(path.as_ref(), None)
}

/// [`read_source`] with the layout given.
pub fn read_source_as(path: impl AsRef<Path>, layout: Layout) -> Result<HdrImage, FileError> {
    read(path.as_ref(), Some(layout))
}

fn read(path: &Path, chosen: Option<Layout>) -> Result<HdrImage, FileError> {
    naming(path, |path| {
        let layout = |width, height| chosen.map_or_else(|| Layout::of_shape(width, height), Ok);
        let picture =
            Picture::open(path, |width, height| layout(width, height)?.check(width, height))?;
        let (width, height) = picture.size();
        let layout = chosen.map_or_else(|| picture.layout(), Ok)?;
        layout.unfold(width, height, picture.into_colors()?)
    })
}

/// Reads six square pictures of one size: +X, -X, +Y, -Y, +Z, -Z.
pub fn read_faces(paths: &[impl AsRef<Path>; 6]) -> Result<HdrImage, FileError> {
    let (mut size, mut pixels) = (None, Pixels::from(Vec::new()));
    for (face, path) in paths.iter().enumerate() {
        naming(path.as_ref(), |path| {
            let picture = Picture::open(path, |width, height| match size.unwrap_or(width) {
                edge if (width, height) == (edge, edge) => Ok(HdrImage::check_cube_size(edge)?),
                edge => Err(Cause::NotFace { width, height, edge }),
            })?;
            size = Some(picture.size().0);
            let colors = picture.into_colors()?;
            if face == 0 {
                pixels = Pixels::black(6 * colors.len())?;
            }
            pixels[face * colors.len()..][..colors.len()].copy_from_slice(&colors);
            Ok(())
        })?;
    }
    Ok(HdrImage::new(Shape::cube(size.unwrap_or_default()), pixels))
}
