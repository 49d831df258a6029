//! Baking chunks with any builder, on any scheduler.

use super::builder::Builder;
use super::site::Site;
use super::{cpu, gpu};
use crate::gpu::{Job, Kernel};
use crate::schedule::Rows;
use crate::terrain::{Corners, Surface, TerrainError, check_tile_res};
use crate::{Cost, RowScheduler, RunError, Watcher};

/// Bakes a surface, with normals, for each chunk. On a GPU, one kernel makes all the arrays.
pub fn bake_chunks(
    builder: &Builder,
    chunks: &[Corners],
    tile_res: u32,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<Vec<Surface>, TerrainError> {
    check_tile_res(tile_res)?;
    let site = |corners| Site::of_chunk(corners, tile_res, &builder.edits, builder.height_scale());
    bake_sites(builder, &chunks.iter().map(site).collect::<Vec<_>>(), tile_res, scheduler, watcher)
}

pub(in crate::terrain) fn bake_sites(
    builder: &Builder,
    sites: &[Site],
    tile_res: u32,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<Vec<Surface>, TerrainError> {
    builder.check()?;
    let mut surfaces: Vec<_> = sites.iter().map(|_| Surface::blank(tile_res)).collect();
    SurfaceKernel { builder, sites, tile_res, surfaces: &mut surfaces }
        .run_on(scheduler, watcher)?;
    for surface in &mut surfaces {
        builder.terrain.finish(surface)?;
    }
    Ok(surfaces)
}

/// Fills one surface for each site.
struct SurfaceKernel<'a> {
    builder: &'a Builder,
    sites: &'a [Site],
    tile_res: u32,
    surfaces: &'a mut [Surface],
}

impl Kernel for SurfaceKernel<'_> {
    fn cost(&self) -> Cost {
        let texels = self.sites.len() as Cost * Cost::from(self.tile_res).pow(2);
        texels * self.builder.terrain.texel_cost()
    }

    fn run_rust(&mut self, rows: &Rows<'_>) -> Result<(), RunError> {
        let form = self.builder.terrain.cpu_form().ok_or(RunError::NeedsGpu)?;
        let texel_cost = self.builder.terrain.texel_cost();
        let height_scale = self.builder.height_scale();
        let chunks = self.sites.iter().zip(self.surfaces.iter_mut());
        rows.bake(chunks.flat_map(|(site, surface)| cpu::rows_of(site, surface)), |mut row| {
            let origins = self.builder.terrain.origins(row.site);
            form.bake_row(&mut row, &origins, height_scale);
            row.texel_count() as Cost * texel_cost
        })
    }

    fn run_wgsl<'a>(&'a mut self, job: &mut Job<'a>) -> Result<(), RunError> {
        let bake = gpu::SurfaceBake {
            form: self.builder.terrain.gpu_form(job.gpu())?,
            tile_res: self.tile_res,
            height_scale: self.builder.height_scale(),
            texel_cost: self.builder.terrain.texel_cost(),
            origins: &|site| self.builder.terrain.origins(site),
        };
        bake.record(job, self.sites, self.surfaces)
    }
}
