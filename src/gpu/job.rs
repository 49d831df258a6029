use bytemuck::Pod;
use futures::channel::oneshot;
use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, ComputePipeline};

use super::shader::WORKGROUP_SIZE;
use super::{Gpu, GpuError, Shader};
use crate::progress::Meter;
use crate::{Cost, RunError};

/// A device, as the WGSL form of a [`Kernel`](crate::Kernel) sees it.
///
/// Work goes to the device in slices. One slice runs while the next is recorded and the last is
/// copied out, so a job never has more than two in the queue and other jobs get their turn.
pub struct Job<'a> {
    gpu: &'a Gpu,
    meter: Meter<'a>,
    recording: Slice<'a>,
    encoder: Option<CommandEncoder>,
    running: Option<Submitted<'a>>,
}

#[derive(Default)]
struct Slice<'a> {
    cost: Cost,
    /// Staging buffers, each with the memory that its bytes fill in turn.
    readbacks: Vec<(Buffer, Vec<&'a mut [u8]>)>,
}

struct Submitted<'a> {
    slice: Slice<'a>,
    index: Option<wgpu::SubmissionIndex>,
    mapped: Vec<oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>>,
}

impl<'a> Job<'a> {
    /// The most that a kernel should pass through one buffer where it is free to choose.
    pub(crate) const BAND_BYTES: usize = 16 << 20;

    pub(crate) fn new(gpu: &'a Gpu, meter: Meter<'a>) -> Self {
        Self { gpu, meter, recording: Slice::default(), encoder: None, running: None }
    }

    pub(crate) fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    pub(crate) fn device(&self) -> &'a wgpu::Device {
        &self.gpu.device
    }

    pub(crate) fn encoder(&mut self) -> &mut CommandEncoder {
        self.encoder
            .get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    /// A zeroed storage buffer.
    pub(crate) fn storage<T>(&self, label: &str, len: usize) -> Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.buffer(label, len.max(1) * size_of::<T>(), usage)
    }

    pub(crate) fn upload<T: Pod>(&self, label: &str, items: &[T]) -> Buffer {
        let buffer = self.storage::<T>(label, items.len());
        self.gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    /// Records `invocations` of `shader`, with `params` at binding 0 and `buffers` after it.
    pub(crate) fn dispatch(
        &mut self,
        shader: &Shader,
        params: &impl Pod,
        buffers: &[&Buffer],
        invocations: usize,
    ) -> Result<(), GpuError> {
        let resources = buffers.iter().map(|buffer| buffer.as_entire_binding());
        self.dispatch_pipeline(
            shader.name,
            &self.gpu.pipeline(shader)?,
            params,
            resources,
            invocations,
        );
        Ok(())
    }

    pub(crate) fn dispatch_pipeline<'r>(
        &mut self,
        label: &str,
        pipeline: &ComputePipeline,
        params: &impl Pod,
        resources: impl IntoIterator<Item = BindingResource<'r>>,
        invocations: usize,
    ) {
        let uniform =
            self.buffer(label, size_of_val(params), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        self.gpu.queue.write_buffer(&uniform, 0, bytemuck::bytes_of(params));
        let mut entries =
            vec![wgpu::BindGroupEntry { binding: 0, resource: uniform.as_entire_binding() }];
        for (binding, resource) in (1..).zip(resources) {
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let group = self.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None };
        let mut pass = self.encoder().begin_compute_pass(&descriptor);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(invocations.div_ceil(WORKGROUP_SIZE) as u32, 1, 1);
    }

    /// Has the start of `buffer` fill `targets`, one after another, by the end of the job.
    pub(crate) fn read_back(&mut self, buffer: &Buffer, targets: Vec<&'a mut [u8]>) {
        let bytes = targets.iter().map(|target| target.len()).sum();
        let staging =
            self.buffer("readback", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        self.encoder().copy_buffer_to_buffer(buffer, 0, &staging, 0, bytes as u64);
        self.recording.readbacks.push((staging, targets));
    }

    /// Accounts for what was just recorded, and ends the slice if it is half full: a kernel keeps
    /// each piece of work within [`Gpu::slice_cost`].
    pub(crate) fn spent(&mut self, cost: Cost) -> Result<(), RunError> {
        self.recording.cost += cost;
        let staged: u64 = self.recording.readbacks.iter().map(|(staging, _)| staging.size()).sum();
        if self.recording.cost * 2 >= self.gpu.slice_cost() || staged * 2 >= Self::BAND_BYTES as u64
        {
            self.end_slice()?;
        }
        Ok(())
    }

    /// Submits what is recorded, then waits for the slice before it.
    pub(crate) fn end_slice(&mut self) -> Result<(), RunError> {
        let Some(encoder) = self.encoder.take() else { return Ok(()) };
        let slice = std::mem::take(&mut self.recording);
        let index = self.gpu.queue.submit([encoder.finish()]);
        let mapped = slice.readbacks.iter().map(|(staging, _)| {
            let (sender, receiver) = oneshot::channel();
            // A job that was cancelled no longer listens.
            staging.map_async(wgpu::MapMode::Read, .., |result| drop(sender.send(result)));
            receiver
        });
        let submitted = Submitted { mapped: mapped.collect(), slice, index };
        self.running.replace(submitted).map_or(Ok(()), |earlier| self.collect(earlier))
    }

    pub(crate) fn finish(mut self) -> Result<(), RunError> {
        self.end_slice()?;
        self.running.take().map_or(Ok(()), |last| self.collect(last))
    }

    fn collect(&self, Submitted { slice, index, mapped }: Submitted<'a>) -> Result<(), RunError> {
        fn lost(error: impl ToString) -> GpuError {
            GpuError::Lost(error.to_string())
        }
        self.device()
            .poll(wgpu::PollType::Wait { submission_index: index, timeout: None })
            .map_err(lost)?;
        for ((staging, targets), mapped) in slice.readbacks.into_iter().zip(mapped) {
            // Another thread's poll may be the one that delivers the mapping.
            pollster::block_on(mapped).map_err(lost)?.map_err(lost)?;
            let view = staging.get_mapped_range(..).map_err(lost)?;
            let mut rest = &view[..];
            for target in targets {
                let (bytes, after) = rest.split_at(target.len());
                target.copy_from_slice(bytes);
                rest = after;
            }
        }
        self.meter.spend(slice.cost);
        self.meter.check()
    }

    fn buffer(&self, label: &str, bytes: usize, usage: BufferUsages) -> Buffer {
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        };
        self.device().create_buffer(&descriptor)
    }
}
