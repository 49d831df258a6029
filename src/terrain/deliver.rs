//! Baking in bounded batches, straight into a [`Submit`].

use std::ops::ControlFlow;
use std::time::Duration;

use super::builders::retouch::retouch;
use super::builders::site::Site;
use super::submission::{Editing, parse_handle};
use super::{
    Builder, ChunkId, NormalJob, Submission, Submit, SubmitError, TerrainError, bake_chunks,
    check_tile_res, handle_encode, pack_normals_batch_watched,
};
use crate::{RowScheduler, RunError, Watcher};

/// The most texels baked at once, unless one tile has more. It bounds memory, and the wait to cancel.
const BATCH_TEXELS: usize = 1 << 18;
/// The pause before a full queue is tried again. A planet drains once a frame, and this is well
/// under one.
const WAIT_WHEN_FULL: Duration = Duration::from_millis(1);

/// A chunk that a planet asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Request {
    /// The handle to answer under.
    pub handle: i64,
    /// The chunk.
    pub id: ChunkId,
}

impl Request {
    /// `None` for a chunk too deep for a handle.
    pub fn new(tag: u16, id: ChunkId) -> Option<Self> {
        Some(Self { handle: handle_encode(tag, id)?, id })
    }

    /// The request that a handle stands for.
    pub fn of_handle(handle: i64) -> Result<Self, SubmitError> {
        parse_handle(handle).map(|(_, id)| Self { handle, id })
    }
}

/// Bakes `requests` and submits each surface, waiting while `sink` is full. Returns how many it took;
/// the rest had a tag that no planet holds any more.
pub fn bake_into(
    builder: &Builder,
    requests: &[Request],
    tile_res: u32,
    sink: &dyn Submit,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<usize, TerrainError> {
    check_tile_res(tile_res)?;
    let mut sender = Sender::new(sink, watcher, requests.len());
    for asked in requests.chunks(batch_len(tile_res)) {
        let batch: Vec<_> = asked.iter().filter(|request| sink.wants(request.handle)).collect();
        sender.finished += asked.len() - batch.len();
        if batch.is_empty() {
            continue;
        }
        let corners: Vec<_> = batch.iter().map(|request| request.id.corners()).collect();
        let progress = sender.progress();
        let surfaces =
            bake_chunks(builder, &corners, tile_res, scheduler, &|_| watcher.advanced(progress))?;
        for (request, surface) in batch.iter().zip(surfaces) {
            let mut submission = Submission::new(request.handle, surface)?;
            if !builder.edits.edits.is_empty() {
                submission.editing = Editing::Applied;
            }
            sender.send(submission)?;
        }
    }
    Ok(sender.taken)
}

/// Finishes the surfaces of [`Frame::unpacked`](super::Frame::unpacked), and submits all as [`bake_into`]
/// does. Those without normals get finite differences, and then the planet's edits are applied.
pub fn pack_into(
    submissions: &[Submission],
    height_scale: f32,
    sink: &dyn Submit,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<usize, TerrainError> {
    let mut sender = Sender::new(sink, watcher, submissions.len());
    for same_size in submissions.chunk_by(|a, b| a.surface.tile_res == b.surface.tile_res) {
        let tile_res = same_size[0].surface.tile_res;
        for batch in same_size.chunks(batch_len(tile_res)) {
            let without_normals =
                batch.iter().filter(|submission| submission.surface.normals.is_none());
            let jobs: Vec<_> = without_normals
                .map(|s| NormalJob {
                    corners: s.id.corners(),
                    heights: &s.surface.heights,
                    supplied: None,
                })
                .collect();
            let progress = sender.progress();
            let watcher = |_| watcher.advanced(progress);
            let mut packed =
                pack_normals_batch_watched(&jobs, tile_res, height_scale, scheduler, &watcher)?
                    .into_iter();
            for mut submission in batch.iter().cloned() {
                submission.surface.normals = submission.surface.normals.or_else(|| packed.next());
                apply_due_edits(&mut submission, height_scale);
                sender.send(submission)?;
            }
        }
    }
    Ok(sender.taken)
}

fn apply_due_edits(submission: &mut Submission, height_scale: f32) {
    let Editing::Due(edits) = &submission.editing else { return };
    let surface = &submission.surface;
    let site = Site::of_chunk(&submission.id.corners(), surface.tile_res, edits, height_scale);
    submission.surface = retouch(surface, &site, height_scale);
    submission.height_range = submission.surface.height_range();
    submission.editing = Editing::Applied;
}

/// How many chunks with this edge are baked at once: 262,144 texels of them, and at least one.
pub fn batch_len(tile_res: u32) -> usize {
    (BATCH_TEXELS / (tile_res as usize).saturating_pow(2).max(1)).max(1)
}

/// Submits surfaces one by one, and tells the watcher how far it has got.
struct Sender<'a> {
    sink: &'a dyn Submit,
    watcher: &'a dyn Watcher,
    total: usize,
    /// The chunks dealt with so far, whether or not a planet still wanted them.
    finished: usize,
    /// The surfaces that the sink accepted.
    taken: usize,
}

impl<'a> Sender<'a> {
    fn new(sink: &'a dyn Submit, watcher: &'a dyn Watcher, total: usize) -> Self {
        Self { sink, watcher, total, finished: 0, taken: 0 }
    }

    fn progress(&self) -> f32 {
        self.finished as f32 / self.total as f32
    }

    fn send(&mut self, mut submission: Submission) -> Result<(), TerrainError> {
        loop {
            if self.watcher.advanced(self.progress()) == ControlFlow::Break(()) {
                return Err(RunError::Cancelled.into());
            }
            let Err(refusal) = self.sink.submit(submission) else {
                self.taken += 1;
                break;
            };
            match refusal.error {
                // An edit has outdated the request, or its planet is gone.
                SubmitError::ForeignTag(_) => break,
                SubmitError::Full(_) => std::thread::sleep(WAIT_WHEN_FULL),
                error => return Err(error.into()),
            }
            submission = refusal.submission;
        }
        self.finished += 1;
        Ok(())
    }
}
