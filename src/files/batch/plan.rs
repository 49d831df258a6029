//! Which files each source of a batch is written to.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::names::{Clash, clashes};
use super::sidecars::{HARMONICS_ENDING, SUN_ENDING};
use super::{Batch, Destination};
use crate::files::error::naming;
use crate::files::export::asset_name;
use crate::files::write::UsedFiles;
use crate::files::{Cause, FileError, Listing, Output, Source, check_replaceable};

/// A source, with its files or the reason that they cannot be written.
pub(super) struct Task<'a> {
    pub source: &'a Source,
    pub files: Result<Files, FileError>,
}

/// Where one source's bake goes.
pub(super) struct Files {
    /// What their names start with.
    pub name: String,
    /// The target's files, then the harmonics, the sun, the backdrop and the previews, if they are wanted.
    pub outputs: Vec<Output>,
    /// Where the harmonics and the sun would go, if they are not wanted.
    pub unwritten: Vec<PathBuf>,
}

impl Batch {
    /// Names and checks every output before anything is baked.
    pub(super) fn plan<'a>(
        &self,
        sources: &'a [Source],
        destination: &Destination,
    ) -> Result<Vec<Task<'a>>, FileError> {
        let sources = without_repeats(sources);
        let endings: Vec<_> = self.endings().collect();
        if let Destination::Folder(folder) = destination {
            naming(folder, |folder| Ok(std::fs::create_dir_all(folder)?))?;
        }
        let names: Vec<_> = sources.iter().map(|source| asset_name(&source.name())).collect();
        // A source that names a folder is read from the faces in it. If those cannot be listed,
        // reading it says why.
        let folders = sources.iter().filter(|source| source.is_folder());
        let listings = folders.filter_map(|folder| Listing::of(folder.path()).ok());
        let in_folders: Vec<_> = listings.flat_map(|listing| listing.sources).collect();
        let all = sources.iter().copied().chain(&in_folders);
        let inputs: Vec<&Path> = all.flat_map(Source::files).map(PathBuf::as_path).collect();
        let mut used = UsedFiles::reading(&inputs);

        let mut tasks = Vec::new();
        for (index, clash) in clashes(&names, &endings).into_iter().enumerate() {
            let source = sources[index];
            let files = match clash {
                Some(Clash { other, file }) => {
                    let cause = Cause::NameClash { other: sources[other].path().to_owned(), file };
                    Err(FileError { path: source.path().to_owned(), cause })
                }
                None => self.files_of(&names[index], destination, &mut used),
            };
            tasks.push(Task { source, files });
        }
        Ok(tasks)
    }

    /// The endings of the JSON files that this batch writes, or of those that it does not.
    fn sidecar_endings(&self, written: bool) -> impl Iterator<Item = &'static str> {
        let sidecars = [(HARMONICS_ENDING, self.harmonics), (SUN_ENDING, self.reading.extract_sun)];
        sidecars
            .into_iter()
            .filter_map(move |(ending, wanted)| (wanted == written).then_some(ending))
    }

    /// The endings of all the files that are named after a source.
    fn endings(&self) -> impl Iterator<Item = &'static str> {
        let pictures =
            [self.backdrop.map(|_| "_backdrop.jpg"), self.previews.then_some("_preview.png")];
        self.export
            .endings()
            .chain(self.sidecar_endings(true))
            .chain(pictures.into_iter().flatten())
    }

    /// The files for the source called `name`. Each is added to `used`.
    fn files_of(
        &self,
        name: &str,
        destination: &Destination,
        used: &mut UsedFiles<'_>,
    ) -> Result<Files, FileError> {
        let folder = match destination {
            Destination::File(file) => file.parent().unwrap_or(file),
            Destination::Folder(folder) => folder,
        };
        let stem = match destination {
            Destination::File(file) => file.file_stem().unwrap_or_default(),
            Destination::Folder(_) => OsStr::new(name),
        };
        let path_of = |ending: &str| folder.join([stem, ending.as_ref()].join(OsStr::new("")));
        let mut paths: Vec<_> = self.endings().map(path_of).collect();
        if let Destination::File(file) = destination {
            paths[0].clone_from(file);
        }

        let mut outputs = Vec::new();
        for path in paths.iter().chain(&self.preview) {
            let output = Output::new(path)?;
            used.claim(&output)?;
            if !self.force {
                check_replaceable(path)?;
            }
            outputs.push(output);
        }
        let unwritten = self.sidecar_endings(false).map(path_of).collect();
        Ok(Files { name: stem.to_string_lossy().into_owned(), outputs, unwritten })
    }
}

/// A source that is listed twice is baked once. A link with a name of its own is another source.
fn without_repeats(sources: &[Source]) -> Vec<&Source> {
    let mut seen = HashSet::new();
    let is_new = |source: &&Source| {
        let resolved = |file: &PathBuf| file.canonicalize().unwrap_or(file.clone());
        seen.insert((source.name(), source.files().iter().map(resolved).collect::<Vec<_>>()))
    };
    sources.iter().filter(is_new).collect()
}
