//! What a self-test found.

use std::time::Duration;

use crate::environment::EnvError;
use crate::gpu::{Gpu, GpuError};
use crate::terrain::{TerrainError, WgslError};

/// The errors and the times of one device.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The adapter's name, API and kind.
    pub adapter: String,
    /// If false, the adapter runs on the CPU, and its times say nothing of any GPU.
    pub is_hardware: bool,
    /// Each comparison with the CPU.
    pub checks: Vec<Check>,
    /// Each time that was taken.
    pub timings: Vec<Timing>,
}

/// How far one result is from the CPU's.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// What was baked.
    pub name: String,
    /// What `error` is, with its unit.
    pub measure: &'static str,
    /// NaN if the result holds one.
    pub error: f32,
    /// The most that passes.
    pub limit: f32,
}

/// How long something took.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// What was timed.
    pub name: String,
    /// By which clock.
    pub clock: Clock,
    /// For what can be repeated, the median of a few runs.
    pub time: Duration,
}

/// What a [`Timing`] counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// All that the caller waits for, with the transfers.
    Wall,
    /// The device's timestamps, from the start of the first dispatch to the end of the last.
    Device,
}

/// Why a self-test could not run to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SelfTestError {
    /// The device could not be opened, or failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A lighting bake failed.
    #[error("a lighting bake failed: {0}")]
    Environment(#[from] EnvError),
    /// A terrain bake failed.
    #[error("a terrain bake failed: {0}")]
    Terrain(#[from] TerrainError),
    /// The test's own WGSL was refused.
    #[error(transparent)]
    Wgsl(#[from] WgslError),
}

impl Report {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            adapter: gpu.to_string(),
            is_hardware: gpu.is_hardware(),
            checks: Vec::new(),
            timings: Vec::new(),
        }
    }

    /// Whether every check does.
    pub fn passes(&self) -> bool {
        self.checks.iter().all(Check::passes)
    }

    pub(super) fn add_time(&mut self, name: &str, clock: Clock, time: Duration) {
        self.timings.push(Timing { name: name.to_owned(), clock, time });
    }
}

impl Check {
    /// Whether the error is within its limit, which NaN never is.
    pub fn passes(&self) -> bool {
        self.error <= self.limit
    }
}
