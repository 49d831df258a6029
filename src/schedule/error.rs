//! Why a bake stopped.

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
    /// A texture's encoder failed.
    #[error("the texels could not be encoded: {0}")]
    Encoder(String),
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

/// Why a device could not be opened or used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// No driver offers compute shaders.
    #[error(
        "no GPU adapter was found: install a Vulkan, Metal or DirectX 12 driver, or use the CPU back end"
    )]
    NoAdapter,
    /// The adapter that was asked for is not among those found.
    #[error("no adapter matches {wanted:?}; found: {}", if found.is_empty() { "none".into() } else { found.join("; ") })]
    NoSuchAdapter {
        /// The index or part of a name that was given.
        wanted: String,
        /// The adapters that there are.
        found: Vec<String>,
    },
    /// The adapter gave no device.
    #[error("{adapter} could not be opened: {cause}")]
    Open {
        /// The adapter's description.
        adapter: String,
        /// wgpu's message.
        cause: String,
    },
    /// The device refused an allocation.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The device stopped answering.
    #[error("the GPU device was lost: {0}")]
    Lost(String),
    /// Device time was asked of a device without `wgpu::Features::TIMESTAMP_QUERY`.
    #[error("the GPU device has no timestamp queries, so its work cannot be timed")]
    NoTimestamps,
    /// wgpu or the driver rejected the work.
    #[error("the GPU rejected the work: {0}")]
    Rejected(String),
}

impl From<wgpu::Error> for GpuError {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OutOfMemory,
            other => {
                Self::Rejected(other.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
            }
        }
    }
}
