//! Compiles `height_map.wgsl` and uploads its maps.

use super::maps::{Maps, ROOT_BITS, WHITE_ROOT};
use crate::gpu::{Resident, Shader, TABLE_EDGE, shader};
use crate::schedule::lanes::ATAN_SERIES;
use crate::terrain::builders::gpu::GpuForm;
use crate::terrain::builders::{brush, differences};
use crate::{Gpu, RunError};

const SHADER: Shader = shader!(
    "terrain/builders/height_map/height_map",
    uses["common/angle", "terrain/chunk", "terrain/builders/surface", "terrain/builders/brush", "terrain/builders/differences"],
    overrides[
        differences::OVERRIDES,
        brush::OVERRIDES,
        &[
            ("TEXTURE_EDGE", TABLE_EDGE as f64),
            ("LEAST_RADIUS", super::cpu::LEAST_RADIUS as f64),
            ("ROOT_BITS", ROOT_BITS as f64),
            ("WHITE_ROOT", WHITE_ROOT as f64),
        ]
    ]
);

#[cfg(test)]
crate::shader_tests::register! { shader: SHADER, structs: [super::pyramid::MapLevel] }

/// The pixels of both pyramids. They can be gigabytes, so they stay on the device between bakes.
#[derive(Debug, Clone)]
pub(super) struct MapTextures {
    heights: wgpu::TextureView,
    colors: wgpu::TextureView,
}

pub(super) fn form(
    gpu: &Gpu,
    maps: &Maps<'_>,
    textures: &Resident<MapTextures>,
) -> Result<GpuForm, RunError> {
    let MapTextures { heights, colors } = textures.get(gpu, |gpu| {
        Ok(MapTextures {
            heights: gpu.table("height map", maps.heights.bytes())?,
            colors: gpu.table("colour map", maps.colors.bytes())?,
        })
    })?;
    let buffers = vec![
        gpu.upload("atan series", &ATAN_SERIES),
        gpu.upload("height levels", maps.heights.levels()),
        gpu.upload("colour levels", maps.colors.levels()),
    ];
    Ok(GpuForm {
        label: SHADER.name,
        pipeline: gpu.pipeline(&SHADER)?,
        buffers,
        textures: vec![heights, colors],
    })
}
