use super::{SubmitError, TILE_RES_RANGE, WgslError};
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
    #[error("all {} planet tags are in use", super::TAG_MASK + 1)]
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

pub(super) fn check_range(
    name: &'static str,
    value: impl Into<f64>,
    least: f64,
    most: f64,
) -> Result<(), TerrainError> {
    let value = value.into();
    if (least..=most).contains(&value) {
        Ok(())
    } else {
        Err(TerrainError::Setting { name, value, least, most })
    }
}

pub(super) fn check_height_scale(height_scale: f32) -> Result<(), TerrainError> {
    check_range("height_scale", height_scale, -1e6, 1e6)
}
