//! A surface on its way back from a producer.

use glam::Vec3;

use super::geometry::Tile;
use super::handle::split_handle;
use super::normals::pack_supplied;
use super::surface::{pack_color, pack_srgb, store};
use super::{ChunkId, Corners, Rgba8, Surface, TILE_RES_RANGE};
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

/// Why a surface was not taken.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SubmitError {
    /// An array does not have `tile_res²` entries.
    #[error("{array} has {got} entries where tile_res needs {expected}")]
    WrongLength {
        /// `"heights"`, `"colors"` or `"normals"`.
        array: &'static str,
        /// Its length.
        got: usize,
        /// `tile_res²`
        expected: usize,
    },
    /// The edge that the surface was checked against is not one that a tile can have.
    #[error("tile_res is {0}; the range is {least} to {most}", least = TILE_RES_RANGE.start(), most = TILE_RES_RANGE.end())]
    TileRes(u32),
    /// The number is not a handle.
    #[error("{0} is not the handle of any chunk")]
    BadHandle(i64),
    /// No planet on this queue holds the handle's tag. This is the normal fate of an answer that an
    /// edit has overtaken.
    #[error("no planet waits for tag {0}: its terrain was edited, or it is gone")]
    ForeignTag(u16),
    /// The planet has yet to drain what it was given. Try again later.
    #[error("the queue is full: it holds {0} surfaces")]
    Full(usize),
}

/// A valid surface, with the handle that it answers.
#[derive(Debug, Clone, PartialEq)]
pub struct Submission {
    pub(super) handle: i64,
    pub(super) tag: u16,
    pub(super) id: ChunkId,
    pub(super) surface: Surface,
    /// The lowest and the highest height, found here so that the thread that drains reads no texel.
    pub(super) height_range: [f32; 2],
    /// The order in which a queue first took it. It outlasts a detour for normals, so that an older
    /// answer cannot overtake a newer one.
    pub(super) arrival: Option<u64>,
}

impl Submission {
    /// Addresses a baked surface.
    pub fn new(handle: i64, surface: Surface) -> Result<Self, SubmitError> {
        let (tag, id) = parse_handle(handle)?;
        let height_range = surface.height_range();
        Ok(Self { handle, tag, id, surface, height_range, arrival: None })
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
        .then(|| pack(&raw.normals, &id.corners(), tile_res))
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
    vectorised!(simd => for (block, colors) in raw.colors.chunks(LANES).enumerate() {
        let color = Vectors::new(channel(simd, colors, 0), channel(simd, colors, 1), channel(simd, colors, 2));
        store(pack_color(color).to_array(), &mut surface.colors[block * LANES..]);
        store(pack_srgb(color).to_array(), &mut surface.srgb_colors[block * LANES..]);
    });
    Submission::new(raw.handle, surface)
}

/// One channel of up to sixteen colours, with NaN taken to 0.
#[inline(always)]
fn channel<S: Simd>(simd: S, colors: &[[f32; 4]], index: usize) -> Floats<S> {
    let values = Floats::from_fn(simd, |lane| colors.get(lane).map_or(0.0, |color| color[index]));
    values.simd_gt(0.0).select(values, Floats::splat(simd, 0.0))
}

fn pack(normals: &[Vec3], corners: &Corners, tile_res: u32) -> Result<Vec<Rgba8>, SubmitError> {
    check_length("normals", normals.len(), tile_res)?;
    let mut packed = vec![[0; 4]; normals.len()];
    pack_supplied(&Tile::new(corners, tile_res), tile_res, normals, &mut packed);
    Ok(packed)
}

pub(super) fn parse_handle(handle: i64) -> Result<(u16, ChunkId), SubmitError> {
    split_handle(handle).ok_or(SubmitError::BadHandle(handle))
}

pub(super) fn check_length(
    array: &'static str,
    got: usize,
    tile_res: u32,
) -> Result<(), SubmitError> {
    let expected = (tile_res as usize).pow(2);
    if got == expected { Ok(()) } else { Err(SubmitError::WrongLength { array, got, expected }) }
}
