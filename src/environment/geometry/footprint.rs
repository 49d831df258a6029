//! The pixels that a bilinear tap reads, in a cube or a panorama.

use std::f32::consts::{PI, TAU};

use glam::Vec4;

use super::shape::Shape;
use crate::schedule::lanes::*;

/// Added to the square of the distance from a pole, in rows, this gives each row's tent that row's solid
/// angle. It takes half of itself from the first row's tent, which covers 13/24 where its row covers 1/2.
pub(crate) const POLE_WARP: f32 = 1.0 / 12.0;

/// The four pixels around a point of an image, and the weights between them.
pub(crate) struct Footprint<S: Simd> {
    /// Top left, top right, bottom left, bottom right.
    pub pixels: [Ints<S>; 4],
    pub across: Floats<S>,
    pub down: Floats<S>,
}

impl<S: Simd> Footprint<S> {
    /// One lane's bilinear blend.
    #[inline(always)]
    pub fn blend(&self, lane: usize, pixel: impl Fn(usize) -> Vec4) -> Vec4 {
        let top_left = pixel(self.pixels[0][lane] as u32 as usize);
        let top_right = pixel(self.pixels[1][lane] as u32 as usize);
        let bottom_left = pixel(self.pixels[2][lane] as u32 as usize);
        let bottom_right = pixel(self.pixels[3][lane] as u32 as usize);
        let top = top_left + (top_right - top_left) * self.across[lane];
        let bottom = bottom_left + (bottom_right - bottom_left) * self.across[lane];
        top + (bottom - top) * self.down[lane]
    }
}

/// The twin of `locate_on_cube` in `cube.wgsl`. The blend stops at the edge of the face.
#[inline(always)]
pub(crate) fn locate_on_cube<S: Simd>(direction: Vectors<S>, size: u32) -> Footprint<S> {
    let Vectors { x, y, z } = direction;
    let on_x = x.abs().simd_ge(y.abs().max(z.abs()));
    let on_y = y.abs().simd_ge(z.abs());
    let major = on_x.select(x, on_y.select(y, z));
    let negative = major.simd_lt(0.0);
    let flip = |value: Floats<S>| negative.select(-value, value);
    let whole = |value: i32| Ints::splat(x.simd, value);
    let face = on_x.select(whole(0), on_y.select(whole(2), whole(4)))
        + negative.select(whole(1), whole(0));
    let u = on_x.select(-flip(z), on_y.select(x, flip(x)));
    let v = (on_y & !on_x).select(flip(z), -y);

    let half = size as f32 / 2.0;
    let last = size as i32 - 1;
    let scale = half / major.abs();
    let column = u.mul_add(scale, half - 0.5).max(0.0).min(last as f32);
    let row = v.mul_add(scale, half - 0.5).max(0.0).min(last as f32);
    let left: Ints<S> = column.to_int();
    let top: Ints<S> = row.to_int();
    let right = (left + 1).min(last);
    let upper = (face * size as i32 + top) * size as i32;
    let lower = top.simd_lt(last).select(upper + size as i32, upper);
    Footprint {
        pixels: [upper + left, upper + right, lower + left, lower + right],
        across: column - column.floor(),
        down: row - row.floor(),
    }
}

/// The column and the row of some directions, from the centre of the first pixel.
#[inline(always)]
pub(crate) fn panorama_position<S: Simd>(direction: Vectors<S>, source: Shape) -> [Floats<S>; 2] {
    let Vectors { x, y, z } = direction;
    let width = source.width as f32;
    let height = source.height as f32;
    let column = angle_of(z, x).mul_add(width / TAU, width / 2.0 - 0.5);
    let from_pole = angle_of(x.mul_add(x, z * z).sqrt(), y.abs()) * (height / PI);
    let from_pole = from_pole.mul_add(from_pole, POLE_WARP).sqrt();
    let row = y.simd_gt(0.0).select(from_pole, height - from_pole) - 0.5;
    [column, row.max(0.0).min(height - 1.0)]
}

#[inline(always)]
pub(crate) fn locate_on_panorama<S: Simd>(direction: Vectors<S>, source: Shape) -> Footprint<S> {
    let [column, row] = panorama_position(direction, source);
    let width = source.width as i32;
    let last_row = source.height as i32 - 1;
    let left: Ints<S> = column.floor().to_int();
    let top: Ints<S> = row.to_int();
    let right = (left + 1).simd_ge(width).select(Ints::splat(column.simd, 0), left + 1);
    let left = left.simd_lt(0).select(left + width, left);
    let upper = top * width;
    let lower = (top + 1).min(last_row) * width;
    Footprint {
        pixels: [upper + left, upper + right, lower + left, lower + right],
        across: column - column.floor(),
        down: row - row.floor(),
    }
}
