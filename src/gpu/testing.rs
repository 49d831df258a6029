//! Devices for the unit tests.

use std::sync::Arc;

use wgpu::{CommandEncoder, ComputePass, ComputePipeline, ShaderSource};

use super::device::Gpu;
use super::probe::Probe;
use crate::schedule::GpuError;

/// Having none is a failure under `scripts/test`.
pub(crate) fn test_gpu() -> Option<Gpu> {
    let gpu = Gpu::new().ok();
    let is_required = std::env::var_os("OVENBIRD_REQUIRE_GPU").is_some();
    assert!(gpu.is_some() || !is_required, "there is no adapter");
    gpu
}

/// One whose driver silently starts only half of each workgroup.
pub(crate) fn faulty_gpu() -> Option<Gpu> {
    Some(test_gpu()?.probed(Arc::new(HalfWorkgroups)))
}

#[derive(Debug)]
struct HalfWorkgroups;

impl Probe for HalfWorkgroups {
    fn rewrites_shaders(&self) -> bool {
        true
    }

    fn instrument<'s>(&self, wgsl: &'s str) -> Result<ShaderSource<'s>, GpuError> {
        // The end of `@workgroup_size(..)`, whatever prefix the name has beside a user's WGSL.
        Ok(ShaderSource::Wgsl(wgsl.replace("_SIZE)\nfn ", "_SIZE / 2)\nfn ").into()))
    }

    fn begin_pass<'e>(
        &self,
        encoder: &'e mut CommandEncoder,
        _label: &str,
        _pipeline: &ComputePipeline,
    ) -> ComputePass<'e> {
        encoder.begin_compute_pass(&Default::default())
    }
}
