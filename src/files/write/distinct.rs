//! Keeps a job from writing over its own inputs, or writing one file twice.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Output;
use crate::files::{Cause, FileError};

/// Refuses outputs of which one is an input or another output, under any name or link.
pub fn check_distinct(inputs: &[&Path], outputs: &[&Output]) -> Result<(), FileError> {
    let mut used = UsedFiles::reading(inputs);
    outputs.iter().try_for_each(|output| used.claim(output))
}

/// What any two names of one file have in common.
#[derive(PartialEq, Eq, Hash)]
struct Fingerprint {
    len: u64,
    modified: Option<SystemTime>,
}

impl Fingerprint {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { len: metadata.len(), modified: metadata.modified().ok() })
    }
}

/// The files that a job reads or will write.
pub(in crate::files) struct UsedFiles<'a> {
    /// Grouped, so that an output need not be compared with every input of a large batch.
    inputs: HashMap<Fingerprint, Vec<&'a Path>>,
    /// From each output's resolved path to the name that the caller gave it.
    outputs: HashMap<PathBuf, PathBuf>,
}

impl<'a> UsedFiles<'a> {
    pub fn reading(paths: &[&'a Path]) -> Self {
        let mut inputs: HashMap<_, Vec<_>> = HashMap::new();
        for &path in paths {
            if let Some(fingerprint) = Fingerprint::of(path) {
                inputs.entry(fingerprint).or_default().push(path);
            }
        }
        Self { inputs, outputs: HashMap::new() }
    }

    /// Adds an output, and refuses it if the job already uses that file.
    pub fn claim(&mut self, output: &Output) -> Result<(), FileError> {
        let path = output.path().to_owned();
        let other = match self.input_at(&output.target) {
            Some(input) => Some(input.to_owned()),
            None => self.outputs.insert(output.target.clone(), path.clone()),
        };
        other.map_or(Ok(()), |other| Err(FileError { path, cause: Cause::InUse(other) }))
    }

    /// The input that is the same file as `target`, if there is one.
    fn input_at(&self, target: &Path) -> Option<&'a Path> {
        let mut candidates = self.inputs.get(&Fingerprint::of(target)?)?.iter().copied();
        candidates.find(|input| same_file::is_same_file(input, target).unwrap_or(false))
    }
}
