//! Compiles `noise.wgsl` and uploads its tables.

use super::tables::{self, Tables};
use crate::gpu::{Shader, shader};
use crate::terrain::builders::brush;
use crate::terrain::builders::gpu::GpuForm;
use crate::{Gpu, RunError, noise};

const SHADER: Shader = shader!(
    "terrain/builders/noise/noise",
    uses["common/simplex", "terrain/chunk", "terrain/builders/surface", "terrain/builders/brush"],
    overrides[noise::OVERRIDES, brush::OVERRIDES]
);

#[cfg(test)]
crate::shader_tests::register! {
    shader: SHADER,
    structs: [brush::Brush, crate::terrain::builders::texels::Origin, tables::Shaping, tables::Octave, tables::ColorLayer]
}

pub(super) fn form(gpu: &Gpu, tables: &Tables) -> Result<GpuForm, RunError> {
    let buffers = vec![
        gpu.upload("shaping", &[tables.shaping]),
        gpu.upload("octaves", &tables.octaves),
        gpu.upload("colour layers", &tables::COLOR_LAYERS),
    ];
    Ok(GpuForm {
        label: SHADER.name,
        pipeline: gpu.pipeline(&SHADER)?,
        buffers,
        textures: Vec::new(),
    })
}
