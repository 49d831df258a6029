//! How Ovenbird knows a file that it wrote.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use memchr::memmem;
use serde_json::{Map, Value};

/// What every file says of its writer, in the field that its format has for that.
pub(super) const WRITER: &str = "Ovenbird";
/// The key under which a JSON file beside a bake names that bake's first file.
pub(super) const BAKE_KEY: &str = "bake";
/// How a terrain manifest starts.
pub(super) const MANIFEST_START: &str = "{\"writer\":\"Ovenbird\",";
/// Where DDS's reserved words start, which writers sign in.
pub(super) const DDS_MARK_AT: usize = 32;
/// Every mark is within this many bytes of its file's start, and a JSON file beside a bake is shorter.
const START_BYTES: u64 = 8192;

/// The first bytes of a regular file. Anything else has none.
pub(super) fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        // What cannot be read has no mark.
        let _ = File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start));
    }
    start
}

pub(super) fn is_ours(path: &Path) -> bool {
    has_mark(&start_of(path))
}

pub(super) fn has_mark(start: &[u8]) -> bool {
    let holds = |parts: &[&str]| memmem::find(start, parts.concat().as_bytes()).is_some();
    match start {
        [b'E', b'N', b'V', b'M', ..] => true,
        [0x89, b'P', b'N', b'G', ..] => holds(&["tEXtSoftware\0", WRITER]),
        [0xab, b'K', b'T', b'X', ..] => holds(&["KTXwriter\0", WRITER]),
        [b'D', b'D', b'S', b' ', ..] => {
            start.get(DDS_MARK_AT..).is_some_and(|rest| rest.starts_with(WRITER.as_bytes()))
        }
        // An OpenEXR attribute is its name, its type, its length in four bytes, and its value. A bake's
        // first part is named "mip0".
        [0x76, 0x2f, 0x31, 0x01, ..] => {
            holds(&["software\0string\0\x08\0\0\0", WRITER])
                || holds(&["name\0string\0\x04\0\0\0mip0"])
        }
        _ if start.starts_with(MANIFEST_START.as_bytes()) => true,
        // A terrain manifest from before they named their writer.
        _ if start.starts_with(b"{\"settings\":{") => {
            holds(&["\"tile_res\":"]) && holds(&["\"chunks\":["])
        }
        _ => sidecar(start).is_some(),
    }
}

/// The contents of a `_sun.json` or `_sh.json` file, if that is what the bytes are.
pub(super) fn sidecar(bytes: &[u8]) -> Option<Map<String, Value>> {
    let object: Map<_, _> = serde_json::from_slice(bytes).ok()?;
    let mut keys: Vec<_> =
        object.keys().map(String::as_str).filter(|&key| key != BAKE_KEY).collect();
    keys.sort_unstable();
    let is_sun =
        keys == ["sun"] && (object["sun"].is_null() || object["sun"]["irradiance"].is_number());
    (is_sun || keys == ["basis", "diffuse", "radiance"]).then_some(object)
}
