//! Packing a chunk's normals, from its heights or from normals that its producer supplied.

mod cpu;
mod gpu;
mod job;

pub(super) use cpu::pack_supplied;
use glam::Vec3;
pub use job::NormalJob;

use super::checks::{check_height_scale, check_length};
use super::geometry::Tile;
use super::{Corners, Rgba8, TerrainError, check_tile_res};
use crate::gpu::{Job, Kernel};
use crate::schedule::Rows;
use crate::{Cost, RowScheduler, RunError, Serial, Unwatched, Watcher};

/// A texel is a handful of loads and one cross product, so it has the least cost there is.
const TEXEL_COST: Cost = 1;

/// Packs the normals of many chunks; on a GPU, those that fit one buffer share a dispatch.
///
/// Without supplied normals they are the curvature-correct finite differences of the heights, second
/// order up to the borders and the diagonal. A normal that is zero or not finite becomes the radial one.
pub fn pack_normals_batch(
    jobs: &[NormalJob<'_>],
    tile_res: u32,
    height_scale: f32,
    scheduler: &dyn RowScheduler,
) -> Result<Vec<Vec<Rgba8>>, TerrainError> {
    pack_normals_batch_watched(jobs, tile_res, height_scale, scheduler, &Unwatched)
}

/// [`pack_normals_batch`], with a watcher that follows it and may cancel it.
pub fn pack_normals_batch_watched(
    jobs: &[NormalJob<'_>],
    tile_res: u32,
    height_scale: f32,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<Vec<Vec<Rgba8>>, TerrainError> {
    check_tile_res(tile_res)?;
    check_height_scale(height_scale)?;
    for job in jobs {
        check_length("heights", job.heights.len(), tile_res)?;
        if let Some(normals) = job.supplied {
            check_length("normals", normals.len(), tile_res)?;
        }
    }
    let mut packed: Vec<_> = jobs.iter().map(|job| vec![[0; 4]; job.heights.len()]).collect();
    NormalsKernel { jobs, tile_res, height_scale, packed: &mut packed }
        .run_on(scheduler, watcher)?;
    Ok(packed)
}

/// Packs one chunk's normals on this thread: `supplied` if there are any, else finite differences.
pub fn pack_normals(
    corners: &Corners,
    tile_res: u32,
    height_scale: f32,
    heights: &[f32],
    supplied: Option<&[Vec3]>,
) -> Result<Vec<Rgba8>, TerrainError> {
    let job = NormalJob { corners: *corners, heights, supplied };
    Ok(pack_normals_batch(&[job], tile_res, height_scale, &Serial)?.remove(0))
}

/// [`pack_normals`] with none supplied.
pub fn fd_normals(
    corners: &Corners,
    tile_res: u32,
    height_scale: f32,
    heights: &[f32],
) -> Result<Vec<Rgba8>, TerrainError> {
    pack_normals(corners, tile_res, height_scale, heights, None)
}

/// Fills one array of `packed` for each job.
struct NormalsKernel<'a> {
    jobs: &'a [NormalJob<'a>],
    tile_res: u32,
    height_scale: f32,
    packed: &'a mut [Vec<Rgba8>],
}

impl Kernel for NormalsKernel<'_> {
    fn cost(&self) -> Cost {
        self.jobs.len() as Cost * Cost::from(self.tile_res).pow(2) * TEXEL_COST
    }

    fn run_rust(&mut self, rows: &Rows<'_>) -> Result<(), RunError> {
        let Self { tile_res, height_scale, .. } = *self;
        rows.bake(self.jobs.iter().zip(self.packed.iter_mut()), |(job, packed)| {
            let tile = Tile::new(&job.corners, tile_res);
            match job.supplied {
                Some(normals) => cpu::pack_supplied(&tile, tile_res, normals, packed),
                None => cpu::pack_differences(&tile, tile_res, height_scale, job.heights, packed),
            }
            packed.len() as Cost * TEXEL_COST
        })
    }

    fn run_wgsl<'a>(&'a mut self, job: &mut Job<'a>) -> Result<(), RunError> {
        let area = self.tile_res.pow(2) as usize;
        // A band must fit one buffer even if each of its chunks supplies a vector for every texel.
        let band_len = (Job::BAND_BYTES / (area * size_of::<Vec3>())).max(1);
        for (band, packed) in self.jobs.chunks(band_len).zip(self.packed.chunks_mut(band_len)) {
            gpu::record_band(job, band, self.tile_res, self.height_scale, packed)?;
            job.spent((band.len() * area) as Cost * TEXEL_COST)?;
        }
        Ok(())
    }
}
