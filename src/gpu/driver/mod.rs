//! Running what was recorded. Only `submission` submits to the queue and waits for the device.

mod job;
mod kernel;
mod profiler;
mod submission;

pub(crate) use job::Job;
pub(crate) use kernel::Kernel;
pub use profiler::{DeviceTimes, Profiler};
pub(crate) use submission::Commands;
