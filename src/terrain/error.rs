//! What can go wrong with terrain.

use super::{TAG_MASK, TILE_RES_RANGE};
use crate::RunError;

/// Why terrain could not be baked or streamed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TerrainError {
    /// The tile's edge is outside [`TILE_RES_RANGE`].
    #[error("tile_res is {0}; the range is {least} to {most}", least = TILE_RES_RANGE.start(), most = TILE_RES_RANGE.end())]
    TileRes(u32),
    /// The corners span no triangle.
    #[error("the corners {0:?} are not three finite directions that span a triangle")]
    Corners([[f64; 3]; 3]),
    /// A number is outside its range, or not finite.
    #[error("{name} is {value}; the range is {least} to {most}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The least allowed.
        least: f64,
        /// The most allowed.
        most: f64,
    },
    /// A direction is zero or not finite.
    #[error("{name} is {value:?}; it must be finite and not zero")]
    Direction {
        /// The argument.
        name: &'static str,
        /// Its value.
        value: [f64; 3],
    },
    /// Stored edits are cut short.
    #[error("the edits are {0} numbers; each takes {each}", each = super::Edit::NUMBERS)]
    EditNumbers(usize),
    /// A stored edit is of no kind that this version knows.
    #[error("an edit is of kind {0}; this version knows kinds 0 to 2")]
    EditKind(f64),
    /// A map's pixels do not fill it.
    #[error("{got} pixels were given for a map of {width} x {height}")]
    PixelCount {
        /// The count given.
        got: usize,
        /// The map's width.
        width: u32,
        /// The map's height.
        height: u32,
    },
    /// A height map has no scale of its own, and the default one is far from right for it.
    #[error(
        "the map's heights run from {lowest} to {highest}, which is no planet at the default height scale of {height_scale}: the ground must lie above the centre, and at most a radius high"
    )]
    NoPlanet {
        /// The map's lowest height.
        lowest: f32,
        /// Its highest.
        highest: f32,
        /// The default scale.
        height_scale: f32,
    },
    /// The driver ended loops in the user's WGSL before their last turn, so the results were wrong.
    #[error(
        "the driver cut the WGSL's loops short: Mesa's software drivers allow 65535 turns in all for a texel, which calls `height` five times and `color` once; loop less, or use a hardware GPU"
    )]
    LoopsCutShort,
    /// Live planets hold every tag.
    #[error("all {} planet tags are in use", TAG_MASK + 1)]
    NoFreeTag,
    /// A surface is malformed, or its receiver refused it for good.
    #[error(transparent)]
    Submit(#[from] SubmitError),
    /// The user's WGSL is at fault.
    #[error(transparent)]
    Wgsl(#[from] WgslError),
    /// The input was good, but the bake did not finish.
    #[error(transparent)]
    Run(#[from] RunError),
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

impl SubmitError {
    /// Whether both are the same mistake, whatever the numbers, so that one report covers them.
    pub(super) fn has_same_cause(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::WrongLength { array: a, .. }, Self::WrongLength { array: b, .. }) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// What is wrong with a user's WGSL. It displays as one line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", position.map_or(String::new(), |(line, column)| format!("line {line}, column {column}: ")))]
pub struct WgslError {
    /// The line and the column in the user's text, from 1, if the fault has a place.
    pub position: Option<(u32, u32)>,
    /// The fault.
    pub message: String,
}

impl WgslError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { position: None, message: message.into() }
    }
}
