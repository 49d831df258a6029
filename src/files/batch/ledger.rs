//! What a folder's files were baked from, so that a batch can skip the sources that have not changed.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

use serde_json::{Map, Value, json};
use twox_hash::XxHash3_128;

use super::plan::Files;
use super::sidecars::outdated;
use super::{Batch, Record};
use crate::files::write::FolderLock;
use crate::files::{Output, Source};

const NAME: &str = ".ovenbird-bakes.json";
/// The whole ledger is written each time, so a long batch saves it only this often.
const SAVE_EVERY: Duration = Duration::from_secs(5);
/// A source is hashed in pieces of this many bytes.
const PIECE_BYTES: usize = 1 << 18;

/// For each bake's first file: a hash of what went in, the state of the files that came out, and the record.
pub(super) struct Ledger {
    folder: PathBuf,
    entries: Map<String, Value>,
    /// Those of this run that are not on the disk yet.
    unsaved: Map<String, Value>,
    saved_at: Instant,
}

impl Ledger {
    pub fn of(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            entries: read(folder),
            unsaved: Map::new(),
            saved_at: Instant::now(),
        }
    }

    /// The record of the bake in `files`, if it was made from `fingerprint` and is untouched since.
    pub fn current(&self, files: &Files, fingerprint: &str) -> Option<Value> {
        let paths: Vec<_> = files.outputs.iter().map(|output| output.path().to_owned()).collect();
        let entry = self.entries.get(&key(&paths))?;
        let is_current = entry["inputs"] == fingerprint
            && entry["outputs"] == states(&paths)?
            && outdated(&files.unwritten, &paths[0]).is_empty();
        let mut record = entry["record"].as_object().filter(|_| is_current)?.clone();
        // The folder may be named in another way this time.
        record.insert("files".into(), paths.iter().map(|path| path.to_string_lossy()).collect());
        Some(record.into())
    }

    pub fn add(&mut self, record: &Record, fingerprint: &str) {
        let mut json = record.to_json();
        // The ledger may be published with the folder, so it holds no path.
        json["files"].take();
        let entry =
            json!({"inputs": fingerprint, "outputs": states(&record.files), "record": json});
        self.unsaved.insert(key(&record.files), entry);
        if self.saved_at.elapsed() > SAVE_EVERY {
            self.save();
        }
    }

    /// A ledger that cannot be written costs only time, at the next run.
    pub fn save(&mut self) {
        if self.unsaved.is_empty() {
            return;
        }
        // Another process may have added entries of its own.
        let _lock = FolderLock::take(&self.folder, || {});
        let mut entries = read(&self.folder);
        entries.append(&mut self.unsaved);
        let text = Value::from(entries).to_string();
        let _ =
            Output::new(self.folder.join(NAME)).and_then(|output| output.write(text.as_bytes()));
        self.saved_at = Instant::now();
    }
}

impl Batch {
    /// A hash of the source's bytes, the settings and this version, if the source can be read.
    pub(super) fn fingerprint(&self, source: &Source) -> Option<String> {
        let mut hasher = XxHash3_128::new();
        let settings = Self { force: false, ..self.clone() };
        let built = (env!("CARGO_PKG_VERSION"), cfg!(feature = "uastc"));
        hasher.write(format!("{built:?} {settings:?} {}", source.name()).as_bytes());
        let mut piece = vec![0; PIECE_BYTES];
        for path in source.files() {
            // Opening a pipe would wait.
            let length = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
            hasher.write(&length.to_le_bytes());
            let mut file = File::open(path).ok()?;
            while let count @ 1.. = file.read(&mut piece).ok()? {
                hasher.write(&piece[..count]);
            }
        }
        Some(format!("{:032x}", hasher.finish_128()))
    }
}

/// A ledger that is missing or damaged knows of no bake.
fn read(folder: &Path) -> Map<String, Value> {
    let path = folder.join(NAME);
    let bytes = path.is_file().then(|| fs::read(path).ok()).flatten();
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

fn key(files: &[PathBuf]) -> String {
    files[0].file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Each file's length, and the nanosecond at which it was written.
fn states(files: &[PathBuf]) -> Option<Value> {
    let state = |file: &PathBuf| {
        let metadata = fs::metadata(file).ok()?;
        let written = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(json!([metadata.len(), written.as_secs(), written.subsec_nanos()]))
    };
    files.iter().map(state).collect()
}
