//! A source as a user names it, and what is done to it before a bake.

use std::path::{Path, PathBuf};

use super::{Layout, NamedFaces, SourceFile};
use crate::environment::{BUILT_IN_SOURCES, EnvError, HdrImage, Sun, built_in_source};
use crate::files::FileError;
use crate::files::error::naming;

/// Where an environment comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A picture, a folder that holds one cube's faces, or the name of a built-in source.
    Picture(PathBuf),
    /// Six pictures: +X, -X, +Y, -Y, +Z, -Z.
    Faces(Box<[PathBuf; 6]>),
    /// Six pictures that a [`Listing`](super::Listing) found by their names.
    NamedFaces(Box<NamedFaces>),
}

/// How a [`Source`] is read.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Reading {
    /// `None` goes by the picture's tags and its shape.
    pub layout: Option<Layout>,
    /// See [`HdrImage::exposed`].
    pub exposure_stops: f32,
    /// See [`HdrImage::mirrored`].
    pub mirror: bool,
    /// See [`HdrImage::extract_sun`].
    pub extract_sun: bool,
}

impl Reading {
    /// The image to bake, and the sun that was taken out of it.
    pub fn adjust(&self, image: HdrImage) -> Result<(HdrImage, Option<Sun>), EnvError> {
        let image = image.exposed(self.exposure_stops)?;
        let mut image = if self.mirror { image.mirrored() } else { image };
        let sun = self.extract_sun.then(|| image.extract_sun()).flatten();
        Ok((image, sun))
    }
}

impl Source {
    /// Whether it names a folder. A built-in source's name never does.
    pub fn is_folder(&self) -> bool {
        self.built_in().is_none() && self.path().is_dir()
    }

    /// What it is called: the picture, the first face, or what named faces share.
    pub fn path(&self) -> &Path {
        match self {
            Self::Picture(path) => path,
            Self::Faces(faces) => &faces[0],
            Self::NamedFaces(faces) => &faces.path,
        }
    }

    /// What its outputs are named after: a picture's stem, and for faces what their names share, or
    /// else their folder's name.
    pub(in crate::files) fn name(&self) -> String {
        let last_part = |path: &Path| {
            // A path such as ".." has its name only once it is resolved.
            let resolved =
                path.file_name().map_or_else(|| path.canonicalize().ok(), |_| Some(path.into()));
            let name = resolved.as_deref().and_then(Path::file_name);
            name.map_or("cube".into(), |name| name.to_string_lossy().into_owned())
        };
        match self {
            Self::Picture(path) if self.is_folder() => last_part(path),
            Self::Picture(path) => {
                path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
            }
            Self::NamedFaces(faces) => last_part(&faces.path),
            Self::Faces(faces) => match shared_start(faces) {
                shared if shared.is_empty() => last_part(&faces[0].with_file_name(".")),
                shared => shared,
            },
        }
    }

    /// The files that it is read from.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            _ if self.built_in().is_some() => &[],
            Self::Picture(path) => std::slice::from_ref(path),
            Self::Faces(faces) => &faces[..],
            Self::NamedFaces(faces) => &faces.files,
        }
    }

    /// Reads it. Six pictures and a built-in source have their own layout, whatever `layout` is.
    pub fn open(&self, layout: Option<Layout>) -> Result<SourceFile, FileError> {
        if let Some(image) = self.built_in().and_then(built_in_source) {
            let color_space = "linear Rec. 709".into();
            return Ok(SourceFile { image, layout: Layout::Panorama, color_space });
        }
        match self {
            Self::Picture(path) => SourceFile::open(path, layout),
            Self::Faces(faces) => SourceFile::of_faces(faces),
            Self::NamedFaces(faces) => SourceFile::of_named_faces(faces),
        }
    }

    /// [`open`](Self::open), then [`Reading::adjust`].
    pub fn load(&self, reading: &Reading) -> Result<(HdrImage, Option<Sun>), FileError> {
        let image = self.open(reading.layout)?.image;
        naming(self.path(), |_| Ok(reading.adjust(image)?))
    }

    fn built_in(&self) -> Option<&str> {
        let Self::Picture(path) = self else { return None };
        path.to_str().filter(|name| BUILT_IN_SOURCES.contains(name))
    }
}

/// What all six stems start with, less any separator at its end.
fn shared_start(faces: &[PathBuf; 6]) -> String {
    let stems = faces.each_ref().map(|face| face.file_stem().unwrap_or_default().to_string_lossy());
    let mut starts = (0..=stems[0].len()).rev().filter_map(|end| stems[0].get(..end));
    let shared = starts.find(|start| stems.iter().all(|stem| stem.starts_with(start)));
    shared.unwrap_or_default().trim_end_matches(|letter: char| !letter.is_alphanumeric()).to_owned()
}
