//! Where the pixels of a map of the globe are.

use std::f32::consts::PI;
use std::f64;

use glam::{DVec2, DVec3, IVec2, UVec2};

use crate::terrain::TerrainError;
use crate::terrain::builders::texels::Origin;
use crate::terrain::checks::check_range;

/// Sampling reaches two pixels past an edge, and wraps or folds only once to find them.
pub(super) const SMALLEST: UVec2 = UVec2::new(4, 2);
/// With its pyramid, a map of this size takes 2.7 GiB of the 4 GiB that an array texture holds.
const LARGEST: UVec2 = UVec2::new(32_768, 16_384);

/// An equirectangular grid, seen from outside: column `0.5 - atan2(z, x) / 2π`, north at the top.
#[derive(Clone, Copy)]
pub(super) struct Grid<'a> {
    pub size: UVec2,
    /// A word a pixel, row by row.
    pub words: &'a [u32],
}

impl Grid<'_> {
    /// The pixel to the north-west of a unit direction. `part` has the fractions of a pixel from there,
    /// then the cosine and the sine of the longitude.
    pub fn origin(&self, direction: DVec3) -> Origin {
        let longitude = direction.z.atan2(direction.x);
        let from_north = direction.x.hypot(direction.z).atan2(direction.y);
        let turns = DVec2::new(0.5 - longitude / f64::consts::TAU, from_north / f64::consts::PI);
        let point = turns * self.size.as_dvec2() - 0.5;
        let meridian = DVec2::from_angle(longitude).as_vec2();
        Origin {
            whole: (point.floor().as_ivec2(), IVec2::ZERO).into(),
            part: ((point - point.floor()).as_vec2(), meridian).into(),
        }
    }
}

/// A row of the map, to be read from column `turn` on and round to it again.
pub(super) struct TurnedRow {
    pub row: usize,
    pub turn: usize,
}

/// The row that stands in for one that may lie past a pole. There the map continues with its own
/// rows in reverse order, seen from the other side of the globe.
pub(super) fn fold_row(size: UVec2, row: i32) -> TurnedRow {
    let folded = row.max(-1 - row).min(2 * size.y as i32 - 1 - row);
    TurnedRow { row: folded as usize, turn: if folded == row { 0 } else { size.x as usize / 2 } }
}

/// The radius of a row's circle of latitude, on the unit sphere.
pub(super) fn row_radius(size: UVec2, row: usize) -> f32 {
    ((row as f32 + 0.5) / size.y as f32 * PI).sin()
}

pub(super) fn check_size(width: u32, height: u32) -> Result<(), TerrainError> {
    check_range("the map's width", width, SMALLEST.x.into(), LARGEST.x.into())?;
    check_range("the map's height", height, SMALLEST.y.into(), LARGEST.y.into())
}

/// Checks a size, and that `got` pixels fill it exactly.
pub(super) fn filled_size(width: u32, height: u32, got: usize) -> Result<UVec2, TerrainError> {
    check_size(width, height)?;
    if got != width as usize * height as usize {
        return Err(TerrainError::PixelCount { got, width, height });
    }
    Ok(UVec2::new(width, height))
}
