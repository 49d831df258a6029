//! The pictures in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::formats::unread_by_name;
use crate::files::error::naming;
use crate::files::write::mark::is_ours;
use crate::files::{Cause, FileError};

/// The extensions of the pictures that are read, in lower case.
pub const EXTENSIONS: [&str; 14] = [
    "hdr", "pic", "rgbe", "exr", "png", "jpg", "jpeg", "jfif", "tif", "tiff", "webp", "dds", "ktx",
    "ktx2",
];

pub(super) struct Contents {
    /// The pictures to read, in the order of their names.
    pub pictures: Vec<PathBuf>,
    /// Those that cannot be read.
    pub skipped: Vec<FileError>,
}

/// Lists a folder. Hidden files, subfolders and what Ovenbird wrote are left out.
pub(super) fn pictures_in(folder: &Path) -> Result<Contents, FileError> {
    let mut paths = naming(folder, |folder| {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Cause>>()
    })?;
    paths.sort();

    let mut pictures = Vec::new();
    let mut skipped = Vec::new();
    for path in paths.into_iter().filter(|path| !is_hidden(path) && !path.is_dir()) {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if let Some(cause) = unread_by_name(&path) {
            skipped.push(FileError { path, cause });
        } else if !EXTENSIONS.contains(&&*extension) {
            continue;
        } else if path.exists() && !path.is_file() {
            skipped.push(FileError { path, cause: Cause::NotFile });
        } else if !is_ours(&path) {
            pictures.push(path);
        }
    }
    Ok(Contents { pictures, skipped })
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
}
