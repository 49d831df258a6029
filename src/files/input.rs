//! A source as a user names it, and what is done to it before a bake.

use std::fs;
use std::path::{Path, PathBuf};

use super::decode::is_baked_exr;
use super::error::naming;
use super::{Cause, FileError, Layout, read_faces, read_source, read_source_as};
use crate::environment::{BUILT_IN_SOURCES, HdrImage, Sun, built_in_source};

const EXTENSIONS: [&str; 8] = ["hdr", "pic", "rgbe", "exr", "png", "jpg", "jpeg", "jfif"];

/// Where an environment comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A picture, or the name of a built-in source.
    Picture(PathBuf),
    /// Six pictures: +X, -X, +Y, -Y, +Z, -Z.
    Faces(Box<[PathBuf; 6]>),
}

/// How a [`Source`] is read.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Reading {
    /// `None` goes by the picture's shape.
    pub layout: Option<Layout>,
    /// See [`HdrImage::exposed`].
    pub exposure_stops: f32,
    /// See [`HdrImage::mirrored`].
    pub mirror: bool,
    /// See [`HdrImage::extract_sun`].
    pub extract_sun: bool,
}

impl Source {
    /// The source that `path` names or, if it is a folder, its pictures in the order of their names.
    /// Hidden files, subfolders and earlier bakes are left out.
    pub fn all_at(path: &Path) -> Result<Vec<Self>, FileError> {
        let itself = Self::Picture(path.to_owned());
        if !itself.is_folder() {
            return Ok(vec![itself]);
        }
        naming(path, |folder| {
            let mut paths = fs::read_dir(folder)?
                .map(|entry| Ok(entry?.path()))
                .collect::<Result<Vec<_>, Cause>>()?;
            paths.retain(|path| {
                let extension = path.extension().unwrap_or_default();
                EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
                    && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
                    && !path.is_dir()
                    && is_baked_exr(path) != Some(true)
            });
            paths.sort();
            if paths.is_empty() {
                return Err(Cause::NoPictures(&EXTENSIONS));
            }
            Ok(paths.into_iter().map(Self::Picture).collect())
        })
    }

    /// Whether it names a folder. A built-in source's name never does.
    pub fn is_folder(&self) -> bool {
        self.built_in().is_none() && self.path().is_dir()
    }

    /// What it is called: the picture, or the first face.
    pub fn path(&self) -> &Path {
        match self {
            Self::Picture(path) => path,
            Self::Faces(faces) => &faces[0],
        }
    }

    /// The path whose stem names its outputs. Faces take what their names start with, or else their folder's.
    pub(super) fn namesake(&self) -> PathBuf {
        let Self::Faces(faces) = self else { return self.path().to_owned() };
        let stems =
            faces.each_ref().map(|face| face.file_stem().unwrap_or_default().to_string_lossy());
        let mut starts = (0..=stems[0].len()).rev().filter_map(|end| stems[0].get(..end));
        let shared = starts.find(|start| stems.iter().all(|stem| stem.starts_with(start)));
        let folder = std::path::absolute(&faces[0]).unwrap_or_default().with_file_name("");
        let name = match shared.unwrap_or_default().trim_end_matches(|c: char| !c.is_alphanumeric())
        {
            "" => folder.file_name().map_or("cube".into(), |name| name.to_string_lossy()),
            shared => shared.into(),
        };
        folder.join(format!("{name}.faces"))
    }

    /// The files that it is read from.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            _ if self.built_in().is_some() => &[],
            Self::Picture(path) => std::slice::from_ref(path),
            Self::Faces(faces) => &faces[..],
        }
    }

    /// The image, and the sun that was taken out of it.
    pub fn load(&self, reading: &Reading) -> Result<(HdrImage, Option<Sun>), FileError> {
        let image = match (self, self.built_in().and_then(built_in_source), reading.layout) {
            (Self::Faces(faces), ..) => read_faces(faces)?,
            (_, Some(built_in), _) => built_in,
            (_, None, Some(layout)) => read_source_as(self.path(), layout)?,
            (_, None, None) => read_source(self.path())?,
        };
        let image = naming(self.path(), |_| Ok(image.exposed(reading.exposure_stops)?))?;
        let mut image = if reading.mirror { image.mirrored() } else { image };
        let sun = reading.extract_sun.then(|| image.extract_sun()).flatten();
        Ok((image, sun))
    }

    fn built_in(&self) -> Option<&str> {
        let Self::Picture(path) = self else { return None };
        path.to_str().filter(|name| BUILT_IN_SOURCES.contains(name))
    }
}
