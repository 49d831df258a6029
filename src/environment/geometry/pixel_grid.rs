//! Where a source's pixels are on the sphere, as one table of rows and one of columns.
//!
//! A pixel's direction is `normalize(row.base + column.at.x * row.first + column.at.y * row.second)`,
//! for a panorama and a cube alike, so the kernels need no trigonometry and no branch.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec2, Vec3, Vec3A};

use super::faces::FACES;
use super::shape::{Projection, Shape};
use crate::gpu::shared_struct;

shared_struct! {
    pub(crate) struct GridRow {
        pub base: Vec3,
        /// A pixel's solid angle, times the cube of its direction's length.
        pub area: f32,
        pub first: Vec3,
        /// The row of the image to read.
        pub source: u32,
        pub second: Vec3,
        pub padding: u32,
    }
}

shared_struct! {
    pub(crate) struct GridColumn {
        pub at: Vec2,
        /// How `at` changes across the pixel.
        pub step: Vec2,
        /// The column of the image to read.
        pub source: u32,
        pub padding: u32,
    }
}

pub(crate) struct PixelGrid {
    pub shape: Shape,
    pub rows: Vec<GridRow>,
    pub columns: Vec<GridColumn>,
}

impl PixelGrid {
    /// The grid of `source` with each pixel split until it spans at most `widest` radians.
    pub fn new(source: Shape, widest: f32) -> Self {
        let [across, down] = source.pixel_angles().map(|angle| (angle / widest).ceil() as u32);
        let shape = Shape { width: source.width * across, height: source.height * down, ..source };
        Self {
            shape,
            rows: (0..shape.height).map(|y| row(shape, y, y / down)).collect(),
            columns: (0..shape.width).map(|x| column(shape, x, x / across)).collect(),
        }
    }

    pub fn unsplit(source: Shape) -> Self {
        // No pixel spans more than a whole turn.
        Self::new(source, 2.0 * TAU as f32)
    }

    /// A pixel's unit direction and its solid angle.
    pub fn pixel(&self, index: usize) -> (Vec3, f32) {
        let row = &self.rows[index / self.columns.len()];
        let column = &self.columns[index % self.columns.len()];
        let (direction, shrink) = row.direction(column);
        (direction.into(), row.area * shrink.powi(3))
    }
}

impl GridRow {
    #[inline(always)]
    pub fn along(&self, amounts: Vec2) -> Vec3A {
        Vec3A::from(self.first) * amounts.x + Vec3A::from(self.second) * amounts.y
    }

    /// A pixel's unit direction, and the inverse of the length that it had.
    #[inline(always)]
    pub fn direction(&self, column: &GridColumn) -> (Vec3A, f32) {
        let direction = Vec3A::from(self.base) + self.along(column.at);
        let shrink = direction.length_recip();
        (direction * shrink, shrink)
    }
}

fn row(shape: Shape, y: u32, source: u32) -> GridRow {
    let blank = GridRow { source, ..bytemuck::Zeroable::zeroed() };
    match shape.projection {
        Projection::Panorama => {
            let height = PI / f64::from(shape.height);
            let middle = (f64::from(y) + 0.5) * height;
            let area = 2.0 * middle.sin() * (height / 2.0).sin() * TAU / f64::from(shape.width);
            // The centre of area is a little nearer the equator than the middle.
            let (sin, cos) = (middle + height * height / 12.0 / middle.tan()).sin_cos();
            GridRow {
                base: Vec3::Y * cos as f32,
                first: Vec3::X * sin as f32,
                second: Vec3::Z * sin as f32,
                area: area as f32,
                ..blank
            }
        }
        Projection::Cube => {
            let face = FACES[(y / shape.width) as usize];
            let edge = 2.0 / shape.width as f32;
            let v = ((y % shape.width) as f32 + 0.5) * edge - 1.0;
            GridRow {
                base: face * Vec3::new(0.0, v, 1.0),
                first: face.x_axis,
                area: edge * edge,
                ..blank
            }
        }
    }
}

fn column(shape: Shape, x: u32, source: u32) -> GridColumn {
    let width = f64::from(shape.width);
    let from_middle = (f64::from(x) + 0.5) / width - 0.5;
    let at = match shape.projection {
        Projection::Panorama => DVec2::from_angle(from_middle * TAU),
        Projection::Cube => DVec2::X * 2.0 * from_middle,
    };
    let step = match shape.projection {
        Projection::Panorama => at.perp() * TAU / width,
        Projection::Cube => DVec2::X * 2.0 / width,
    };
    GridColumn { at: at.as_vec2(), step: step.as_vec2(), source, padding: 0 }
}

#[cfg(test)]
crate::shader_tests::register!(structs: [GridRow, GridColumn]);
