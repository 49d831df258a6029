//! Running a batch as a pipeline: one source is decoded while another bakes and a third is written.

use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;
use std::thread;
use std::time::Instant;

use image::RgbImage;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::ledger::Ledger;
use super::plan::{Files, Task};
use super::record::{harmonics_json, sun_json};
use super::sidecars::{outdated, sidecar_bytes};
use super::{Batch, Destination, Record, Times};
use crate::environment::{Harmonics, HdrImage, Repairs, Sun};
use crate::files::error::naming;
use crate::files::write::encode_jpeg;
use crate::files::{
    Baked, Cause, ExportError, FileError, Layout, Source, SourceFile, Staged, encode_png,
};
use crate::gpu::GpuError;
use crate::{Backend, RunError, Watcher};

/// Why a whole batch stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// The options are wrong, whatever the source.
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

/// What became of one source in [`Batch::update`].
#[derive(Debug)]
pub enum Update<'a> {
    /// Its files were current. This is the [`Record::to_json`] of the bake that made them.
    Current(Value),
    /// It was baked on this back end, or it failed.
    Baked(&'a Backend, Box<Result<Record, FileError>>),
}

/// A bake, and its backdrop if one is wanted.
type Made = (Baked, Option<RgbImage>);

/// One source in the pipeline. Its `work` is an image at first, and then a bake.
struct InProgress<T> {
    work: T,
    files: Files,
    facts: SourceFacts,
    times: Times,
}

