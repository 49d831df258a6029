use ovenbird::gpu::{Adapter, GpuError};
use ovenbird::{Backend, BackendChoice, Gpu, RunError};

use crate::{Outcome, terminal};

#[derive(clap::Args)]
pub struct BackendArgs {
    /// Where to bake
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    backend: BackendChoice,
    /// Bake on this adapter: its number in `ovenbird adapters`, or part of its name
    #[arg(long)]
    adapter: Option<String>,
}

impl BackendArgs {
    pub fn check(&self) -> Outcome {
        if self.adapter.is_some() && self.backend == BackendChoice::Cpu {
            return Err("--adapter picks a GPU, so it cannot go with --backend cpu".into());
        }
        Ok(())
    }

    pub fn open(&self) -> Result<Backend, GpuError> {
        match &self.adapter {
            None => Backend::open(self.backend),
            Some(wanted) => Ok(Backend::Gpu(Gpu::open(&Adapter::find(wanted)?)?)),
        }
    }

    /// Where the work has no CPU form, `auto` takes a software adapter too.
    pub fn open_for(&self, needs_gpu: bool) -> Outcome<Backend> {
        self.check()?;
        match (&self.adapter, self.backend) {
            (None, BackendChoice::Cpu) if needs_gpu => Err(RunError::NeedsGpu.into()),
            (None, _) if needs_gpu => Ok(Backend::Gpu(Gpu::new().map_err(RunError::for_wgsl)?)),
            _ => Ok(self.open()?),
        }
    }
}

pub fn list() -> Outcome {
    let adapters = Adapter::all();
    if adapters.is_empty() {
        terminal::tell("No GPU adapter was found; `--backend auto` bakes on the CPU.");
    }
    adapters
        .iter()
        .enumerate()
        .try_for_each(|(index, adapter)| terminal::print(format_args!("{index}: {adapter}")))
}
