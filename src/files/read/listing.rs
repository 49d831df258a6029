//! The sources in a folder.

use std::path::Path;

use super::folder::{Contents, EXTENSIONS, pictures_in};
use super::{Source, face_names};
use crate::files::{Cause, FileError};

/// What a path holds to bake.
#[derive(Debug, Default)]
pub struct Listing {
    /// In the order of their names. Six faces with the usual names are one source.
    pub sources: Vec<Source>,
    /// Sets of faces that lack one.
    pub incomplete: Vec<FileError>,
    /// Pictures of kinds that are not read, and pipes or devices with a picture's name.
    pub skipped: Vec<FileError>,
}

impl Listing {
    /// The source that `path` names or, if it is a folder, those in it. Hidden files, subfolders and
    /// what Ovenbird wrote are left out. A folder with no picture to bake is an error.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let itself = Source::Picture(path.to_owned());
        if !itself.is_folder() {
            return Ok(Self { sources: vec![itself], ..Self::default() });
        }
        let Contents { mut pictures, skipped } = pictures_in(path)?;
        let mut listing = Self { skipped, ..Self::default() };
        for set in face_names::take_sets(path, &mut pictures) {
            match set {
                Ok(faces) => listing.sources.push(Source::NamedFaces(faces.into())),
                Err(error) => listing.incomplete.push(error),
            }
        }
        listing.sources.extend(pictures.into_iter().map(Source::Picture));
        listing.sources.sort_by(|a, b| a.path().cmp(b.path()));

        if listing.sources.is_empty() {
            let none = FileError { path: path.to_owned(), cause: Cause::NoPictures(&EXTENSIONS) };
            // The reason that a picture was left out helps more than saying that there is none.
            let mut reasons = listing.incomplete.into_iter().chain(listing.skipped);
            return Err(reasons.next().unwrap_or(none));
        }
        Ok(listing)
    }
}

impl Source {
    /// The [`sources`](Listing::sources) of a [`Listing`], which also tells what was left out.
    pub fn all_at(path: &Path) -> Result<Vec<Self>, FileError> {
        Ok(Listing::of(path)?.sources)
    }
}
