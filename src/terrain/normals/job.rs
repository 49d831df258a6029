//! The input of both forms of the kernel.

use glam::Vec3;

use crate::terrain::Corners;

/// One chunk of a batch for [`pack_normals_batch`](super::pack_normals_batch).
#[derive(Debug, Clone, Copy)]
pub struct NormalJob<'a> {
    /// Where the chunk is.
    pub corners: Corners,
    /// `tile_res²` heights.
    pub heights: &'a [f32],
    /// `tile_res²` normals of any length, which take the place of the finite differences.
    pub supplied: Option<&'a [Vec3]>,
}
