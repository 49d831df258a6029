//! The mark by which Ovenbird recognises a file that it wrote: its name, in the field that each
//! format has for the writer's.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use memchr::memmem;
use serde_json::{Map, Value};

pub(in crate::files) const WRITER: &str = "Ovenbird";
/// The key under which a JSON file beside a bake names that bake's first file.
pub(in crate::files) const BAKE_KEY: &str = "bake";
/// How a terrain manifest starts.
pub(in crate::files) const MANIFEST_START: &str = "{\"writer\":\"Ovenbird\",";
/// The offset of a DDS header's reserved words, where writers by custom put their name.
pub(in crate::files) const DDS_MARK_AT: usize = 32;
/// How Babylon.js's `.env` starts.
pub(in crate::files) const BABYLON_MAGIC: [u8; 8] = *b"\x86\x16\x87\x96\xf6\xd6\x96\x36";
/// Every mark is within this many bytes of its file's start, and a JSON file beside a bake is shorter.
const START_BYTES: u64 = 8192;

/// The first bytes of a regular file. Anything else has none.
pub(in crate::files) fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        // What cannot be read has no mark.
        let _ = File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start));
    }
    start
}

pub(in crate::files) fn is_ours(path: &Path) -> bool {
    has_mark(&start_of(path))
}

/// Whether a file that begins with `start` was written by Ovenbird.
pub(in crate::files) fn has_mark(start: &[u8]) -> bool {
    let contains = |parts: &[&str]| memmem::find(start, parts.concat().as_bytes()).is_some();
    match start {
        [b'E', b'N', b'V', b'M', ..] => true,
        [0x89, b'P', b'N', b'G', ..] => contains(&["tEXtSoftware\0", WRITER]),
        [0xab, b'K', b'T', b'X', ..] => contains(&["KTXwriter\0", WRITER]),
        // A JPEG comment is its marker, its length in two bytes, and its text.
        [0xff, 0xd8, ..] => memmem::find(start, &jpeg_comment()).is_some(),
        _ if start.starts_with(&BABYLON_MAGIC) => contains(&["{\"author\":\"", WRITER]),
        [b'D', b'D', b'S', b' ', ..] => {
            start.get(DDS_MARK_AT..).is_some_and(|rest| rest.starts_with(WRITER.as_bytes()))
        }
        // An OpenEXR attribute is its name, its type, its length in four bytes, and its value. A bake's
        // first part is named "mip0".
        [0x76, 0x2f, 0x31, 0x01, ..] => {
            contains(&["software\0string\0\x08\0\0\0", WRITER])
                || contains(&["name\0string\0\x04\0\0\0mip0"])
        }
        _ if start.starts_with(MANIFEST_START.as_bytes()) => true,
        // Manifests of earlier versions do not name their writer.
        _ if start.starts_with(b"{\"settings\":{") => {
            contains(&["\"tile_res\":"]) && contains(&["\"chunks\":["])
        }
        _ => sidecar(start).is_some(),
    }
}

pub(in crate::files) fn jpeg_comment() -> Vec<u8> {
    [&[0xff, 0xfe, 0, 2 + WRITER.len() as u8], WRITER.as_bytes()].concat()
}

/// The contents of a `_sun.json` or `_sh.json` file, if that is what the bytes are.
pub(in crate::files) fn sidecar(bytes: &[u8]) -> Option<Map<String, Value>> {
    let object: Map<_, _> = serde_json::from_slice(bytes).ok()?;
    let mut keys: Vec<_> =
        object.keys().map(String::as_str).filter(|&key| key != BAKE_KEY).collect();
    keys.sort_unstable();
    let is_sun =
        keys == ["sun"] && (object["sun"].is_null() || object["sun"]["irradiance"].is_number());
    (is_sun || keys == ["basis", "diffuse", "radiance"]).then_some(object)
}
