//! Which files may be replaced without the user's permission.

use std::path::Path;

use super::mark::{has_mark, start_of};
use crate::files::read::is_picture;
use crate::files::{Cause, FileError};

/// The extensions of Ovenbird's outputs. A file that has one of them, but is no picture at all, can
/// only be a damaged output or a placeholder.
const OUTPUT_EXTENSIONS: [&str; 6] = ["envm", "ktx2", "ktx", "dds", "exr", "png"];

/// Refuses a path that holds someone else's work: a picture, a manifest or any other file that
/// Ovenbird did not write.
pub fn check_replaceable(path: impl AsRef<Path>) -> Result<(), FileError> {
    let path = path.as_ref();
    let start = start_of(path);
    let extension = path.extension().unwrap_or_default();
    let is_output = OUTPUT_EXTENSIONS.iter().any(|own| extension.eq_ignore_ascii_case(own));
    let is_empty = !path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
    // A file that cannot be read has an empty start, and is not assumed to be damaged.
    let is_damaged_output = is_output && !start.is_empty() && !is_picture(&start);
    if is_empty || has_mark(&start) || is_damaged_output {
        Ok(())
    } else {
        Err(FileError { path: path.to_owned(), cause: Cause::NotOurs })
    }
}
