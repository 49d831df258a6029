//! The checks of users' numbers that several parts of the module share.

use glam::DVec3;

use super::{SubmitError, TILE_RES_RANGE, TerrainError};

/// Refuses an edge outside [`TILE_RES_RANGE`].
pub fn check_tile_res(tile_res: u32) -> Result<(), TerrainError> {
    if TILE_RES_RANGE.contains(&tile_res) { Ok(()) } else { Err(TerrainError::TileRes(tile_res)) }
}

/// Refuses a value outside `least..=most`, and NaN.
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

/// A direction made a unit vector, or an error that names it.
pub(super) fn unit_direction(name: &'static str, direction: DVec3) -> Result<DVec3, TerrainError> {
    direction.try_normalize().ok_or(TerrainError::Direction { name, value: direction.to_array() })
}

/// The limits are generous. They are there to catch mistakes, such as an infinity.
pub(super) fn check_height_scale(height_scale: f32) -> Result<(), TerrainError> {
    check_range("height_scale", height_scale, -1e6, 1e6)
}

/// In metres, the limits run from a grain of sand to beyond a giant star.
pub(super) fn check_radius(radius: f64) -> Result<(), TerrainError> {
    check_range("radius", radius, 1e-3, 1e12)
}

/// Refuses an array that does not have one entry for each texel.
pub(super) fn check_length(
    array: &'static str,
    got: usize,
    tile_res: u32,
) -> Result<(), SubmitError> {
    let expected = (tile_res as usize).pow(2);
    if got == expected { Ok(()) } else { Err(SubmitError::WrongLength { array, got, expected }) }
}
