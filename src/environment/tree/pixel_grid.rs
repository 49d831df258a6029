//! Where a source's pixels are on the sphere, as one table of rows and one of columns.
//!
//! A pixel's direction is `normalize(row.base + column.at.x * row.first + column.at.y * row.second)`,
//! for a panorama and a cube alike, so the kernels need no trigonometry and no branch.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec2, Vec3, Vec3A};

use crate::environment::Projection;
use crate::environment::cube::FACES;
use crate::environment::image::Shape;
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
        Self::new(source, 2.0 * TAU as f32)
    }

    /// A pixel's unit direction and its solid angle.
    pub fn pixel(&self, index: usize) -> (Vec3, f32) {
        let (row, column) =
            (&self.rows[index / self.columns.len()], &self.columns[index % self.columns.len()]);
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
    let (base, first, second, area) = match shape.projection {
        Projection::Panorama => {
            let height = PI / f64::from(shape.height);
            let middle = (f64::from(y) + 0.5) * height;
            let area = 2.0 * middle.sin() * (height / 2.0).sin() * TAU / f64::from(shape.width);
            // The centre of area is a little nearer the equator than the middle.
            let (sin, cos) = (middle + height * height / 12.0 / middle.tan()).sin_cos();
            (Vec3::Y * cos as f32, Vec3::X * sin as f32, Vec3::Z * sin as f32, area as f32)
        }
        Projection::Cube => {
            let (face, edge) = (FACES[(y / shape.width) as usize], 2.0 / shape.width as f32);
            let v = ((y % shape.width) as f32 + 0.5) * edge - 1.0;
            (face * Vec3::new(0.0, v, 1.0), face.x_axis, Vec3::ZERO, edge * edge)
        }
    };
    GridRow { base, area, first, source, second, padding: 0 }
}

fn column(shape: Shape, x: u32, source: u32) -> GridColumn {
    let (share, width) =
        ((f64::from(x) + 0.5) / f64::from(shape.width) - 0.5, f64::from(shape.width));
    let (at, step) = match shape.projection {
        Projection::Panorama => {
            let at = DVec2::from_angle(share * TAU);
            (at, at.perp() * TAU / width)
        }
        Projection::Cube => (DVec2::X * 2.0 * share, DVec2::X * 2.0 / width),
    };
    GridColumn { at: at.as_vec2(), step: step.as_vec2(), source, padding: 0 }
}
