//! What all builders share: the twin of `surface.wgsl`, and its dispatch.

use wgpu::{BindingResource, ComputePipeline};

use super::{Builder, Kind};
use crate::gpu::Kernel;
use crate::gpu::{Job, shared_struct};
use crate::schedule::Rows;
use crate::schedule::lanes::*;
use crate::terrain::geometry::Tile;
use crate::terrain::surface::{pack_color, pack_normal, pack_srgb, store};
use crate::terrain::{Rgba8, Surface};
use crate::{Cost, RunError};

/// The texels of one row of work on the CPU, so that a single large tile uses every core.
const ROW_TEXELS: usize = 4096;

/// The terrain in some directions.
pub(super) struct Ground<S: Simd> {
    pub height: Floats<S>,
    /// The gradient of the height, smoothed over a texel. Its radial part is ignored.
    pub gradient: Vectors<S>,
    pub color: Vectors<S>,
}

/// The Rust form of a builder.
pub(super) trait Terrain: Sync {
    fn ground<S: Simd>(&self, direction: Vectors<S>, texel_angle: f32) -> Ground<S>;
}

/// The WGSL form of a builder: its pipeline, and what it binds after the tiles and the output.
pub(super) struct Program {
    pub pipeline: ComputePipeline,
    pub buffers: Vec<wgpu::Buffer>,
    pub textures: Vec<wgpu::TextureView>,
}

shared_struct! {
    pub(crate) struct SurfaceParams {
        tile_res: u32,
        first: u32,
        count: u32,
        height_scale: f32,
    }
}

pub(super) struct Surfaces<'a> {
    pub builder: &'a Builder,
    pub tiles: Vec<Tile>,
    pub tile_res: u32,
    pub surfaces: &'a mut [Surface],
}

struct Row<'a> {
    tile: &'a Tile,
    first: usize,
    heights: &'a mut [f32],
    colors: &'a mut [Rgba8],
    srgb_colors: &'a mut [Rgba8],
    normals: &'a mut [Rgba8],
}

impl Surfaces<'_> {
    fn texel_cost(&self) -> Cost {
        match &self.builder.kind {
            Kind::Noise(noise) => 2 + Cost::from(noise.octaves),
            Kind::HeightMap(_) => 50,
            // It could be anything, and is run five times.
            Kind::Wgsl(_) => 300,
        }
    }

    fn bake_rows(&mut self, terrain: &impl Terrain, rows: &Rows<'_>) -> Result<(), RunError> {
        let tile_res = self.tile_res;
        let height_scale = self.builder.height_scale;
        let texel_cost = self.texel_cost();
        let work = self.tiles.iter().zip(self.surfaces.iter_mut()).flat_map(|(tile, surface)| {
            let mut heights = surface.heights.chunks_mut(ROW_TEXELS);
            let mut colors = surface.colors.chunks_mut(ROW_TEXELS);
            let mut srgb_colors = surface.srgb_colors.chunks_mut(ROW_TEXELS);
            let mut normals = surface.normals.get_or_insert_default().chunks_mut(ROW_TEXELS);
            (0..).step_by(ROW_TEXELS).map_while(move |first| {
                Some(Row {
                    tile,
                    first,
                    heights: heights.next()?,
                    colors: colors.next()?,
                    srgb_colors: srgb_colors.next()?,
                    normals: normals.next()?,
                })
            })
        });
        rows.bake(work, |mut row| {
            vectorised!(simd => surface(simd, terrain, tile_res, height_scale, &mut row));
            row.heights.len() as Cost * texel_cost
        })
    }
}

#[inline(always)]
fn surface<S: Simd>(
    simd: S,
    terrain: &impl Terrain,
    tile_res: u32,
    height_scale: f32,
    row: &mut Row<'_>,
) {
    for at in (0..row.heights.len()).step_by(LANES) {
        let direction = row.tile.directions(simd, row.first + at, tile_res);
        let Ground { height, gradient, color } = terrain.ground(direction, row.tile.texel_angle);
        // The ground is ρ d with ρ = 1 + h s, so its normal is along ρ d - s ∇h, less the gradient's radial part.
        let outwards =
            height.mul_add(height_scale, 1.0).abs() + gradient.dot(direction) * height_scale;
        let normal = gradient.mul_add(-height_scale, direction * outwards);
        store(height.to_array(), &mut row.heights[at..]);
        store(pack_color(color).to_array(), &mut row.colors[at..]);
        store(pack_srgb(color).to_array(), &mut row.srgb_colors[at..]);
        store(pack_normal(normal, direction).to_array(), &mut row.normals[at..]);
    }
}

impl Kernel for Surfaces<'_> {
    fn cost(&self) -> Cost {
        self.tiles.len() as Cost * Cost::from(self.tile_res).pow(2) * self.texel_cost()
    }

    fn run_rust(&mut self, rows: &Rows<'_>) -> Result<(), RunError> {
        match &self.builder.kind {
            Kind::Noise(noise) => self.bake_rows(&noise.recipe(), rows),
            Kind::HeightMap(map) => self.bake_rows(&**map, rows),
            Kind::Wgsl(_) => Err(RunError::NeedsGpu),
        }
    }

    fn run_wgsl<'a>(&'a mut self, job: &mut Job<'a>) -> Result<(), RunError> {
        let program = match &self.builder.kind {
            Kind::Noise(noise) => noise.recipe().program(job)?,
            Kind::HeightMap(map) => map.program(job)?,
            Kind::Wgsl(wgsl) => wgsl.program(job)?,
        };
        let tile_res = self.tile_res;
        let height_scale = self.builder.height_scale;
        let texel_cost = self.texel_cost();
        let slice_texels = (job.gpu().slice_cost() / texel_cost) as usize;
        let group = (Job::BAND_BYTES / Surface::bytes_at(tile_res)).max(1);
        for (tiles, surfaces) in self.tiles.chunks(group).zip(self.surfaces.chunks_mut(group)) {
            let texels = tiles.len() * tile_res.pow(2) as usize;
            let tiles = job.gpu().upload("tiles", tiles);
            let output = job.gpu().storage::<[u32; 4]>("surfaces", texels);
            for first in (0..texels).step_by(slice_texels) {
                if first > 0 {
                    job.spent(slice_texels as Cost * texel_cost)?;
                }
                let count = slice_texels.min(texels - first);
                let params = SurfaceParams {
                    tile_res,
                    first: first as u32,
                    count: count as u32,
                    height_scale,
                };
                let buffers = [&tiles, &output]
                    .into_iter()
                    .chain(&program.buffers)
                    .map(wgpu::Buffer::as_entire_binding);
                let resources =
                    buffers.chain(program.textures.iter().map(BindingResource::TextureView));
                job.record(&[job.gpu().bind_pipeline(
                    "surface",
                    &program.pipeline,
                    &params,
                    resources,
                    count,
                )]);
            }
            let arrays = surfaces.iter_mut().flat_map(|surface| {
                [
                    bytemuck::cast_slice_mut(&mut surface.heights),
                    surface.colors.as_flattened_mut(),
                    surface.srgb_colors.as_flattened_mut(),
                    surface.normals.get_or_insert_default().as_flattened_mut(),
                ]
            });
            // The last dispatch shares its slice with the readback.
            job.read_back(&output, arrays.collect());
            job.spent(((texels - 1) % slice_texels + 1) as Cost * texel_cost)?;
        }
        Ok(())
    }
}
