//! Buffers, and compute work that is ready to be recorded.

use bytemuck::Pod;
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, CommandEncoder, ComputePipeline};

use super::shader::WORKGROUP_SIZE;
use super::{Gpu, GpuError, Shader};

/// A shader with everything bound. It can be recorded any number of times.
#[derive(Debug)]
pub(crate) struct Dispatch {
    pipeline: ComputePipeline,
    group: BindGroup,
    workgroups: u32,
}

impl Dispatch {
    /// Records one pass, in which each dispatch sees what those before it wrote.
    pub fn record_all(dispatches: &[Self], encoder: &mut CommandEncoder) {
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some("ovenbird"), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        for Self { pipeline, group, workgroups } in dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(*workgroups, 1, 1);
        }
    }
}

impl Gpu {
    /// A zeroed storage buffer.
    pub(crate) fn storage<T>(&self, label: &str, len: usize) -> Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.buffer(label, len.max(1) * size_of::<T>(), usage)
    }

    pub(crate) fn upload<T: Pod>(&self, label: &str, items: &[T]) -> Buffer {
        let buffer = self.storage::<T>(label, items.len());
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    /// `invocations` of `shader`, with `params` at binding 0 and `buffers` after it.
    pub(crate) fn bind(
        &self,
        shader: &Shader,
        params: &impl Pod,
        buffers: &[&Buffer],
        invocations: usize,
    ) -> Result<Dispatch, GpuError> {
        let resources = buffers.iter().map(|buffer| buffer.as_entire_binding());
        Ok(self.bind_pipeline(shader.name, &self.pipeline(shader)?, params, resources, invocations))
    }

    pub(crate) fn bind_pipeline<'r>(
        &self,
        label: &str,
        pipeline: &ComputePipeline,
        params: &impl Pod,
        resources: impl IntoIterator<Item = BindingResource<'r>>,
        invocations: usize,
    ) -> Dispatch {
        // WGSL pads a struct to its alignment, which is 16 bytes at most.
        let padded = size_of_val(params).next_multiple_of(16);
        let uniform = self.buffer(label, padded, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        self.queue.write_buffer(&uniform, 0, bytemuck::bytes_of(params));
        let mut entries =
            vec![wgpu::BindGroupEntry { binding: 0, resource: uniform.as_entire_binding() }];
        for (binding, resource) in (1..).zip(resources) {
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let workgroups = invocations.div_ceil(WORKGROUP_SIZE) as u32;
        Dispatch { pipeline: pipeline.clone(), group, workgroups }
    }

    pub(super) fn buffer(&self, label: &str, bytes: usize, usage: BufferUsages) -> Buffer {
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        };
        self.device.create_buffer(&descriptor)
    }
}
