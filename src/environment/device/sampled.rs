//! Method `sampled` on a device.

use glam::Vec4;
use wgpu::{BindingResource, Buffer, Extent3d, Origin3d, Texture};

use super::passes::Span;
use crate::environment::cube::{FACES, padded};
use crate::environment::face_row::band_texels;
use crate::environment::sampled::{SUM_BLOCK, Sample};
use crate::environment::{FaceRow, Texel, cost};
use crate::gpu::{Job, Shader, layered_texture, shader, shared_struct};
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
    }
}

/// Mip 0 as a texture, since at the largest size it exceeds a storage binding.
pub(super) struct DeviceLookup(Texture);

impl DeviceLookup {
    pub fn new(gpu: &Gpu, size: u32) -> Self {
        let size = Extent3d { width: size, height: size, depth_or_array_layers: 6 };
        Self(gpu.device().create_texture(&layered_texture(
            "mip 0",
            size,
            wgpu::TextureFormat::Rgba32Float,
        )))
    }

    pub fn store(&self, job: &mut Job<'_>, texels: &Buffer, piece: Span) {
        let size = self.0.width();
        let row = piece.first as u32 / size;
        let bytes_per_row = Some(size * size_of::<Texel>() as u32);
        job.encoder().copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo {
                buffer: texels,
                layout: wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
            },
            wgpu::TexelCopyTextureInfo {
                origin: Origin3d { x: 0, y: row % size, z: row / size },
                ..self.0.as_image_copy()
            },
            Extent3d { width: size, height: piece.count as u32 / size, depth_or_array_layers: 1 },
        );
    }

    pub fn fill<'a>(
        &self,
        job: &mut Job<'a>,
        samples: &[Sample],
        size: u32,
        texels: &'a mut [Texel],
    ) -> Result<(), RunError> {
        let (pipeline, view) =
            (job.gpu().pipeline(&SAMPLED)?, self.0.create_view(&Default::default()));
        let (table, texel_cost) =
            (job.gpu().upload("samples", samples), cost::of_sampled_texel(samples.len()));
        let count = band_texels(size, texel_cost, job.gpu().slice_cost());
        for row in FaceRow::split(0, size, count, texels) {
            let face = padded(FACES[row.face()]);
            let params = SampledParams {
                face,
                size,
                first: row.first as u32,
                count: count as u32,
                samples: samples.len() as u32,
            };
            let output = job.gpu().storage::<Texel>("sampled texels", count);
            let resources = [
                BindingResource::TextureView(&view),
                table.as_entire_binding(),
                output.as_entire_binding(),
            ];
            job.record(&[job.gpu().bind_pipeline(
                SAMPLED.name,
                &pipeline,
                &params,
                resources,
                count,
            )]);
            job.read_back(&output, vec![bytemuck::cast_slice_mut(row.texels)]);
            job.spent(count as Cost * texel_cost)?;
        }
        Ok(())
    }
}
