//! Which files each source of a batch is written to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::names::distinct_names;
use super::{Batch, Destination};
use crate::files::decode::is_baked_exr;
use crate::files::error::naming;
use crate::files::output::UsedFiles;
use crate::files::{Cause, FileError, Output, Source};

const HARMONICS_ENDING: &str = "_sh.json";
const SUN_ENDING: &str = "_sun.json";

pub(super) struct Task<'a> {
    pub source: &'a Source,
    pub name: String,
    /// The target's files, then the harmonics, the sun and the preview, if they are wanted.
    pub outputs: Result<Vec<Output>, FileError>,
}

impl Batch {
    /// A source that is listed twice is baked once.
    pub(super) fn plan<'a>(
        &self,
        sources: &'a [Source],
        destination: &Destination,
    ) -> Result<Vec<Task<'a>>, FileError> {
        let mut seen = HashSet::new();
        let is_new = |source: &&Source| {
            let files =
                source.files().iter().map(|file| file.canonicalize().unwrap_or(file.clone()));
            let files: Vec<_> = files.collect();
            seen.insert(if files.is_empty() { vec![source.path().to_owned()] } else { files })
        };
        let sources: Vec<_> = sources.iter().filter(is_new).collect();
        let mut endings: Vec<_> = self.export.endings().collect();
        endings.extend(self.harmonics.then_some(HARMONICS_ENDING));
        endings.extend(self.reading.extract_sun.then_some(SUN_ENDING));

        let named: Vec<(String, Vec<PathBuf>)> = match destination {
            Destination::File(path) => {
                let stem = path.file_stem().unwrap_or_default();
                let beside =
                    |ending: &&str| path.with_file_name([stem, ending.as_ref()].join("".as_ref()));
                let paths = [path.clone()].into_iter().chain(endings[1..].iter().map(beside));
                vec![(stem.to_string_lossy().into_owned(), paths.collect()); sources.len()]
            }
            Destination::Folder(folder) => {
                naming(folder, |folder| Ok(std::fs::create_dir_all(folder)?))?;
                let paths: Vec<_> = sources.iter().map(|source| source.namesake()).collect();
                let paths: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
                let files = |name: String| {
                    let paths = endings.iter().map(|ending| folder.join(format!("{name}{ending}")));
                    (name.clone(), paths.collect())
                };
                distinct_names(&paths, &endings).into_iter().map(files).collect()
            }
        };

        let inputs: Vec<&Path> =
            sources.iter().flat_map(|source| source.files()).map(PathBuf::as_path).collect();
        let mut used = UsedFiles::reading(&inputs);
        let task = |(source, (name, paths)): (&'a Source, (String, Vec<PathBuf>))| {
            let open = |path: &PathBuf| {
                let output = Output::new(path)?;
                used.claim(&output)?;
                // Only a name that the user typed may replace a picture of theirs.
                let is_typed = matches!(destination, Destination::File(typed) if typed == path);
                if !is_typed && is_baked_exr(path) == Some(false) {
                    return Err(FileError { path: path.clone(), cause: Cause::NotOurs });
                }
                Ok(output)
            };
            Task { source, name, outputs: paths.iter().chain(&self.preview).map(open).collect() }
        };
        Ok(sources.into_iter().zip(named).map(task).collect())
    }
}
