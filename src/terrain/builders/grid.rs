//! Where the pixels of a map of the globe are. The twin of `locate` and `pixel` in `height_map.wgsl`.

use std::f32::consts::{PI, TAU};

use glam::UVec2;

use crate::schedule::lanes::*;
use crate::terrain::TerrainError;
use crate::terrain::error::check_range;

const LARGEST: UVec2 = UVec2::new(32_768, 16_384);

/// An equirectangular grid, seen from outside: column `0.5 - atan2(z, x) / 2π`, north at the top.
#[derive(Clone, Copy)]
pub(super) struct Grid<'a> {
    pub size: UVec2,
    /// A word a pixel, row by row.
    pub words: &'a [u32],
}

/// The pixel at or before each of some directions, and how far past it the direction is.
pub(super) struct Location<S: Simd> {
    pub column: Ints<S>,
    pub row: Ints<S>,
    pub across: Floats<S>,
    pub down: Floats<S>,
}

impl Grid<'_> {
    #[inline(always)]
    pub fn locate<S: Simd>(&self, Vectors { x, y, z }: Vectors<S>) -> Location<S> {
        let size = self.size.as_vec2();
        let column = angle_of(z, x).mul_add(-size.x / TAU, size.x / 2.0 - 0.5);
        let row = angle_of(x.mul_add(x, z * z).sqrt(), y).mul_add(size.y / PI, -0.5);
        Location {
            column: column.floor().to_int(),
            row: row.floor().to_int(),
            across: column - column.floor(),
            down: row - row.floor(),
        }
    }

    /// Pixels up to two outside the map. Past a pole lies the other side of the globe.
    #[inline(always)]
    pub fn pixel<S: Simd>(&self, column: Ints<S>, row: Ints<S>) -> Ints<S> {
        let [width, height] = self.size.as_ivec2().to_array();
        let folded = row.max(-1 - row).min(2 * height - 1 - row);
        let column = folded.simd_eq(row).select(column, column + width / 2);
        let column = column
            .simd_lt(0)
            .select(column + width, column.simd_ge(width).select(column - width, column));
        let index = folded * width + column;
        Ints::from_fn(column.simd, |lane| self.words[index[lane] as usize] as i32)
    }
}

/// A row of the map, and how many columns it is turned by.
pub(super) struct TurnedRow {
    pub row: usize,
    pub turn: usize,
}

/// What stands in for a row that may lie past a pole, as in [`Grid::pixel`].
pub(super) fn fold_row(size: UVec2, row: i32) -> TurnedRow {
    let folded = row.max(-1 - row).min(2 * size.y as i32 - 1 - row);
    TurnedRow { row: folded as usize, turn: if folded == row { 0 } else { size.x as usize / 2 } }
}

/// The radius of a row's circle of latitude, on the unit sphere.
pub(super) fn row_radius(size: UVec2, row: usize) -> f32 {
    ((row as f32 + 0.5) / size.y as f32 * PI).sin()
}

pub(super) fn check_size(width: u32, height: u32) -> Result<(), TerrainError> {
    check_range("the map's width", width, 4.0, LARGEST.x.into())?;
    check_range("the map's height", height, 2.0, LARGEST.y.into())
}

/// The size of a map that `got` pixels fill.
pub(super) fn filled_size(width: u32, height: u32, got: usize) -> Result<UVec2, TerrainError> {
    check_size(width, height)?;
    if got != width as usize * height as usize {
        return Err(TerrainError::PixelCount { got, width, height });
    }
    Ok(UVec2::new(width, height))
}
