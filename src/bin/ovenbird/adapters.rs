//! The options that pick a back end, and `ovenbird adapters`.

use ovenbird::gpu::{Adapter, GpuError};
use ovenbird::terrain::Builder;
use ovenbird::{Backend, BackendChoice, Chosen, Cost, Gpu, Reason};

use crate::outcome::Outcome;
use crate::terminal;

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
        if self.adapter.is_some() && self.is_cpu() {
            return Err("--adapter picks a GPU, so it cannot go with --backend cpu".into());
        }
        Ok(())
    }

    /// The back end for this much work.
    pub fn open_for(&self, cost: Cost) -> Result<Chosen, GpuError> {
        match self.adapter {
            None => Backend::open_for(self.backend, cost),
            Some(_) => {
                Ok(Chosen { backend: Backend::Gpu(self.open_gpu()?), reason: Reason::Asked })
            }
        }
    }

    /// The back end for this many chunks.
    pub fn open_for_chunks(
        &self,
        builder: &Builder,
        chunks: usize,
        tile_res: u32,
    ) -> Outcome<Chosen> {
        self.check()?;
        if builder.needs_gpu() && self.adapter.is_none() {
            return Ok(Backend::open_for_wgsl(self.backend)?);
        }
        Ok(self.open_for(builder.estimated_cost(tile_res).saturating_mul(chunks as Cost))?)
    }

    /// The adapter that was named, or else the best, even a software one.
    pub fn open_gpu(&self) -> Result<Gpu, GpuError> {
        match &self.adapter {
            None => Gpu::new(),
            Some(wanted) => Gpu::open(&Adapter::find(wanted)?),
        }
    }

    pub fn is_cpu(&self) -> bool {
        self.backend == BackendChoice::Cpu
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
