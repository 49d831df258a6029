//! Method `sampled` on a device.

use glam::Vec4;
use wgpu::{BindingResource, Extent3d, TextureUsages, TextureView};

use crate::environment::geometry::faces::{FACES, Texel, padded, texel_count};
use crate::environment::kernels::face_row::band_texels;
use crate::environment::kernels::recorder::{Finished, Recorder, Span, Work};
use crate::environment::plan::samples::{SUM_BLOCK, Sample};
use crate::environment::plan::{Level, cost};
use crate::gpu::{Shader, layered_texture, shader, shared_struct};
use crate::{Cost, Gpu, RunError};

pub(crate) const SAMPLED: Shader = shader!(
    "environment/sampled/sampled",
    uses["environment/cube"],
    overrides[&[("SUM_BLOCK", SUM_BLOCK as f64)]]
);

shared_struct! {
    pub(crate) struct SampledParams {
        face: [Vec4; 3],
        size: u32,
        first: u32,
        count: u32,
        samples: u32,
        span: u32,
        padding_a: u32,
        padding_b: u32,
        padding_c: u32,
    }
}

/// A texture for mip 0 to be looked up in. At the largest size it would exceed a storage binding.
pub(crate) fn lookup_texture(gpu: &Gpu, size: u32) -> wgpu::Texture {
    let size = Extent3d { width: size, height: size, depth_or_array_layers: 6 };
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING,
        ..layered_texture("mip 0", size, wgpu::TextureFormat::Rgba32Float)
    })
}

pub(crate) fn fill(
    recorder: &mut dyn Recorder,
    lookup: &TextureView,
    samples: &[Sample],
    level: Level,
) -> Result<(), RunError> {
    let Level { output, size, span, .. } = level;
    let pipeline = recorder.gpu().pipeline(&SAMPLED)?;
    let table = recorder.gpu().upload("samples", samples);
    let texel_cost = cost::of_sampled_texel(samples.len());
    let count = band_texels(size, texel_cost, recorder.budget());
    for first in (0..texel_count(size)).step_by(count) {
        let params = SampledParams {
            face: padded(FACES[first / (size as usize).pow(2)]),
            size,
            first: first as u32,
            count: count as u32,
            samples: samples.len() as u32,
            span,
            ..bytemuck::Zeroable::zeroed()
        };
        let texels = recorder.gpu().storage::<Texel>("sampled texels", count);
        let resources = [
            BindingResource::TextureView(lookup),
            table.as_entire_binding(),
            texels.as_entire_binding(),
        ];
        let dispatch =
            recorder.gpu().bind_pipeline(SAMPLED.name, &pipeline, &params, resources, count);
        recorder.record(Work {
            dispatches: vec![dispatch],
            cost: count as Cost * texel_cost,
            finished: Some(Finished { texels, spans: vec![Span { output, first, count }] }),
        })?;
    }
    Ok(())
}

#[cfg(test)]
crate::shader_tests::register!(shader: SAMPLED, structs: [SampledParams, Sample]);
