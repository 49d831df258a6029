//! A surface on its way back from a producer.

use glam::Vec3;

use super::checks::check_length;
use super::edits::PlacedEdits;
use super::geometry::Tile;
use super::handle::split_handle;
use super::normals::pack_supplied;
use super::packing::{pack_color, pack_srgb, store};
use super::{ChunkId, Corners, Rgba8, SubmitError, Surface, TILE_RES_RANGE};
use crate::schedule::lanes::*;

/// What a producer hands over, unchecked.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RawSubmission {
    /// The handle of the request that this answers.
    pub handle: i64,
    /// `tile_res²` heights. Those that are not finite become 0, and are counted.
    pub heights: Vec<f32>,
    /// `tile_res²` linear colours. Alpha is ignored.
    pub colors: Vec<[f32; 4]>,
    /// `tile_res²` planet-space normals, or none to have finite differences.
    pub normals: Vec<Vec3>,
}

/// A valid surface, with the handle that it answers.
#[derive(Debug, Clone, PartialEq)]
pub struct Submission {
    pub(super) handle: i64,
    pub(super) tag: u16,
    pub(super) id: ChunkId,
    pub(super) surface: Surface,
    /// The lowest and the highest height. It is found on the producer's thread, so that the thread
    /// which drains the queue need not read any texel.
    pub(super) height_range: [f32; 2],
    /// Its place in the order of arrival at the queue. A surface that leaves to have its normals made
    /// keeps this number when it returns, so that it cannot replace a newer answer.
    pub(super) arrival: Option<u64>,
    pub(super) editing: Editing,
}

/// Where a surface stands with the planet's edits.
#[derive(Debug, Clone)]
pub(super) enum Editing {
    /// Its producer knows nothing of edits.
    NotApplied,
    /// These touch it, and [`pack_into`](super::pack_into) is to apply them.
    Due(Box<PlacedEdits>),
    Applied,
}

impl PartialEq for Editing {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl Submission {
    /// Addresses a baked surface.
    pub fn new(handle: i64, surface: Surface) -> Result<Self, SubmitError> {
        let (tag, id) = parse_handle(handle)?;
        let height_range = surface.height_range();
        Ok(Self {
            handle,
            tag,
            id,
            surface,
            height_range,
            arrival: None,
            editing: Editing::NotApplied,
        })
    }

    /// The handle that it answers.
    pub fn handle(&self) -> i64 {
        self.handle
    }

    /// The chunk in that handle.
    pub fn id(&self) -> ChunkId {
        self.id
    }

    /// Its texels.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }
}

/// Checks the handle and the lengths, zeroes heights that are not finite, and packs colours and normals.
pub fn validate_submission(raw: &RawSubmission, tile_res: u32) -> Result<Submission, SubmitError> {
    let (_, id) = parse_handle(raw.handle)?;
    if !TILE_RES_RANGE.contains(&tile_res) {
        return Err(SubmitError::TileRes(tile_res));
    }
    check_length("heights", raw.heights.len(), tile_res)?;
    check_length("colors", raw.colors.len(), tile_res)?;
    let normals = (!raw.normals.is_empty())
        .then(|| pack_supplied_normals(&raw.normals, &id.corners(), tile_res))
        .transpose()?;
    let mut surface = Surface {
        tile_res,
        heights: raw.heights.clone(),
        colors: vec![[0; 4]; raw.colors.len()],
        srgb_colors: vec![[0; 4]; raw.colors.len()],
        normals,
        replaced: 0,
    };
    surface.zero_non_finite_heights();
    vectorised!(simd => pack_colors(simd, &raw.colors, &mut surface));
    Submission::new(raw.handle, surface)
}

#[inline(always)]
fn pack_colors<S: Simd>(simd: S, colors: &[[f32; 4]], surface: &mut Surface) {
    for (block, colors) in colors.chunks(LANES).enumerate() {
        let color = Vectors::new(
            channel(simd, colors, 0),
            channel(simd, colors, 1),
            channel(simd, colors, 2),
        );
        store(pack_color(color).to_array(), &mut surface.colors[block * LANES..]);
        store(pack_srgb(color).to_array(), &mut surface.srgb_colors[block * LANES..]);
    }
}

/// One channel of up to sixteen colours, with NaN taken to 0.
#[inline(always)]
fn channel<S: Simd>(simd: S, colors: &[[f32; 4]], index: usize) -> Floats<S> {
    let values = Floats::from_fn(simd, |lane| colors.get(lane).map_or(0.0, |color| color[index]));
    values.simd_gt(0.0).select(values, Floats::splat(simd, 0.0))
}

fn pack_supplied_normals(
    normals: &[Vec3],
    corners: &Corners,
    tile_res: u32,
) -> Result<Vec<Rgba8>, SubmitError> {
    check_length("normals", normals.len(), tile_res)?;
    let mut packed = vec![[0; 4]; normals.len()];
    pack_supplied(&Tile::new(corners, tile_res), tile_res, normals, &mut packed);
    Ok(packed)
}

pub(super) fn parse_handle(handle: i64) -> Result<(u16, ChunkId), SubmitError> {
    split_handle(handle).ok_or(SubmitError::BadHandle(handle))
}
