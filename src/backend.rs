//! The one place where a back end is chosen.

use std::fmt;

use crate::gpu::{Adapter, Gpu, GpuError};
use crate::{RowScheduler, Threads};

/// Which back end a user asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum BackendChoice {
    /// A hardware GPU if there is one, else the CPU
    #[default]
    Auto,
    /// Any adapter, a software one included; an error where there is none
    Gpu,
    /// All CPU cores
    Cpu,
}

/// An open back end.
#[derive(Debug, Clone)]
pub enum Backend {
    /// [`Threads`]
    Cpu,
    /// A device.
    Gpu(Gpu),
}

impl Backend {
    /// Opens what `choice` asks for. Only [`BackendChoice::Gpu`] can fail.
    pub fn open(choice: BackendChoice) -> Result<Self, GpuError> {
        Self::among(choice, wgpu::Backends::all())
    }

    pub(crate) fn among(choice: BackendChoice, apis: wgpu::Backends) -> Result<Self, GpuError> {
        match choice {
            BackendChoice::Cpu => Ok(Self::Cpu),
            BackendChoice::Gpu => Gpu::among(apis).map(Self::Gpu),
            BackendChoice::Auto => Ok(Adapter::best(apis)
                .filter(Adapter::is_hardware)
                .and_then(|adapter| Gpu::open(&adapter).ok())
                .map_or(Self::Cpu, Self::Gpu)),
        }
    }

    /// The scheduler to hand to a bake.
    pub fn scheduler(&self) -> &dyn RowScheduler {
        match self {
            Self::Cpu => &Threads,
            Self::Gpu(gpu) => gpu,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => write!(f, "cpu ({} threads)", rayon::current_num_threads()),
            Self::Gpu(gpu) => write!(f, "gpu: {gpu}"),
        }
    }
}
