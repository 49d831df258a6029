//! From a picture, or six, to the source of a lighting bake.

use std::path::Path;

use super::cross::check_unused_cells;
use super::gpano::Placement;
use super::{Input, Layout, NamedFaces, Picture, face_names, folder, seams};
use crate::environment::{HdrImage, Pixels, Shape};
use crate::files::error::naming;
use crate::files::raster::Size;
use crate::files::{Cause, FileError};

/// An environment that was read, and how its file held it.
#[derive(Debug)]
#[non_exhaustive]
pub struct SourceFile {
    /// In linear Rec. 709.
    pub image: HdrImage,
    /// How the pixels lay.
    pub layout: Layout,
    /// The colour space that they were converted from, such as `PQ Rec. 2020`.
    pub color_space: String,
}

/// Reads an environment as linear Rec. 709: a picture, a cube map, or a folder of six faces. Its
/// [`Layout`] follows from its tags and its shape.
pub fn read_source(path: impl AsRef<Path>) -> Result<HdrImage, FileError> {
    Ok(SourceFile::open(path, None)?.image)
}

/// [`read_source`] with the layout given.
pub fn read_source_as(path: impl AsRef<Path>, layout: Layout) -> Result<HdrImage, FileError> {
    Ok(SourceFile::open(path, Some(layout))?.image)
}

/// Reads six square pictures of one size: +X, -X, +Y, -Y, +Z, -Z.
pub fn read_faces(paths: &[impl AsRef<Path>; 6]) -> Result<HdrImage, FileError> {
    Ok(SourceFile::of_faces(paths)?.image)
}

impl SourceFile {
    /// Reads a picture, a cube map, or a folder of six faces. A `layout` takes the place of a
    /// picture's shape and of its GPano tags.
    pub fn open(path: impl AsRef<Path>, layout: Option<Layout>) -> Result<Self, FileError> {
        let path = path.as_ref();
        if !path.is_dir() {
            return naming(path, |path| Self::of_picture(Picture::open(path)?, layout));
        }
        let mut sets = face_names::take_sets(path, &mut folder::pictures_in(path)?.pictures);
        match sets.pop() {
            Some(faces) if sets.is_empty() => Self::of_named_faces(&faces?),
            _ => Err(FileError { path: path.to_owned(), cause: Cause::NotOneCube }),
        }
    }

    /// The same for a picture or a cube map in memory, such as one from an archive.
    pub fn from_bytes(bytes: Vec<u8>, layout: Option<Layout>) -> Result<Self, Cause> {
        Self::of_picture(Picture::read(Input::of_bytes(bytes))?, layout)
    }

    fn of_picture(picture: Picture, chosen: Option<Layout>) -> Result<Self, Cause> {
        let Size { width, height } = picture.size();
        let Arrangement { layout, placement } = picture.arrangement(chosen)?;
        let (pixels, color_space) = picture.into_colors()?;
        check_unused_cells(layout, &pixels, width, chosen.is_none())?;
        let image = match placement {
            Some(placement) => placement.place(pixels, width as usize)?,
            None => layout.unfold(width, height, pixels)?,
        };
        Ok(Self { image, layout, color_space })
    }

    pub(super) fn of_faces(paths: &[impl AsRef<Path>; 6]) -> Result<Self, FileError> {
        Self::stack(paths, |_, _| {})
    }

    pub(super) fn of_named_faces(faces: &NamedFaces) -> Result<Self, FileError> {
        Self::stack(&faces.files, if faces.by_words { seams::arrange } else { |_, _| {} })
    }

    /// Reads the faces one below another, and lets `arrange` move them.
    fn stack(
        paths: &[impl AsRef<Path>; 6],
        arrange: fn(&mut [[f32; 3]], usize),
    ) -> Result<Self, FileError> {
        // The first face sets the size and names the colour space.
        let mut edge = 0;
        let mut color_space = String::new();
        let mut pixels = Pixels::from(Vec::new());
        for (face, path) in paths.iter().enumerate() {
            naming(path.as_ref(), |path| {
                let picture = Picture::open(path)?;
                let Size { width, height } = picture.size();
                if face == 0 {
                    edge = width;
                }
                if width != edge || height != edge {
                    return Err(Cause::NotFace { width, height, edge });
                }
                HdrImage::check_cube_size(edge)?;
                let (colors, own_space) = picture.into_colors()?;
                if face == 0 {
                    color_space = own_space;
                    pixels = Pixels::black(6 * colors.len())?;
                }
                pixels[face * colors.len()..][..colors.len()].copy_from_slice(&colors);
                Ok(())
            })?;
        }

        arrange(&mut pixels, edge as usize);
        Ok(Self {
            image: HdrImage::new(Shape::cube(edge), pixels),
            layout: Layout::Faces,
            color_space,
        })
    }
}

/// How a picture covers the sphere.
struct Arrangement {
    layout: Layout,
    /// Its place in a whole panorama, if its tags give one.
    placement: Option<Placement>,
}

impl Picture {
    /// The layout that it would be read in, by its header alone.
    pub(in crate::files) fn implied_layout(&self) -> Result<Layout, Cause> {
        Ok(self.arrangement(None)?.layout)
    }

    /// Decides on the layout, by `chosen`, the tags or else the shape, and checks that the size fits it.
    fn arrangement(&self, chosen: Option<Layout>) -> Result<Arrangement, Cause> {
        let Size { width, height } = self.size();
        // A cube map's faces are not a picture that could be laid out in another way.
        let known = self.layout.filter(|&own| own == Layout::Cube).or(chosen).or(self.layout);
        let placement = match known {
            None => Placement::of(self.xmp.as_deref(), self.crop, self.size())?,
            Some(_) => None,
        };
        let layout = match known {
            Some(layout) => layout,
            None if placement.is_some() => Layout::Panorama,
            None => Layout::of_shape(width, height)?,
        };
        layout.check(width, height)?;
        Ok(Arrangement { layout, placement })
    }
}