/// What was learnt by reading a source.
struct SourceFacts {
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
        report: impl FnMut(&Source, &Backend, Result<Record, FileError>) + Send,
    ) -> Result<(), BatchError> {
        self.check(sources.len(), destination)?;
        let tasks = self.plan(sources, destination)?;
        self.run_tasks(tasks, open, watcher, report)
    }

    /// The same into a folder, but a source whose files are current for its content, these settings and
    /// this version is skipped. Those are reported first. If all are, `open` is never called.
    ///
    /// The folder's `.ovenbird-bakes.json` keeps what this needs to know.
    pub fn update(
        &self,
        sources: &[Source],
        folder: &Path,
        open: impl FnOnce() -> Result<Backend, GpuError>,
        watcher: &dyn Watcher,
        mut report: impl FnMut(&Source, Update<'_>) + Send,
    ) -> Result<(), BatchError> {
        let destination = Destination::Folder(folder.to_owned());
        self.check(sources.len(), &destination)?;
        let tasks = self.plan(sources, &destination)?;
        let fingerprints: Vec<_> =
            tasks.par_iter().map(|task| self.fingerprint(task.source)).collect();
        let mut ledger = Ledger::of(folder);
        let mut stale = Vec::new();
        for (task, fingerprint) in tasks.into_iter().zip(fingerprints) {
            let known =
                task.files.as_ref().ok().zip(fingerprint.as_deref()).filter(|_| !self.force);
            match known.and_then(|(files, fingerprint)| ledger.current(files, fingerprint)) {
                Some(record) => report(task.source, Update::Current(record)),
                None => stale.push((task, fingerprint)),
            }
        }
        if stale.is_empty() {
            return Ok(());
        }
        let (tasks, fingerprints): (Vec<_>, Vec<_>) = stale.into_iter().unzip();
        let mut fingerprints = fingerprints.into_iter();
        let outcome = self.run_tasks(tasks, open, watcher, |source, backend, outcome| {
            if let (Some(Some(fingerprint)), Ok(record)) = (fingerprints.next(), &outcome) {
                ledger.add(record, &fingerprint);
            }
            report(source, Update::Baked(backend, outcome.into()));
        });
        ledger.save();
        outcome
    }

    fn run_tasks(
        &self,
        tasks: Vec<Task<'_>>,
        open: impl FnOnce() -> Result<Backend, GpuError>,
        watcher: &dyn Watcher,
        mut report: impl FnMut(&Source, &Backend, Result<Record, FileError>) + Send,
    ) -> Result<(), BatchError> {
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
                for (source, item) in baked {
                    let item: Result<_, _> = item;
                    report(source, &reported, item.and_then(|item| self.write(item)));
                }
            });
            for (index, (source, item)) in decoded.into_iter().enumerate() {
                let watcher = |done: f32| watcher.advanced((index as f32 + done) / count);
                let item = item.and_then(|item| self.bake(source, item, &backend, &watcher));
                if watcher(1.0).is_break() || to_write.send((source, item)).is_err() {
                    return Err(RunError::Cancelled.into());
                }
            }
            Ok(())
        })
    }

    fn check(&self, sources: usize, destination: &Destination) -> Result<(), BatchError> {
        self.export.check()?;
        self.backdrop.map_or(Ok(()), |backdrop| backdrop.check())?;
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

    fn decode(&self, Task { source, files }: Task<'_>) -> Result<InProgress<HdrImage>, FileError> {
        let files = files?;
        let started = Instant::now();
        let SourceFile { image, layout, color_space } = source.open(self.reading.layout)?;
        let (image, sun) = naming(source.path(), |_| Ok(self.reading.adjust(image)?))?;
        let convention = self.export.target.convention();
        let to_world = convention.source_to_world(self.export.settings.rotation_degrees);
        let sun = sun.map(|sun| Sun {
            direction: to_world * sun.direction * self.export.target.handedness(),
            ..sun
        });
        let facts = SourceFacts { layout, color_space, repairs: image.repairs(), sun };
        let times = Times { decode: started.elapsed(), ..Times::default() };
        Ok(InProgress { work: image, files, facts, times })
    }

    fn bake(
        &self,
        source: &Source,
        InProgress { work: image, files, facts, times }: InProgress<HdrImage>,
        backend: &Backend,
        watcher: &dyn Watcher,
    ) -> Result<InProgress<Made>, FileError> {
        let started = Instant::now();
        let baked = naming(source.path(), |_| {
            let scheduler = backend.scheduler();
            let turn = self.export.settings.rotation_degrees;
            let backdrop = self.backdrop.map(|backdrop| backdrop.draw(&image, turn, scheduler));
            Ok((
                self.export.bake_as_read(&image, self.reading, scheduler, watcher)?,
                backdrop.transpose()?,
            ))
        })?;
        Ok(InProgress {
            work: baked,
            files,
            facts,
            times: Times { bake: started.elapsed(), ..times },
        })
    }

    fn write(&self, item: InProgress<Made>) -> Result<Record, FileError> {
        let InProgress { work: (baked, backdrop), files, facts, mut times } = item;
        let Files { name, outputs, unwritten } = files;
        let SourceFacts { layout, color_space, repairs, sun } = facts;
        let first_file = outputs[0].path();
        let harmonics = baked.harmonics();

        let started = Instant::now();
        let extras =
            naming(first_file, |path| self.extras(&baked, backdrop, &harmonics, sun, path))?;
        let cubes = naming(first_file, |_| Ok(baked.encode()?))?;
        times.encode = started.elapsed();

        // Every file is whole on the disk before any is renamed, so a failure leaves no mixed set.
        let started = Instant::now();
        let (cube_outputs, extra_outputs) = outputs.split_at(cubes.len());
        let staged_cubes = cubes.iter().zip(cube_outputs).map(|(cube, output)| cube.stage(output));
        let staged_extras =
            extras.iter().zip(extra_outputs).map(|(bytes, output)| output.stage(bytes));
        let staged: Vec<_> = staged_cubes.chain(staged_extras).collect::<Result<_, _>>()?;
        let bytes = staged.iter().map(Staged::bytes).collect();
        Staged::commit_set(staged, || outdated(&unwritten, first_file))?;
        times.write = started.elapsed();

        Ok(Record {
            name,
            files: outputs.iter().map(|output| output.path().to_owned()).collect(),
            bytes,
            export: *baked.export(),
            layout,
            color_space,
            repairs,
            dimmed: cubes.iter().map(|cube| cube.dimmed).sum(),
            sun,
            harmonics,
            times,
        })
    }

    /// The bytes of the files that follow the target's own in [`Files::outputs`].
    fn extras(
        &self,
        baked: &Baked,
        backdrop: Option<RgbImage>,
        harmonics: &Harmonics,
        sun: Option<Sun>,
        first_file: &Path,
    ) -> Result<Vec<Vec<u8>>, Cause> {
        let mut extras = Vec::new();
        if self.harmonics {
            extras.push(sidecar_bytes(harmonics_json(harmonics), first_file));
        }
        if self.reading.extract_sun {
            extras.push(sidecar_bytes(json!({"sun": sun_json(sun)}), first_file));
        }
        if let Some(backdrop) = backdrop {
            extras.push(encode_jpeg(&backdrop)?);
        }
        let previews = usize::from(self.previews) + usize::from(self.preview.is_some());
        if previews > 0 {
            extras.extend(std::iter::repeat_n(encode_png(&baked.preview())?, previews));
        }
        Ok(extras)
    }
}
