//! The value of `--preview`.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

/// A preview is always a PNG, so another format's extension would mislead.
pub fn parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err("it is a folder, so name a .png in it; if this is your source, put --preview after it");
        }
        let is_png = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
        if is_png { Ok(path) } else { Err("a preview is a PNG, so end its name with .png; if this is your source, put --preview after it") }
    })
}
