//! Writing files so that a failure loses nothing.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::error::naming;
use super::{Cause, FileError};

/// A file to be written in one atomic step: a reader, or a failure, sees the old one or the new one.
#[derive(Debug, Clone)]
pub struct Output {
    /// As the caller named it.
    path: PathBuf,
    /// With links resolved, so that a link is written through rather than replaced.
    target: PathBuf,
}

impl Output {
    /// Checks that `path` can be written, so that a mistake shows before a long bake. It leaves no file.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let output = Self::unprobed(path.as_ref())?;
        naming(&output.path, |_| Ok(output.temporary()?))?;
        Ok(output)
    }

    /// For one of many files in a folder that is known to take them.
    pub(super) fn unprobed(path: &Path) -> Result<Self, FileError> {
        naming(path, |path| {
            let output = Self { path: path.to_owned(), target: resolve(path)? };
            match fs::metadata(&output.target) {
                Ok(existing) if !existing.is_file() => return Err(Cause::NotRegular),
                // Renaming would replace a file that the user has protected.
                Ok(_) => drop(fs::OpenOptions::new().write(true).open(&output.target)?),
                Err(_) => {}
            }
            Ok(output)
        })
    }

    /// Replaces the file with `bytes`.
    pub fn write(&self, bytes: &[u8]) -> Result<(), FileError> {
        self.write_with(|file| Ok(file.write_all(bytes)?))
    }

    pub(super) fn write_with(
        &self,
        fill: impl FnOnce(&mut fs::File) -> Result<(), Cause>,
    ) -> Result<(), FileError> {
        naming(&self.path, |_| {
            let mut file = self.temporary()?;
            if let Ok(existing) = fs::metadata(&self.target) {
                file.as_file().set_permissions(existing.permissions())?;
            }
            fill(file.as_file_mut())?;
            file.persist(&self.target).map_err(|refused| refused.error)?;
            Ok(())
        })
    }

    fn temporary(&self) -> io::Result<tempfile::NamedTempFile> {
        // Opened by us, it gets the permissions of any new file rather than a private one's.
        let folder = self.target.parent().unwrap_or(&self.target);
        tempfile::Builder::new()
            .prefix(".ovenbird-")
            .make_in(folder, |path| fs::File::create_new(path))
    }
}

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

/// Refuses outputs of which one is an input or another output, under any name or link.
pub fn check_distinct(inputs: &[&Path], outputs: &[&Output]) -> Result<(), FileError> {
    for (index, output) in outputs.iter().enumerate() {
        let input = inputs
            .iter()
            .copied()
            .find(|input| same_file::is_same_file(input, &output.target).unwrap_or(false));
        let earlier = outputs[..index].iter().find(|earlier| earlier.target == output.target);
        if let Some(other) = input.or(earlier.map(|earlier| earlier.path.as_path())) {
            return Err(FileError {
                path: output.path.clone(),
                cause: Cause::InUse(other.to_owned()),
            });
        }
    }
    Ok(())
}
