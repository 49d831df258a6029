use crate::gpu::GpuError;

/// Why a bake with valid input stopped before its end.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The bake's [`Watcher`](crate::Watcher) asked it to stop.
    #[error("the bake was cancelled")]
    Cancelled,
    /// The system refused an allocation.
    #[error("out of memory: {bytes} bytes were refused")]
    OutOfMemory {
        /// The size asked for.
        bytes: usize,
    },
    /// A [`RowScheduler`](crate::RowScheduler) returned before it had run every row.
    #[error("the scheduler left {skipped} of {rows} rows unbaked")]
    RowsSkipped {
        /// The rows that did not run.
        skipped: usize,
        /// The rows handed over.
        rows: usize,
    },
    /// The kernel is a user's WGSL, which has no Rust form.
    #[error(
        "a WGSL builder needs a GPU adapter, even a software one; the CPU back end cannot run it"
    )]
    NeedsGpu,
    /// The system refused a thread.
    #[error("no thread could be started: {0}")]
    NoThread(String),
    /// The device failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

impl RunError {
    /// The error for a device that a user's WGSL could not get: the CPU is no way out for it.
    pub fn for_wgsl(error: GpuError) -> Self {
        if error == GpuError::NoAdapter { Self::NeedsGpu } else { error.into() }
    }
}
