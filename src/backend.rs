//! The one place where a back end is chosen.

use std::fmt;
use std::time::Duration;

use crate::gpu::{Adapter, Gpu, GpuError};
use crate::schedule::{Cost, RowScheduler, RunError, Threads};

/// The CPU time above which a GPU is expected to finish first. Finding and opening one has been
/// reported at 0.4 s to 4.5 s, whose geometric mean is 1.3 s. If it then bakes in a third of the
/// CPU's time t, which allows for the transfers, it wins when t > 1.3 s + t / 3.
const REPAYS_A_GPU: Duration = Duration::from_secs(2);

/// Which back end a user asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum BackendChoice {
    /// A hardware GPU if there is one and the work repays opening it, else the CPU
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

/// A back end that was opened for one piece of work. It displays as both of its parts.
#[derive(Debug, Clone)]
pub struct Chosen {
    /// Where to bake.
    pub backend: Backend,
    /// Why there.
    pub reason: Reason,
}

/// Why a back end was chosen. Each duration is the estimate for the CPU, on all its threads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The user named it.
    Asked,
    /// The work is a user's WGSL, which has no CPU form.
    NeedsGpu,
    /// The CPU should be done before a GPU would, so none was looked for.
    LittleWork(Duration),
    /// The work repays opening a GPU.
    MuchWork(Duration),
    /// The work would repay a GPU, but no hardware one could be opened.
    NoHardware(Duration),
}

impl Backend {
    /// Opens what `choice` asks for, to keep: [`BackendChoice::Auto`] takes any hardware GPU. Only
    /// [`BackendChoice::Gpu`] can fail.
    pub fn open(choice: BackendChoice) -> Result<Self, GpuError> {
        Self::among(choice, wgpu::Backends::all())
    }

    /// Opens a back end for this much work and no more, so [`BackendChoice::Auto`] takes whichever
    /// should finish first. `Settings::estimated_cost` and `Builder::estimated_cost` give the cost.
    pub fn open_for(choice: BackendChoice, cost: Cost) -> Result<Chosen, GpuError> {
        if choice != BackendChoice::Auto {
            return Ok(Chosen { backend: Self::open(choice)?, reason: Reason::Asked });
        }
        // Threads beyond the cores add nothing.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = rayon::current_num_threads().min(cores);
        Ok(quickest(cost, threads, || hardware(wgpu::Backends::all())))
    }

    /// Opens a back end for a user's WGSL, so [`BackendChoice::Auto`] takes a software adapter too.
    pub fn open_for_wgsl(choice: BackendChoice) -> Result<Chosen, RunError> {
        let reason = match choice {
            BackendChoice::Cpu => return Err(RunError::NeedsGpu),
            BackendChoice::Gpu => Reason::Asked,
            BackendChoice::Auto => Reason::NeedsGpu,
        };
        Ok(Chosen { backend: Self::Gpu(Gpu::new().map_err(RunError::for_wgsl)?), reason })
    }

    pub(crate) fn among(choice: BackendChoice, apis: wgpu::Backends) -> Result<Self, GpuError> {
        match choice {
            BackendChoice::Cpu => Ok(Self::Cpu),
            BackendChoice::Gpu => Gpu::among(apis).map(Self::Gpu),
            BackendChoice::Auto => Ok(hardware(apis).map_or(Self::Cpu, Self::Gpu)),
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

fn hardware(apis: wgpu::Backends) -> Option<Gpu> {
    Gpu::open(&Adapter::best(apis).filter(Adapter::is_hardware)?).ok()
}

fn quickest(cost: Cost, threads: usize, open_hardware: impl FnOnce() -> Option<Gpu>) -> Chosen {
    let cpu_time = Duration::from_nanos(cost / threads as Cost);
    if cpu_time <= REPAYS_A_GPU {
        return Chosen { backend: Backend::Cpu, reason: Reason::LittleWork(cpu_time) };
    }
    match open_hardware() {
        Some(gpu) => Chosen { backend: Backend::Gpu(gpu), reason: Reason::MuchWork(cpu_time) },
        None => Chosen { backend: Backend::Cpu, reason: Reason::NoHardware(cpu_time) },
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

impl fmt::Display for Chosen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reason {
            Reason::Asked => write!(f, "{}", self.backend),
            reason => write!(f, "{}, since {reason}", self.backend),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let work = |time: &Duration| match time.as_secs_f32() {
            ..0.1 => "under 0.1 s of CPU work".to_owned(),
            seconds => format!("about {seconds:.1} s of CPU work"),
        };
        match self {
            Self::Asked => write!(f, "it was asked for"),
            Self::NeedsGpu => write!(f, "WGSL needs an adapter"),
            Self::LittleWork(time) => write!(f, "{} would not repay opening a GPU", work(time)),
            Self::MuchWork(time) => write!(f, "{} repays opening a GPU", work(time)),
            Self::NoHardware(time) => write!(f, "no hardware GPU was found for {}", work(time)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::test_gpu;

    const TEN_SECONDS: Cost = 10_000_000_000;

    #[test]
    fn enough_cores_make_the_same_work_too_little_to_look_for_a_gpu() {
        let chosen = quickest(TEN_SECONDS, 8, || panic!("a GPU was looked for"));
        assert!(matches!(chosen.backend, Backend::Cpu));
        assert_eq!(chosen.reason, Reason::LittleWork(Duration::from_millis(1250)));
    }

    #[test]
    fn much_work_takes_hardware_where_there_is_some() {
        let cpu_time = Duration::from_secs(5);
        let without = quickest(TEN_SECONDS, 2, || None);
        assert!(matches!(without.backend, Backend::Cpu));
        assert_eq!(without.reason, Reason::NoHardware(cpu_time));
        let Some(gpu) = test_gpu() else { return };
        let with = quickest(TEN_SECONDS, 2, || Some(gpu));
        assert!(matches!(with.backend, Backend::Gpu(_)));
        assert_eq!(with.reason, Reason::MuchWork(cpu_time));
    }
}
