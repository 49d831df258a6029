//! From sources on disk to a target's files: one is decoded while another bakes and a third is written.

mod names;
mod plan;
mod record;
mod sidecars;

use std::path::PathBuf;
use std::sync::mpsc::sync_channel;
use std::thread;
use std::time::{Duration, Instant};

use plan::{Files, Task};
pub use record::{Record, Times};
use record::{harmonics_json, sun_json};
use serde_json::json;
use sidecars::{outdated, sidecar_bytes};

use super::error::naming;
use super::{
    Baked, Export, ExportError, FileError, Layout, Reading, Source, SourceFile, Staged, encode_png,
};
use crate::environment::{HdrImage, Repairs, Sun};
use crate::gpu::GpuError;
use crate::{Backend, RunError, Watcher};

/// What to make of each of some sources.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Batch {
    /// How each source is read. With `extract_sun`, `NAME_sun.json` is written too.
    pub reading: Reading,
    /// What is baked and written.
    pub export: Export,
    /// Writes `NAME_sh.json` too.
    pub harmonics: bool,
    /// Where to draw the bake, if there is only one source.
    pub preview: Option<PathBuf>,
    /// Replaces files that Ovenbird did not write. A source is never replaced.
    pub force: bool,
}

/// Where a batch goes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    /// The target's first file, for one source. The others go beside it.
    File(PathBuf),
    /// A folder, which is made if it is missing. Files are named after their sources.
    Folder(PathBuf),
}

