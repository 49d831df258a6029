//! The twin of `height_map.wgsl`.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::grid::Grid;
use super::maps::{Maps, PER_SQUARED_CODE, ROOT_BITS, ROOT_MASK};
use crate::schedule::lanes::*;
use crate::terrain::builders::cpu::GroundFunction;
use crate::terrain::builders::differences::Heights;
use crate::terrain::builders::texels::{Ground, Texels};

/// Keeps 0 / 0 away at a pole.
pub(super) const LEAST_RADIUS: f32 = 1e-30;

/// Where directions fall on a map: the nearest pixel centre to the north-west, and the fractions of
/// a pixel from there.
struct Location<S: Simd> {
    column: Ints<S>,
    row: Ints<S>,
    across: Floats<S>,
    down: Floats<S>,
}

impl<S: Simd> Location<S> {
    #[inline(always)]
    fn of(column: Floats<S>, row: Floats<S>) -> Self {
        Self {
            column: column.floor().to_int(),
            row: row.floor().to_int(),
            across: column - column.floor(),
            down: row - row.floor(),
        }
    }
}

impl Grid<'_> {
    #[inline(always)]
    fn locate<S: Simd>(&self, Vectors { x, y, z }: Vectors<S>) -> Location<S> {
        let size = self.size.as_vec2();
        let column = angle_of(z, x).mul_add(-size.x / TAU, size.x / 2.0 - 0.5);
        let row = angle_of(x.mul_add(x, z * z).sqrt(), y).mul_add(size.y / PI, -0.5);
        Location::of(column, row)
    }

    /// The same by the small angles from the tile's corner, so that a deep chunk's texels stay apart.
    #[inline(always)]
    fn locate_precisely<S: Simd>(&self, texels: Texels<'_, S>) -> Location<S> {
        let Texels { direction, offset, origins, .. } = texels;
        let corner = direction - offset;
        let [across, down, cosine, sine] = origins[0].part.to_array();
        // The offset outwards from the axis and along the parallel, at the corner's longitude.
        let outwards = offset.x * cosine + offset.z * sine;
        let sideways = offset.z * cosine - offset.x * sine;
        let corner_radius = corner.x * cosine + corner.z * sine;
        let radius = direction.x.mul_add(direction.x, direction.z * direction.z).sqrt();
        let widening = (outwards * (corner_radius * 2.0 + outwards) + sideways * sideways)
            / (radius + corner_radius).max(LEAST_RADIUS);
        let turn = angle_of(sideways, corner_radius + outwards);
        let descent = angle_of(
            widening * corner.y - offset.y * corner_radius,
            direction.y * corner.y + radius * corner_radius,
        );

        let size = self.size.as_vec2();
        let found =
            Location::of(turn.mul_add(-size.x / TAU, across), descent.mul_add(size.y / PI, down));
        let width = self.size.x as i32;
        let column = found.column + origins[0].whole.x;
        let column = column.simd_ge(width).select(column - width, column);
        Location {
            column: column.simd_lt(0).select(column + width, column),
            row: (found.row + origins[0].whole.y).max(-1).min(self.size.y as i32 - 1),
            ..found
        }
    }

    /// Bicubic, so that the slope is continuous from one pixel to the next.
    #[inline(always)]
    fn height_at<S: Simd>(&self, Location { column, row, across, down }: Location<S>) -> Floats<S> {
        let mut height = Floats::splat(across.simd, 0.0);
        for (j, row_weight) in (-1..).zip(catmull_rom(down)) {
            for (i, weight) in (-1..).zip(catmull_rom(across)) {
                let pixel: Floats<S> = self.pixel(column + i, row + j).bitcast();
                height = pixel.mul_add(weight * row_weight, height);
            }
        }
        height
    }

    /// Pixels up to two outside the map. Past a pole lies the other side of the globe.
    #[inline(always)]
    fn pixel<S: Simd>(&self, column: Ints<S>, row: Ints<S>) -> Ints<S> {
        let [width, height] = self.size.as_ivec2().to_array();
        let folded = row.max(-1 - row).min(2 * height - 1 - row);
        let column = folded.simd_eq(row).select(column, column + width / 2);
        let column = column.simd_ge(width).select(column - width, column);
        let column = column.simd_lt(0).select(column + width, column);
        let index = folded * width + column;
        Ints::from_fn(column.simd, |lane| self.words[index[lane] as usize] as i32)
    }
}

/// The weights of the four pixels around a point that is `t` past the second.
#[inline(always)]
fn catmull_rom<S: Simd>(t: Floats<S>) -> [Floats<S>; 4] {
    let s = 1.0 - t;
    let ts = t * s;
    [
        ts * s * -0.5,
        ts.mul_add(t.mul_add(-1.5, 1.0), s),
        ts.mul_add(s.mul_add(-1.5, 1.0), t),
        ts * t * -0.5,
    ]
}

impl Heights for Grid<'_> {
    #[inline(always)]
    fn height<S: Simd>(&self, direction: Vectors<S>) -> Floats<S> {
        self.height_at(self.locate(direction))
    }
}

#[inline(always)]
fn unpack_channel<S: Simd>(words: Ints<S>, channel: u32) -> Floats<S> {
    let code: Floats<S> = (words >> (ROOT_BITS * channel) & ROOT_MASK as i32).to_float();
    code * code * PER_SQUARED_CODE
}

#[inline(always)]
fn unpack_color<S: Simd>(words: Ints<S>) -> Vectors<S> {
    Vectors::new(unpack_channel(words, 0), unpack_channel(words, 1), unpack_channel(words, 2))
}

/// Bilinear, in linear light.
#[inline(always)]
fn color<S: Simd>(level: Grid<'_>, direction: Vectors<S>) -> Vectors<S> {
    let Location { column, row, across, down } = level.locate(direction);
    let mut color = Vectors::splat(direction.x.simd, Vec3::ZERO);
    for (j, row_weight) in [(0, 1.0 - down), (1, down)] {
        for (i, weight) in [(0, 1.0 - across), (1, across)] {
            let pixel = unpack_color(level.pixel(column + i, row + j));
            color = pixel.mul_add(weight * row_weight, color);
        }
    }
    color
}

impl GroundFunction for Maps<'_> {
    #[inline(always)]
    fn ground<S: Simd>(&self, texels: Texels<'_, S>) -> Ground<S> {
        let Texels { direction, angle: texel_angle, .. } = texels;
        let level = self.heights.level_for(texel_angle);
        Ground {
            height: level.height_at(level.locate_precisely(texels)),
            gradient: level.gradient(direction, texel_angle.max(self.least_step())),
            color: color(self.colors.level_for(texel_angle), direction),
        }
    }
}
