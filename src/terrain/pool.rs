//! A thread pool for chunks.

use super::{Builder, Request, Submit, TerrainError, bake_into};
use crate::{RowScheduler, RunError, Threads, Unwatched};

/// CPU threads of its own, so that chunks never queue behind other work in rayon's global pool. It
/// is a [`RowScheduler`], and the one that a [`Baker`](crate::Baker) without a GPU bakes on.
#[derive(Debug)]
pub struct BakePool(rayon::ThreadPool);

impl BakePool {
    /// Starts `threads` threads, or with 0, one for each core.
    pub fn new(threads: usize) -> Result<Self, RunError> {
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("ovenbird-{index}"));
        builder.build().map(Self).map_err(|error| RunError::NoThread(error.to_string()))
    }

    /// [`bake_into`] on this pool. It returns when the last surface has been submitted.
    pub fn bake(
        &self,
        builder: &Builder,
        requests: &[Request],
        tile_res: u32,
        sink: &dyn Submit,
    ) -> Result<usize, TerrainError> {
        bake_into(builder, requests, tile_res, sink, self, &Unwatched)
    }
}

impl RowScheduler for BakePool {
    fn for_each_row(&self, rows: usize, bake_row: &(dyn Fn(usize) + Sync)) {
        self.0.install(|| Threads.for_each_row(rows, bake_row));
    }
}
