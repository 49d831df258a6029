//! Adapters, devices, and the measuring of what runs on them. Knows nothing of what the shaders compute.

// From the bottom up: `device` opens a `Gpu` and compiles for it, `record` makes buffers and
// dispatches and never blocks, and `driver` alone submits and waits.
mod adapter;
#[cfg(feature = "count")]
mod count;
mod device;
mod driver;
mod error_scope;
mod probe;
mod record;
mod shader;
#[cfg(test)]
mod testing;

pub use crate::schedule::GpuError;
pub use adapter::Adapter;
#[cfg(feature = "count")]
pub use count::{Counter, DispatchCount};
pub use device::{Gpu, Tuning};
pub(crate) use driver::{Commands, Job, Kernel};
pub use driver::{DeviceTimes, Profiler};
pub(crate) use record::{Dispatch, Resident, TABLE_EDGE, layered_texture};
pub(crate) use shader::{Shader, WORKGROUP_SIZE, shader, shared_struct};
#[cfg(test)]
pub(crate) use testing::{faulty_gpu, test_gpu};
