//! Which files each source of a batch is written to.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::names::clashes;
use super::sidecars::{HARMONICS_ENDING, SUN_ENDING};
use super::{Batch, Destination};
use crate::files::error::naming;
use crate::files::export::asset_name;
use crate::files::output::UsedFiles;
use crate::files::{Cause, FileError, Output, Source, check_replaceable};

pub(super) struct Task<'a> {
    pub source: &'a Source,
    pub files: Result<Files, FileError>,
}

/// Where one source's bake goes.
pub(super) struct Files {
    /// What their names start with.
    pub name: String,
    /// The target's files, then the harmonics, the sun and the preview, if they are wanted.
    pub outputs: Vec<Output>,
    /// Where the harmonics and the sun would go, if they are not wanted.
    pub unwritten: Vec<PathBuf>,
}

impl Batch {
    pub(super) fn plan<'a>(
        &self,
        sources: &'a [Source],
        destination: &Destination,
    ) -> Result<Vec<Task<'a>>, FileError> {
        let sources = without_repeats(sources);
        let sidecars = [(HARMONICS_ENDING, self.harmonics), (SUN_ENDING, self.reading.extract_sun)];
        let sidecars_if =
            |wanted: bool| sidecars.iter().filter(move |own| own.1 == wanted).map(|own| own.0);
        let endings: Vec<_> = self.export.endings().chain(sidecars_if(true)).collect();
        if let Destination::Folder(folder) = destination {
            naming(folder, |folder| Ok(std::fs::create_dir_all(folder)?))?;
        }
        let names: Vec<_> = sources.iter().map(|source| asset_name(&source.name())).collect();
        let inputs: Vec<&Path> =
            sources.iter().flat_map(|source| source.files()).map(PathBuf::as_path).collect();
        let mut used = UsedFiles::reading(&inputs);

        let mut files_of = |name: &str| {
            let (folder, stem) = match destination {
                Destination::File(file) => {
                    (file.parent().unwrap_or(file), file.file_stem().unwrap_or_default().to_owned())
                }
                Destination::Folder(folder) => (folder.as_path(), OsString::from(name)),
            };
            let path_of =
                |ending: &str| folder.join([stem.as_os_str(), ending.as_ref()].join("".as_ref()));
            let mut paths: Vec<_> = endings.iter().map(|ending| path_of(ending)).collect();
            if let Destination::File(file) = destination {
                paths[0].clone_from(file);
            }
            let open = |path: &PathBuf| {
                let output = Output::new(path)?;
                used.claim(&output)?;
                if !self.force {
                    check_replaceable(path)?;
                }
                Ok(output)
            };
            Ok(Files {
                name: stem.to_string_lossy().into_owned(),
                outputs: paths
                    .iter()
                    .chain(&self.preview)
                    .map(open)
                    .collect::<Result<_, FileError>>()?,
                unwritten: sidecars_if(false).map(path_of).collect(),
            })
        };
        let task = |(index, clash): (usize, Option<(usize, String)>)| {
            let source = sources[index];
            let files = match clash {
                Some((other, file)) => {
                    // Two sets of faces in one folder differ only in their files.
                    let first_file = |source: &Source| {
                        source.files().first().map_or(source.path(), PathBuf::as_path).to_owned()
                    };
                    let cause = Cause::NameClash { other: first_file(sources[other]), file };
                    Err(FileError { path: first_file(source), cause })
                }
                None => files_of(&names[index]),
            };
            Task { source, files }
        };
        Ok(clashes(&names, &endings).into_iter().enumerate().map(task).collect())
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
