//! The texels that one source pixel lights, and by how much.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat3, UVec2, Vec2, Vec3};

use crate::environment::geometry::faces::{
    FACES, face_directions, texel_solid_angle, texel_towards,
};
use crate::environment::geometry::footprint::panorama_position;
use crate::environment::geometry::pixel_grid::PixelGrid;
use crate::environment::geometry::shape::{Projection, Shape};
use crate::schedule::lanes::*;

/// Points across a pixel at which its tent is weighed. A flat light then ripples by under 0.5%.
const POINTS_PER_PIXEL: f32 = 6.0;
/// Bounds the work for a panorama whose pixels are far wider than they are high.
const MOST_POINTS_IN_REACH: f32 = 32.0;
/// A tent's corner is √2 pixels from its centre, and a little more where meridians spread.
const REACH_IN_PIXELS: f32 = 1.5;

/// The bilinear weight of one source pixel, over the sphere.
pub(super) struct Tent {
    source: Shape,
    /// The pixel's column, and its row within its face or panorama.
    pixel: Vec2,
    /// A cube pixel's face.
    face: Mat3,
    /// Its half width in columns. Near a pole it is widened, to about its height.
    columns: f32,
    centre: Vec3,
    pub solid_angle: f32,
    /// It is 0 beyond this angle from the centre.
    reach: f32,
    /// The angle between the points that weigh it.
    spacing: f32,
}

impl Tent {
    pub fn of(grid: &PixelGrid, x: u32, y: u32) -> Self {
        let source = grid.shape;
        let index = y as usize * source.width as usize + x as usize;
        let (centre, panorama_solid_angle) = grid.pixel(index);
        let [across, down] = source.pixel_angles();
        let is_cube = source.projection == Projection::Cube;
        let width = across * source.narrowing(y);
        // A whole number, so that the tents of a row still add up to a constant.
        let columns = (down / width).floor().clamp(1.0, (source.width / 2).max(1) as f32);
        // Away from a face's centre a pixel shrinks by the cosine, and towards the centre by its square.
        let cosine = centre.abs().max_element();
        let edges = if is_cube {
            across * cosine * Vec2::new(1.0, cosine)
        } else {
            Vec2::new(columns * width, down)
        };
        let row = if is_cube { y % source.width } else { y };
        let solid_angle =
            if is_cube { texel_solid_angle(source.width, index) } else { panorama_solid_angle };
        let reach = REACH_IN_PIXELS * edges.max_element();
        Self {
            source,
            pixel: UVec2::new(x, row).as_vec2(),
            face: FACES[(y / source.width) as usize % 6],
            columns,
            centre,
            solid_angle,
            reach,
            spacing: (edges.min_element() / POINTS_PER_PIXEL).max(reach / MOST_POINTS_IN_REACH),
        }
    }

    /// Lists the texels under the tent, each with a weight in proportion to the tent's integral over it.
    #[inline(always)]
    pub fn weigh_texels<S: Simd>(
        &self,
        simd: S,
        faces: &[Mat3; 6],
        size: u32,
        weights: &mut Vec<(u32, f32)>,
    ) {
        // The points are a grid that divides every texel evenly.
        let per_texel = (2.0 / size as f32 / self.spacing).ceil() as u32;
        let points = size * per_texel;
        let step = 2.0 / points as f32;
        for (face_index, &face) in (0..).zip(faces) {
            let centre = face.transpose() * self.centre;
            let columns = self.points_in_reach(centre.x, centre.z, points);
            let rows = self.points_in_reach(centre.y, centre.z, points);
            if columns.is_empty() || rows.is_empty() {
                continue;
            }
            let first_column = columns.start / per_texel;
            let mut by_column = vec![0.0; columns.len().next_multiple_of(LANES)];
            for row in rows.clone() {
                let v = Floats::splat(simd, (row as f32 + 0.5) * step - 1.0);
                for (block, sums) in by_column.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let column: Floats<S> =
                        counting(simd, columns.start as usize + block * LANES).to_float();
                    let u = (column + 0.5).mul_add(step, -1.0);
                    let squared = u.mul_add(u, v.mul_add(v, 1.0));
                    let weight =
                        self.height(face_directions(face, u, v)) / (squared * squared.sqrt());
                    *sums = (Floats::from_slice(simd, sums) + weight).to_array();
                }
                // At the foot of a row of texels, its columns of points are added up.
                if (row + 1) % per_texel == 0 || row + 1 == rows.end {
                    let first_texel = (face_index * size + row / per_texel) * size;
                    for texel in first_column..columns.end.div_ceil(per_texel) {
                        let start = (texel * per_texel).max(columns.start) - columns.start;
                        let end = ((texel + 1) * per_texel).min(columns.end) - columns.start;
                        let weight: f32 = by_column[start as usize..end as usize].iter().sum();
                        weights.extend((weight > 0.0).then_some((first_texel + texel, weight)));
                    }
                    by_column.fill(0.0);
                }
            }
        }
        if weights.is_empty() {
            let to_cube = FACES[0] * faces[0].transpose();
            weights.push((texel_towards(to_cube * self.centre, size) as u32, 1.0));
        }
    }

    /// The points along one axis of a face that may be within reach. `along` and `outwards` are the
    /// centre's components on that axis and on the face's normal.
    fn points_in_reach(&self, along: f32, outwards: f32, points: u32) -> std::ops::Range<u32> {
        let sine = self.reach.min(2.0 * FRAC_PI_4).sin() / along.hypot(outwards);
        if sine >= 1.0 {
            return 0..points;
        }
        let angle = along.atan2(outwards);
        let point =
            |angle: f32| (angle.clamp(-FRAC_PI_4, FRAC_PI_4).tan() + 1.0) / 2.0 * points as f32;
        point(angle - sine.asin()).round() as u32
            ..(point(angle + sine.asin()).round() as u32).min(points)
    }

    /// The tent's height in some directions: the weight that a bilinear tap there gives the pixel.
    #[inline(always)]
    fn height<S: Simd>(&self, direction: Vectors<S>) -> Floats<S> {
        let simd = direction.x.simd;
        let width = self.source.width as f32;
        let fall = |distance: Floats<S>| (1.0 - distance).max(0.0);
        if self.source.projection == Projection::Panorama {
            let [column, row] = panorama_position(direction, self.source);
            let apart = (column - self.pixel.x).abs();
            return fall(apart.min(width - apart).abs() / self.columns)
                * fall((row - self.pixel.y).abs());
        }
        let outwards = direction.dot(Vectors::splat(simd, self.face.z_axis));
        let mut height = Floats::splat(simd, 1.0);
        for (axis, pixel) in [(self.face.x_axis, self.pixel.x), (self.face.y_axis, self.pixel.y)] {
            let along = direction.dot(Vectors::splat(simd, axis));
            // As for a tap, the blend stops at the edge of the face.
            let position = (along / outwards)
                .mul_add(width / 2.0, width / 2.0 - 0.5)
                .max(0.0)
                .min(width - 1.0);
            height = along
                .abs()
                .simd_lt(outwards)
                .select(height * fall((position - pixel).abs()), Floats::splat(simd, 0.0));
        }
        height
    }
}
