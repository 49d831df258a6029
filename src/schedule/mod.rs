//! Where a bake's independent rows run, and what all CPU kernels share: progress, memory and vector lanes.

mod error;
pub(crate) mod lanes;
pub(crate) mod pages;
pub(crate) mod progress;
mod rows;
mod scheduler;
pub(crate) mod sync;

pub use error::{GpuError, RunError};
pub use progress::{Cost, Unwatched, Watcher};
pub(crate) use rows::Rows;
pub use scheduler::{RowScheduler, Serial, Threads};
