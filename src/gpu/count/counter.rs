//! Collecting each dispatch's counts.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePass, ComputePipeline, ShaderSource};

use super::instrument::instrument;
use crate::gpu::device::Gpu;
use crate::gpu::driver::Commands;
use crate::gpu::probe::Probe;
use crate::gpu::record::create_buffer;
use crate::schedule::GpuError;
use crate::schedule::sync::lock;

/// The words of `CountTally` in `count.wgsl`, and its bind group there.
type Tally = [u32; 4];
const TALLY_GROUP: u32 = 1;

/// Counts the instructions of every dispatch of the bakes and the `Rebaker`s that are given its
/// [`gpu`](Self::gpu). The shaders count for themselves as they run, so any adapter gives the same
/// figures. Each needs one more storage binding, and four more bytes of workgroup memory.
#[derive(Debug)]
pub struct Counter {
    gpu: Gpu,
    tallies: Arc<Tallies>,
}

/// What one dispatch did, in estimated instructions.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DispatchCount {
    /// Its shader's name.
    pub label: String,
    /// The invocations that were started.
    pub invocations: u64,
    /// The longest chain of dependent work: the most that an invocation ran, or waited for at
    /// barriers. No GPU finishes sooner, however wide it is. It leaves out the time that an
    /// invocation idles while others of its warp take another branch.
    pub chain: u64,
    /// What all invocations ran together.
    pub work: u64,
}

impl Counter {
    /// Prepares to count on the device of `gpu`, with its tuning.
    pub fn new(gpu: &Gpu) -> Self {
        let tallies = Arc::new(Tallies { device: gpu.device.clone(), recorded: Mutex::default() });
        Self { gpu: gpu.probed(tallies.clone()), tallies }
    }

    /// The same device, with shaders that count.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Waits for the dispatches recorded since the last call, and returns their counts in order.
    /// Submit them first.
    pub fn take(&self) -> Result<Vec<DispatchCount>, GpuError> {
        let recorded = std::mem::take(&mut *lock(&self.tallies.recorded));
        let mut tallies = vec![Tally::default(); recorded.len()];
        self.gpu.catching_errors(|| {
            let mut commands = Commands::new(&self.gpu);
            for ((_, buffer), tally) in recorded.iter().zip(&mut tallies) {
                commands.read_back(buffer, vec![bytemuck::bytes_of_mut(tally)]);
            }
            commands.submit().wait()
        })?;
        let counts = recorded.into_iter().zip(tallies).map(|((label, _), tally)| {
            let [invocations, chain, work_low, work_high] = tally.map(u64::from);
            DispatchCount { label, invocations, chain, work: work_high << 32 | work_low }
        });
        Ok(counts.collect())
    }
}

#[derive(Debug)]
struct Tallies {
    device: wgpu::Device,
    /// Each dispatch's label and tally.
    recorded: Mutex<Vec<(String, Buffer)>>,
}

impl Probe for Tallies {
    fn rewrites_shaders(&self) -> bool {
        true
    }

    fn instrument<'s>(&self, wgsl: &'s str) -> Result<ShaderSource<'s>, GpuError> {
        Ok(ShaderSource::Naga(Cow::Owned(instrument(wgsl)?)))
    }

    fn begin_pass<'e>(
        &self,
        encoder: &'e mut CommandEncoder,
        label: &str,
        pipeline: &ComputePipeline,
    ) -> ComputePass<'e> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let tally = create_buffer(&self.device, "tally", size_of::<Tally>(), usage);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("tally"),
            layout: &pipeline.get_bind_group_layout(TALLY_GROUP),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: tally.as_entire_binding() }],
        });
        lock(&self.recorded).push((label.to_owned(), tally));
        let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_bind_group(TALLY_GROUP, &group, &[]);
        pass
    }
}
