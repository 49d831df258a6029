//! Adapters, pipelines, dispatch and readback. Knows nothing of what the shaders compute.

mod adapter;
mod device;
mod dispatch;
mod job;
mod kernel;
mod resident;
mod shader;
mod textures;

pub use crate::schedule::GpuError;
pub use adapter::Adapter;
pub use device::{Gpu, Tuning};
pub(crate) use dispatch::Dispatch;
pub(crate) use job::Job;
pub(crate) use kernel::Kernel;
pub(crate) use resident::Resident;
pub(crate) use shader::{Shader, shader, shared_struct};
pub(crate) use textures::{TABLE_EDGE, layered_texture};
