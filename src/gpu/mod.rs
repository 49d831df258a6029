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

pub use crate::schedule::GpuError;
pub use adapter::Adapter;
#[cfg(feature = "count")]
pub use count::{Counter, DispatchCount};
pub use device::{Gpu, Tuning};
pub use driver::{DeviceTimes, Profiler};
pub(crate) use driver::{Job, Kernel};
pub(crate) use record::{Dispatch, Resident, TABLE_EDGE, layered_texture};
pub(crate) use shader::{Shader, shader, shared_struct};

/// The device of the unit tests. Having none is a failure under `scripts/test`.
#[cfg(test)]
pub(crate) fn test_gpu() -> Option<Gpu> {
    let gpu = Gpu::new().ok();
    let is_required = std::env::var_os("OVENBIRD_REQUIRE_GPU").is_some();
    assert!(gpu.is_some() || !is_required, "there is no adapter");
    gpu
}
