//! The hook through which dispatches are timed or counted.

use std::fmt::Debug;

use wgpu::{CommandEncoder, ComputePass, ComputePipeline, ShaderSource};

use crate::schedule::GpuError;

/// Measures each dispatch of a device.
pub(super) trait Probe: Debug + Send + Sync {
    /// Whether [`instrument`](Self::instrument) changes anything, so that no pipeline can be shared.
    fn rewrites_shaders(&self) -> bool {
        false
    }

    /// What to compile in place of `wgsl`.
    fn instrument<'s>(&self, wgsl: &'s str) -> Result<ShaderSource<'s>, GpuError> {
        Ok(ShaderSource::Wgsl(wgsl.into()))
    }

    /// Begins a pass that will hold one dispatch of `pipeline`.
    fn begin_pass<'e>(
        &self,
        encoder: &'e mut CommandEncoder,
        label: &str,
        pipeline: &ComputePipeline,
    ) -> ComputePass<'e>;
}
