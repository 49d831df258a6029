//! The dispatch of `normals.wgsl`, at one invocation a texel.

use super::cpu::LEAST_RADIUS;
use super::job::NormalJob;
use crate::RunError;
use crate::gpu::{Job, Shader, shader, shared_struct};
use crate::terrain::Rgba8;
use crate::terrain::geometry::Tile;

const SHADER: Shader = shader!(
    "terrain/normals/normals",
    uses["terrain/chunk"],
    overrides[&[("LEAST_RADIUS", LEAST_RADIUS as f64)]]
);

shared_struct! {
    struct NormalsParams {
        tile_res: u32,
        count: u32,
        height_scale: f32,
    }
}

shared_struct! {
    /// Where a chunk's heights, or else its supplied normals, are in the buffer of floats.
    struct NormalsInput {
        start: u32,
        is_supplied: u32,
    }
}

#[cfg(test)]
crate::shader_tests::register! { shader: SHADER, structs: [NormalsParams, NormalsInput] }

/// Records one dispatch for all of `chunks`, and its readback into `packed`.
pub(super) fn record_band<'a>(
    job: &mut Job<'a>,
    chunks: &[NormalJob<'_>],
    tile_res: u32,
    height_scale: f32,
    packed: &'a mut [Vec<Rgba8>],
) -> Result<(), RunError> {
    let texels = chunks.len() * tile_res.pow(2) as usize;
    let mut tiles = Vec::with_capacity(chunks.len());
    let mut inputs = Vec::with_capacity(chunks.len());
    let mut floats: Vec<f32> = Vec::with_capacity(texels);
    for chunk in chunks {
        tiles.push(Tile::new(&chunk.corners, tile_res));
        let is_supplied = chunk.supplied.is_some().into();
        inputs.push(NormalsInput { start: floats.len() as u32, is_supplied });
        floats.extend_from_slice(chunk.supplied.map_or(chunk.heights, bytemuck::cast_slice));
    }

    let gpu = job.gpu();
    let params = NormalsParams { tile_res, count: texels as u32, height_scale };
    let tiles = gpu.upload("tiles", &tiles);
    let inputs = gpu.upload("inputs", &inputs);
    let floats = gpu.upload("heights or supplied normals", &floats);
    let output = gpu.storage::<Rgba8>("normals", texels);
    job.record(&[gpu.bind(&SHADER, &params, &[&tiles, &inputs, &floats, &output], texels)?]);
    job.read_back(&output, packed.iter_mut().map(|packed| packed.as_flattened_mut()).collect());
    Ok(())
}
