//! Replacing a file in one step: it is written under a temporary name, and then renamed.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use std::{fs, io};

use tempfile::TempPath;

use super::folder_lock::FolderLock;
use crate::RunError;
use crate::files::error::naming;
use crate::files::{Cause, FileError};
use crate::schedule::sync::lock;

/// A file to be written in one atomic step: a reader, or a failure, sees the old one or the new one.
#[derive(Debug, Clone)]
pub struct Output {
    /// As the caller named it.
    path: PathBuf,
    /// With links resolved, so that a link is written through rather than replaced.
    pub(super) target: PathBuf,
}

impl Output {
    /// Checks that `path` can be written, so that a mistake shows before a long bake. It leaves no file.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let output = Self::unprobed(path.as_ref())?;
        naming(&output.path, |_| Ok(output.create_temporary().map(drop)?))?;
        Ok(output)
    }

    /// [`new`](Self::new) without its trial write, for a folder that is known to be writable.
    pub(in crate::files) fn unprobed(path: &Path) -> Result<Self, FileError> {
        naming(path, |path| {
            let output = Self { path: path.to_owned(), target: resolve(path)? };
            match fs::metadata(&output.target) {
                Ok(existing) if !existing.is_file() => return Err(Cause::NotRegular),
                // Renaming would replace a file that the user has protected.
                Ok(_) => {
                    output.check_closed()?;
                    fs::OpenOptions::new().write(true).open(&output.target)?;
                }
                Err(_) => {}
            }
            Ok(output)
        })
    }

    /// As the caller named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file with `bytes`.
    pub fn write(&self, bytes: &[u8]) -> Result<(), FileError> {
        self.stage(bytes)?.commit()
    }

    /// Writes `bytes` beside the file, to take its place on [`Staged::commit`].
    pub fn stage(&self, bytes: &[u8]) -> Result<Staged<'_>, FileError> {
        self.stage_with(|file| Ok(file.write_all(bytes)?))
    }

    pub(in crate::files) fn stage_with(
        &self,
        fill: impl FnOnce(&mut fs::File) -> Result<(), Cause>,
    ) -> Result<Staged<'_>, FileError> {
        naming(&self.path, |_| {
            let (mut file, mut staged) = self.create_temporary()?;
            if let Ok(existing) = fs::metadata(&self.target) {
                file.set_permissions(existing.permissions())?;
            }
            fill(&mut file)?;
            staged.bytes = file.metadata()?.len();
            Ok(staged)
        })
    }

    /// Only Windows refuses to replace a file that is open.
    fn check_closed(&self) -> Result<(), Cause> {
        #[cfg(windows)]
        if super::windows::is_open_elsewhere(&self.target) {
            return Err(Cause::OpenElsewhere);
        }
        Ok(())
    }

    fn create_temporary(&self) -> io::Result<(fs::File, Staged<'_>)> {
        let mut unfinished = lock(&UNFINISHED);
        // `tempfile` would make the file private. Creating it here gives it the usual permissions.
        let folder = self.target.parent().unwrap_or(&self.target);
        let made = tempfile::Builder::new()
            .prefix(".ovenbird-")
            .make_in(folder, |path| fs::File::create_new(path));
        let (file, path) = made?.into_parts();
        let temporary = path.to_path_buf();
        unfinished.insert(temporary.clone(), path);
        Ok((file, Staged { output: self, temporary, bytes: 0 }))
    }
}

/// This process's temporary files. Dropping an entry removes its file.
static UNFINISHED: Mutex<BTreeMap<PathBuf, TempPath>> = Mutex::new(BTreeMap::new());

/// A whole file that does not have its name yet. Dropping it removes it.
#[derive(Debug)]
#[must_use = "the file is discarded unless it is committed"]
pub struct Staged<'a> {
    output: &'a Output,
    temporary: PathBuf,
    bytes: u64,
}

impl Staged<'_> {
    /// The file's length.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Replaces its output.
    pub fn commit(self) -> Result<(), FileError> {
        self.check_closed()?;
        let mut unfinished = lock(&UNFINISHED);
        self.rename(&mut unfinished)
    }

    /// Replaces each output. [`abandon_writes`] comes before the first or after the last. Two processes
    /// that write one set of files take turns, where their folder can be locked.
    pub fn commit_all(files: Vec<Self>) -> Result<(), FileError> {
        Self::commit_set(files, Vec::new)
    }

    /// The same, and removes the files that `outdated` names. That is called once the folder is
    /// locked, so no other process can change its answer.
    pub(in crate::files) fn commit_set(
        files: Vec<Self>,
        outdated: impl FnOnce() -> Vec<PathBuf>,
    ) -> Result<(), FileError> {
        // The folder is locked first. An interrupt needs the list of unfinished files, so that must
        // not be held while waiting for another process.
        let folder = files.first().and_then(|first| first.temporary.parent());
        let _lock = folder.map(|folder| FolderLock::take(folder, || {}));
        let outdated = outdated();
        // One file that cannot be replaced must not leave the others new beside it.
        files.iter().try_for_each(Self::check_closed)?;
        let mut unfinished = lock(&UNFINISHED);
        files.iter().try_for_each(|file| file.rename(&mut unfinished))?;
        outdated.iter().try_for_each(|path| naming(path, |path| Ok(fs::remove_file(path)?)))
    }

    fn check_closed(&self) -> Result<(), FileError> {
        naming(&self.output.path, |_| self.output.check_closed())
    }

    fn rename(&self, unfinished: &mut BTreeMap<PathBuf, TempPath>) -> Result<(), FileError> {
        naming(&self.output.path, |_| {
            let path = unfinished.remove(&self.temporary).ok_or(RunError::Cancelled)?;
            Ok(path.persist(&self.output.target).map_err(|refused| refused.error)?)
        })
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        lock(&UNFINISHED).remove(&self.temporary);
    }
}

/// Removes every half-written file, and lets none be started or committed until `exit` returns. It is
/// for a process that has been interrupted.
pub fn abandon_writes(exit: impl FnOnce()) {
    let mut unfinished = lock(&UNFINISHED);
    unfinished.clear();
    exit();
}

/// The absolute path with links followed. The file need not exist, but its folder must.
fn resolve(path: &Path) -> Result<PathBuf, Cause> {
    if let Ok(existing) = path.canonicalize() {
        return Ok(existing);
    }
    let names_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    let absolute = std::path::absolute(path)?;
    match (absolute.parent(), absolute.file_name()) {
        (Some(folder), Some(name)) if !names_folder => Ok(folder.canonicalize()?.join(name)),
        _ => Err(Cause::NotRegular),
    }
}
