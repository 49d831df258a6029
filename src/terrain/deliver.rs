//! Baking in bounded batches, straight into a [`Submit`].

use std::ops::ControlFlow;
use std::time::Duration;

use super::{
    Builder, ChunkId, NormalJob, Submission, Submit, SubmitError, TerrainError, bake_chunks,
    check_tile_res, handle_encode, pack_normals_batch_watched,
};
use crate::{RowScheduler, RunError, Watcher};

/// The most texels baked at once, unless one tile has more. It bounds memory, and the wait to cancel.
const BATCH_TEXELS: usize = 1 << 18;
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
    let mut courier = Courier { sink, watcher, total: requests.len(), handed: 0, taken: 0 };
    for asked in requests.chunks(batch_len(tile_res)) {
        let batch: Vec<_> = asked.iter().filter(|request| sink.wants(request.handle)).collect();
        courier.handed += asked.len() - batch.len();
        if batch.is_empty() {
            continue;
        }
        let corners: Vec<_> = batch.iter().map(|request| request.id.corners()).collect();
        let done = courier.done();
        let surfaces =
            bake_chunks(builder, &corners, tile_res, scheduler, &|_| watcher.advanced(done))?;
        for (request, surface) in batch.iter().zip(surfaces) {
            courier.hand_over(Submission::new(request.handle, surface)?)?;
        }
    }
    Ok(courier.taken)
}

/// Gives finite-difference normals to the surfaces that have none, and submits all as [`bake_into`] does.
pub fn pack_into(
    submissions: &[Submission],
    height_scale: f32,
    sink: &dyn Submit,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<usize, TerrainError> {
    let mut courier = Courier { sink, watcher, total: submissions.len(), handed: 0, taken: 0 };
    for alike in submissions.chunk_by(|a, b| a.surface.tile_res == b.surface.tile_res) {
        let tile_res = alike[0].surface.tile_res;
        for batch in alike.chunks(batch_len(tile_res)) {
            let bare = batch.iter().filter(|submission| submission.surface.normals.is_none());
            let jobs: Vec<_> = bare
                .map(|s| NormalJob {
                    corners: s.id.corners(),
                    heights: &s.surface.heights,
                    supplied: None,
                })
                .collect();
            let done = courier.done();
            let watcher = |_| watcher.advanced(done);
            let mut packed =
                pack_normals_batch_watched(&jobs, tile_res, height_scale, scheduler, &watcher)?
                    .into_iter();
            for mut submission in batch.iter().cloned() {
                submission.surface.normals = submission.surface.normals.or_else(|| packed.next());
                courier.hand_over(submission)?;
            }
        }
    }
    Ok(courier.taken)
}

/// How many chunks with this edge are baked at once: 262,144 texels of them, and at least one.
pub fn batch_len(tile_res: u32) -> usize {
    (BATCH_TEXELS / (tile_res as usize).saturating_pow(2).max(1)).max(1)
}

struct Courier<'a> {
    sink: &'a dyn Submit,
    watcher: &'a dyn Watcher,
    total: usize,
    handed: usize,
    taken: usize,
}

impl Courier<'_> {
    fn done(&self) -> f32 {
        self.handed as f32 / self.total as f32
    }

    fn hand_over(&mut self, mut submission: Submission) -> Result<(), TerrainError> {
        loop {
            if self.watcher.advanced(self.done()) == ControlFlow::Break(()) {
                return Err(RunError::Cancelled.into());
            }
            match self
                .sink
                .submit(submission)
                .map_err(|refusal| (refusal.error, refusal.submission))
            {
                Ok(()) => self.taken += 1,
                Err((SubmitError::ForeignTag(_), _)) => {}
                Err((SubmitError::Full(_), again)) => {
                    submission = again;
                    std::thread::sleep(WAIT_WHEN_FULL);
                    continue;
                }
                Err((error, _)) => return Err(error.into()),
            }
            self.handed += 1;
            return Ok(());
        }
    }
}
