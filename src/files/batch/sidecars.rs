//! The JSON files that go beside a bake.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::files::write::mark::{BAKE_KEY, sidecar, start_of};

pub(super) const HARMONICS_ENDING: &str = "_sh.json";
pub(super) const SUN_ENDING: &str = "_sun.json";

/// The file's bytes. It names `bake`, the first file of the bake that it goes with.
pub(super) fn sidecar_bytes(mut contents: Value, bake: &Path) -> Vec<u8> {
    contents[BAKE_KEY] = name_of(bake);
    format!("{contents:#}\n").into_bytes()
}

/// The files of `unwritten` that an earlier run left beside `bake`, and that would now be wrong. One
/// that names another bake belongs to another target's export of the same source, and is kept.
pub(super) fn outdated(unwritten: &[PathBuf], bake: &Path) -> Vec<PathBuf> {
    let describes_bake = |path: &&PathBuf| {
        let contents = sidecar(&start_of(path));
        contents.is_some_and(|contents| {
            contents.get(BAKE_KEY).is_none_or(|named| *named == name_of(bake))
        })
    };
    unwritten.iter().filter(describes_bake).cloned().collect()
}

fn name_of(bake: &Path) -> Value {
    json!(bake.file_name().unwrap_or_default().to_string_lossy())
}
