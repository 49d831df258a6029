//! Adapters, pipelines, dispatch and readback. Knows nothing of what the shaders compute.

mod adapter;
mod device;
mod dispatch;
mod job;
mod resident;
mod shader;
mod textures;

pub use adapter::Adapter;
pub use device::Gpu;
pub(crate) use dispatch::Dispatch;
pub use job::Job;
pub(crate) use resident::Resident;
pub(crate) use shader::{Shader, shader, shared_struct};
pub(crate) use textures::{TABLE_EDGE, layered_texture};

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
