//! The pictures in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files::error::naming;
use crate::files::mark::is_ours;
use crate::files::{Cause, FileError};

/// The extensions of the pictures that are read, in lower case.
pub const EXTENSIONS: [&str; 14] = [
    "hdr", "pic", "rgbe", "exr", "png", "jpg", "jpeg", "jfif", "tif", "tiff", "webp", "dds", "ktx",
    "ktx2",
];
/// Pictures that are not read. Their owner would miss them if they were passed over in silence.
const UNREAD_EXTENSIONS: [&str; 24] = [
    "avif", "heic", "heif", "hif", "jxl", "jxr", "jp2", "psd", "psb", "xcf", "tga", "bmp", "gif",
    "qoi", "pfm", "ppm", "pgm", "dng", "cr2", "cr3", "nef", "arw", "insp", "basis",
];

/// The pictures to read, in the order of their names, and those that cannot be. Hidden files,
/// subfolders and what Ovenbird wrote are in neither.
pub(super) fn pictures_in(folder: &Path) -> Result<(Vec<PathBuf>, Vec<FileError>), FileError> {
    let mut paths = naming(folder, |folder| {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Cause>>()
    })?;
    paths.sort();

    let mut pictures = Vec::new();
    let mut skipped = Vec::new();
    for path in paths.into_iter().filter(|path| !is_hidden(path) && !path.is_dir()) {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if UNREAD_EXTENSIONS.contains(&&*extension) {
            skipped.push(FileError { path, cause: Cause::UnreadKind(extension.to_uppercase()) });
        } else if !EXTENSIONS.contains(&&*extension) {
            continue;
        } else if path.exists() && !path.is_file() {
            skipped.push(FileError { path, cause: Cause::NotFile });
        } else if !is_ours(&path) {
            pictures.push(path);
        }
    }
    Ok((pictures, skipped))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
}