/// Why a whole batch stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// No source could be baked so.
    #[error(transparent)]
    Export(#[from] ExportError),
    /// The folder could not be made.
    #[error(transparent)]
    File(#[from] FileError),
    /// There is no back end, or the watcher cancelled.
    #[error(transparent)]
    Run(#[from] RunError),
    /// Several sources were given where one file is named.
    #[error("{} is one file, but there are {sources} sources", file.display())]
    OneFile {
        /// The destination or the preview.
        file: PathBuf,
        /// How many were given.
        sources: usize,
    },
}

/// A source on its way, as an image and then as a bake.
struct Passing<T> {
    work: T,
    files: Files,
    found: Found,
    times: Times,
}

/// What reading a source found.
struct Found {
    layout: Layout,
    color_space: String,
    repairs: Option<Repairs>,
    sun: Option<Sun>,
}

impl Batch {
    /// Bakes every source on the back end that `open` gives while the first is being decoded. `report`
    /// gets each outcome in order, on another thread. A source that fails replaces no file and does not
    /// stop the others.
    pub fn run(
        &self,
        sources: &[Source],
        destination: &Destination,
        open: impl FnOnce() -> Result<Backend, GpuError>,
        watcher: &dyn Watcher,
        mut report: impl FnMut(&Source, &Backend, Result<Record, FileError>) + Send,
    ) -> Result<(), BatchError> {
        self.check(sources.len(), destination)?;
        let tasks = self.plan(sources, destination)?;
        let count = tasks.len() as f32;
        thread::scope(|scope| {
            // Channels without room keep at most two sources and two bakes in memory.
            let (to_bake, decoded) = sync_channel(0);
            let (to_write, baked) = sync_channel(0);
            scope.spawn(move || {
                tasks
                    .into_iter()
                    .try_for_each(|task| to_bake.send((task.source, self.decode(task))).ok())
            });
            let backend = open().map_err(RunError::from)?;
            let reported = backend.clone();
            scope.spawn(move || {
                for (source, passing) in baked {
                    let passing: Result<_, _> = passing;
                    report(source, &reported, passing.and_then(|passing| self.write(passing)));
                }
            });
            for (index, (source, passing)) in decoded.into_iter().enumerate() {
                let watcher = |done: f32| watcher.advanced((index as f32 + done) / count);
                let passing =
                    passing.and_then(|passing| self.bake(source, passing, &backend, &watcher));
                if watcher(1.0).is_break() || to_write.send((source, passing)).is_err() {
                    return Err(RunError::Cancelled.into());
                }
            }
            Ok(())
        })
    }

    fn check(&self, sources: usize, destination: &Destination) -> Result<(), BatchError> {
        self.export.check()?;
        HdrImage::check_exposure(self.reading.exposure_stops).map_err(ExportError::from)?;
        let file = match destination {
            Destination::File(file) => Some(file),
            Destination::Folder(_) => self.preview.as_ref(),
        };
        match file {
            Some(file) if sources > 1 => Err(BatchError::OneFile { file: file.clone(), sources }),
            _ => Ok(()),
        }
    }

    fn decode(&self, Task { source, files }: Task<'_>) -> Result<Passing<HdrImage>, FileError> {
        let files = files?;
        let ((work, found), decode) = timed(|| {
            let SourceFile { image, layout, color_space } = source.open(self.reading.layout)?;
            let (image, sun) = naming(source.path(), |_| Ok(self.reading.adjust(image)?))?;
            let convention = self.export.target.convention();
            let turn = convention.source_to_world(self.export.settings.rotation_degrees);
            let sun = sun.map(|sun| Sun { direction: turn * sun.direction, ..sun });
            let found = Found { layout, color_space, repairs: image.repairs(), sun };
            Ok((image, found))
        })?;
        Ok(Passing { work, files, found, times: Times { decode, ..Times::default() } })
    }

    fn bake(
        &self,
        source: &Source,
        Passing { work: image, files, found, times }: Passing<HdrImage>,
        backend: &Backend,
        watcher: &dyn Watcher,
    ) -> Result<Passing<Baked>, FileError> {
        let run = |_: &_| Ok(self.export.bake(&image, backend.scheduler(), watcher)?);
        let (work, bake) = timed(|| naming(source.path(), run))?;
        Ok(Passing { work, files, found, times: Times { bake, ..times } })
    }

    fn write(&self, passing: Passing<Baked>) -> Result<Record, FileError> {
        let Passing { work: baked, files: Files { name, outputs, unwritten }, found, times } =
            passing;
        let Found { layout, color_space, repairs, sun } = found;
        let first_file = outputs[0].path();
        let harmonics = baked.harmonics();
        let encode = |_: &_| {
            let sidecars = [
                self.harmonics.then(|| harmonics_json(&harmonics)),
                self.reading.extract_sun.then(|| json!({"sun": sun_json(sun)})),
            ];
            let mut extras: Vec<_> = sidecars
                .into_iter()
                .flatten()
                .map(|json| sidecar_bytes(json, first_file))
                .collect();
            extras.extend(self.preview.as_ref().map(|_| encode_png(&baked.preview())).transpose()?);
            Ok((baked.encode()?, extras))
        };
        let ((files, extras), encode) = timed(|| naming(first_file, encode))?;

        // All are whole on the disk before the first takes its name, so that a failure leaves no mixed set.
        let ((), write) = timed(|| {
            let cubes = files.iter().zip(&outputs).map(|(file, output)| file.stage(output));
            let extras = extras
                .iter()
                .zip(&outputs[files.len()..])
                .map(|(bytes, output)| output.stage(bytes));
            let staged = cubes.chain(extras).collect::<Result<_, _>>()?;
            Staged::commit_set(staged, || outdated(&unwritten, first_file))
        })?;
        Ok(Record {
            name,
            files: outputs.iter().map(|output| output.path().to_owned()).collect(),
            layout,
            color_space,
            repairs,
            dimmed: files.iter().map(|file| file.dimmed).sum(),
            sun,
            harmonics,
            times: Times { encode, write, ..times },
        })
    }
}

fn timed<T>(work: impl FnOnce() -> Result<T, FileError>) -> Result<(T, Duration), FileError> {
    let started = Instant::now();
    Ok((work()?, started.elapsed()))
}
