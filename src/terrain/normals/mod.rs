//! Packing a chunk's normals, from its heights or from normals that its producer supplied.

mod differences;
pub(crate) mod kernel;

use glam::Vec3;

use super::error::check_height_scale;
use super::submission::check_length;
use super::{Corners, Rgba8, TerrainError, check_tile_res};
use crate::gpu::Kernel;
use crate::{RowScheduler, Serial, Unwatched, Watcher};

/// One chunk of a batch for [`pack_normals_batch`].
#[derive(Debug, Clone, Copy)]
pub struct NormalJob<'a> {
    /// Where the chunk is.
    pub corners: Corners,
    /// `tile_res²` heights.
    pub heights: &'a [f32],
    /// `tile_res²` normals of any length, which take the place of the finite differences.
    pub supplied: Option<&'a [Vec3]>,
}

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
        job.supplied.map_or(Ok(()), |normals| check_length("normals", normals.len(), tile_res))?;
    }
    let mut packed: Vec<_> = jobs.iter().map(|job| vec![[0; 4]; job.heights.len()]).collect();
    kernel::Normals { jobs, tile_res, height_scale, packed: &mut packed }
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

pub(super) use differences::pack_supplied;
