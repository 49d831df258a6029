//! Compute work that is ready to be recorded.

use std::sync::Arc;

use bytemuck::Pod;
use wgpu::{BindGroup, BindingResource, Buffer, CommandEncoder, ComputePass, ComputePipeline};

use crate::gpu::device::Gpu;
use crate::gpu::probe::Probe;
use crate::gpu::shader::{Shader, WORKGROUP_SIZE};
use crate::schedule::GpuError;

/// A shader with everything bound. It can be recorded any number of times.
#[derive(Debug, Clone)]
pub(crate) struct Dispatch {
    label: String,
    pipeline: ComputePipeline,
    group: BindGroup,
    workgroups: u32,
    probe: Option<Arc<dyn Probe>>,
}

impl Dispatch {
    /// Records them in order. Each sees what those before it wrote.
    pub fn record_all(dispatches: &[Self], encoder: &mut CommandEncoder) {
        // A pass has its price, so only a dispatch that is measured gets its own.
        for run in dispatches.chunk_by(|a, b| a.probe.is_none() && b.probe.is_none()) {
            let mut pass = run[0].begin_pass(encoder);
            for dispatch in run {
                dispatch.record(&mut pass);
            }
        }
    }

    fn begin_pass<'e>(&self, encoder: &'e mut CommandEncoder) -> ComputePass<'e> {
        match &self.probe {
            Some(probe) => probe.begin_pass(encoder, &self.label, &self.pipeline),
            None => encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some("ovenbird"),
                timestamp_writes: None,
            }),
        }
    }

    fn record(&self, pass: &mut ComputePass<'_>) {
        pass.push_debug_group(&self.label);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(self.workgroups, 1, 1);
        pass.pop_debug_group();
    }
}

impl Gpu {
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

    /// The same for any pipeline and any resources. `label` names the dispatch wherever it is measured.
    pub(crate) fn bind_pipeline<'r>(
        &self,
        label: &str,
        pipeline: &ComputePipeline,
        params: &impl Pod,
        resources: impl IntoIterator<Item = BindingResource<'r>>,
        invocations: usize,
    ) -> Dispatch {
        let uniform = self.uniform(label, params);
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
        Dispatch {
            label: label.to_owned(),
            pipeline: pipeline.clone(),
            group,
            workgroups: invocations.div_ceil(WORKGROUP_SIZE) as u32,
            probe: self.probe.clone(),
        }
    }
}
