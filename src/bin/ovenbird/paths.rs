//! What a typed path stands for.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

/// Whether the path is a folder, or ends as the name of one does.
pub fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// For `--preview`. A preview is always a PNG, so another format's extension would mislead.
pub fn png_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if names_folder(&path) {
            return Err("it is a folder, so name a .png in it; if this is your source, put --preview after it");
        }
        let is_png = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
        if is_png { Ok(path) } else { Err("a preview is a PNG, so end its name with .png; if this is your source, put --preview after it") }
    })
}
