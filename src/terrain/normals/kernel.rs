//! Normal packing as a kernel, for any scheduler.

use super::NormalJob;
use super::differences::{LEAST_RADIUS, pack_differences, pack_supplied};
use crate::gpu::Kernel;
use crate::gpu::{Job, Shader, shader, shared_struct};
use crate::schedule::Rows;
use crate::terrain::Rgba8;
use crate::terrain::geometry::Tile;
use crate::{Cost, RunError};

const TEXEL_COST: Cost = 1;

pub(crate) const NORMALS: Shader = shader!(
    "terrain/normals",
    uses["terrain/chunk"],
    overrides[&[("LEAST_RADIUS", LEAST_RADIUS as f64)]]
);

shared_struct! {
    pub(crate) struct NormalsParams {
        tile_res: u32,
        count: u32,
        height_scale: f32,
    }
}

shared_struct! {
    /// Where a chunk's heights, or else its supplied normals, are in the buffer of floats.
    pub(crate) struct Input {
        start: u32,
        is_supplied: u32,
    }
}

pub(super) struct Normals<'a> {
    pub jobs: &'a [NormalJob<'a>],
    pub tile_res: u32,
    pub height_scale: f32,
    pub packed: &'a mut [Vec<Rgba8>],
}

impl Kernel for Normals<'_> {
    fn cost(&self) -> Cost {
        self.jobs.len() as Cost * Cost::from(self.tile_res).pow(2) * TEXEL_COST
    }

    fn run_rust(&mut self, rows: &Rows<'_>) -> Result<(), RunError> {
        let Self { tile_res, height_scale, .. } = *self;
        rows.bake(self.jobs.iter().zip(self.packed.iter_mut()), |(job, packed)| {
            let tile = Tile::new(&job.corners, tile_res);
            match job.supplied {
                Some(normals) => pack_supplied(&tile, tile_res, normals, packed),
                None => pack_differences(&tile, tile_res, height_scale, job.heights, packed),
            }
            packed.len() as Cost * TEXEL_COST
        })
    }

    fn run_wgsl<'a>(&'a mut self, job: &mut Job<'a>) -> Result<(), RunError> {
        let area = self.tile_res.pow(2) as usize;
        let group = (Job::BAND_BYTES / (area * size_of::<glam::Vec3>())).max(1);
        for (chunks, packed) in self.jobs.chunks(group).zip(self.packed.chunks_mut(group)) {
            let mut floats: Vec<f32> = Vec::with_capacity(chunks.len() * area);
            let offsets = chunks.iter().map(|chunk| {
                let start = floats.len() as u32;
                floats
                    .extend_from_slice(chunk.supplied.map_or(chunk.heights, bytemuck::cast_slice));
                Input { start, is_supplied: chunk.supplied.is_some().into() }
            });
            let offsets: Vec<_> = offsets.collect();
            let tiles: Vec<_> =
                chunks.iter().map(|chunk| Tile::new(&chunk.corners, self.tile_res)).collect();
            let count = chunks.len() * area;
            let params = NormalsParams {
                tile_res: self.tile_res,
                count: count as u32,
                height_scale: self.height_scale,
            };
            let output = job.gpu().storage::<Rgba8>("normals", count);
            let inputs = [
                job.gpu().upload("tiles", &tiles),
                job.gpu().upload("offsets", &offsets),
                job.gpu().upload("heights", &floats),
            ];
            job.record(&[job.gpu().bind(
                &NORMALS,
                &params,
                &[&inputs[0], &inputs[1], &inputs[2], &output],
                count,
            )?]);
            job.read_back(
                &output,
                packed.iter_mut().map(|packed| packed.as_flattened_mut()).collect(),
            );
            job.spent(count as Cost * TEXEL_COST)?;
        }
        Ok(())
    }
}
