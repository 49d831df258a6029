//! Keeps the energy of small bright lights in mip 0.
//!
//! Taps a pixel apart misjudge a lone pixel by a tenth or more, and can miss a thin one at a pole
//! altogether. So the taps read the source only up to a ceiling. What a pixel has above the ceiling is
//! shared among the texels under its bilinear tent, in shares that are scaled to add up to exactly
//! that light.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat3, UVec2, Vec2, Vec3, Vec3A};

use super::cube::{FACES, face_directions, texel_solid_angle, texel_towards};
use super::image::Shape;
use super::resample::panorama_position;
use super::tree::pixel_grid::PixelGrid;
use super::{HdrImage, Projection};
use crate::RunError;
use crate::gpu::shared_struct;
use crate::schedule::Rows;
use crate::schedule::lanes::*;

/// Below the ceiling no pixel has more than this share of the source's light, so the most that taps
/// can lose of one is 0.02% of the whole.
const LARGEST_SHARE: f32 = 2e-4;
/// The ceiling sinks further while no more than this many pixels stand above it, which takes about
/// half a millisecond. That keeps the energy of faint stars too.
const CHEAP_COUNT: usize = 512;
/// It never sinks below this many times the mean, so that an even sky stays exactly even.
const LEAST_CONTRAST: f32 = 8.0;
/// Points across a pixel at which its tent is weighed. A flat light then ripples by under 0.5%.
const POINTS_PER_PIXEL: f32 = 6.0;
/// Bounds the work for a panorama whose pixels are far wider than they are high.
const MOST_POINTS_IN_REACH: f32 = 32.0;
/// A tent's corner is √2 pixels from its centre, and a little more where meridians spread.
const REACH_IN_PIXELS: f32 = 1.5;

shared_struct! {
    /// Light to add to one texel of mip 0.
    pub(crate) struct Splat {
        pub color: Vec3,
        pub texel: u32,
    }
}

pub(super) struct Highlights {
    /// No channel of a tap's pixel counts for more than this.
    pub ceiling: f32,
    /// In the order of their texels, each of which has at most one.
    splats: Vec<Splat>,
}

impl Highlights {
    pub fn none() -> Self {
        Self { ceiling: f32::MAX, splats: Vec::new() }
    }

    /// The highlights of `image` after `clamp`, on a cube of `size` with these `faces`.
    pub fn find(
        image: &HdrImage,
        clamp: f32,
        faces: &[Mat3; 6],
        size: u32,
        rows: &Rows<'_>,
    ) -> Result<Self, RunError> {
        let ceiling = ceiling(image);
        let mut by_row: Vec<_> = rows_above(image, ceiling).map(|y| (y, Vec::new())).collect();
        if by_row.is_empty() {
            return Ok(Self::none());
        }
        let grid = PixelGrid::unsplit(image.shape);
        rows.bake(by_row.iter_mut(), |(y, splats)| {
            let mut weights = Vec::new();
            for (x, &pixel) in image.clamped_row(*y, clamp).iter().enumerate() {
                let excess = (Vec3::from(pixel) - ceiling).max(Vec3::ZERO);
                if excess == Vec3::ZERO {
                    continue;
                }
                let tent = Tent::of(&grid, x as u32, *y as u32);
                weights.clear();
                vectorised!(simd => tent.weigh_texels(simd, faces, size, &mut weights));
                let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
                let energy = excess * tent.solid_angle;
                let splat = |&(texel, weight)| Splat { texel, color: energy * (weight / total) };
                splats.extend(weights.iter().map(splat));
            }
            merge(splats);
            0
        })?;

        let mut splats: Vec<_> = by_row.into_iter().flat_map(|(_, splats)| splats).collect();
        merge(&mut splats);
        for splat in &mut splats {
            splat.color /= texel_solid_angle(size, splat.texel as usize);
        }
        Ok(Self { ceiling, splats })
    }

    /// The splats of `count` texels from `first` on.
    pub fn within(&self, first: usize, count: usize) -> &[Splat] {
        let before =
            |texel: usize| self.splats.partition_point(|splat| (splat.texel as usize) < texel);
        &self.splats[before(first)..before(first + count)]
    }
}

fn rows_above(image: &HdrImage, level: f32) -> impl Iterator<Item = usize> {
    let rows = image.rows().iter().enumerate();
    rows.filter(move |(_, row)| row.brightest.max_element() > level).map(|(y, _)| y)
}

fn ceiling(image: &HdrImage) -> f32 {
    let shape = image.shape;
    // A sun can make up most of the mean, so it is taken again without the sun.
    let lowest = LEAST_CONTRAST * mean_below(image, LEAST_CONTRAST * mean_below(image, f32::MAX));
    let highest = (LARGEST_SHARE * image.energy() / 3.0).max(lowest);
    // The brightest pixels all lie in as many rows, which spares reading the rest.
    let row_peaks = image.rows().iter().map(|row| row.brightest.max_element());
    let bound = level_below_cheap_count(row_peaks, lowest);
    let pixels = rows_above(image, bound)
        .flat_map(|y| &image.pixels()[y * shape.width as usize..][..shape.width as usize]);
    level_below_cheap_count(pixels.map(|&pixel| Vec3::from(pixel).max_element()), bound)
        .min(highest)
}

/// The mean of all channels over the sphere, with none counted above `level`.
fn mean_below(image: &HdrImage, level: f32) -> f32 {
    let width = image.width() as usize;
    let mut sum = 0.0;
    let mut area = 0.0;
    for ((y, summary), row) in (0..).zip(image.rows()).zip(image.pixels().chunks(width)) {
        let capped = || {
            row.iter()
                .map(|&pixel| Vec3A::from(pixel).min(Vec3A::splat(level)))
                .sum::<Vec3A>()
                .element_sum()
        };
        let row_sum = if summary.brightest.max_element() > level { capped() } else { summary.sum };
        let narrowing = f64::from(image.shape.narrowing(y));
        sum += f64::from(row_sum) * narrowing;
        area += 3.0 * width as f64 * narrowing;
    }
    (sum / area) as f32
}

/// The lowest level, from `least` on, that no more than [`CHEAP_COUNT`] of the values exceed.
fn level_below_cheap_count(values: impl Iterator<Item = f32>, least: f32) -> f32 {
    let mut above: Vec<_> = values.filter(|&value| value > least).collect();
    if above.len() <= CHEAP_COUNT {
        return least;
    }
    *above.select_nth_unstable_by(CHEAP_COUNT, |a, b| b.total_cmp(a)).1
}

/// Sorts by texel, and adds up those that share one. The sort is stable, so the sums repeat exactly.
fn merge(splats: &mut Vec<Splat>) {
    splats.sort_by_key(|splat| splat.texel);
    splats.dedup_by(|next, kept| {
        let is_same = next.texel == kept.texel;
        if is_same {
            kept.color += next.color;
        }
        is_same
    });
}

/// The bilinear weight of one source pixel, over the sphere.
struct Tent {
    source: Shape,
    /// The pixel's column, and its row within its face or panorama.
    pixel: Vec2,
    /// A cube pixel's face.
    face: Mat3,
    /// Its half width in columns. Near a pole it is widened, to about its height.
    columns: f32,
    centre: Vec3,
    solid_angle: f32,
    /// It is 0 beyond this angle from the centre.
    reach: f32,
    /// The angle between the points that weigh it.
    spacing: f32,
}

impl Tent {
    fn of(grid: &PixelGrid, x: u32, y: u32) -> Self {
        let source = grid.shape;
        let index = y as usize * source.width as usize + x as usize;
        let (centre, panorama_solid_angle) = grid.pixel(index);
        let [across, down] = source.pixel_angles();
        let (row, columns, edges, solid_angle) = match source.projection {
            Projection::Panorama => {
                let width = across * source.narrowing(y);
                // A whole number, so that the tents of a row still add up to a constant.
                let columns = (down / width).floor().clamp(1.0, (source.width / 2).max(1) as f32);
                (y, columns, Vec2::new(columns * width, down), panorama_solid_angle)
            }
            Projection::Cube => {
                // Away from a face's centre a pixel shrinks by the cosine, and towards the centre by its square.
                let cosine = centre.abs().max_element();
                let edges = across * cosine * Vec2::new(1.0, cosine);
                (y % source.width, 1.0, edges, texel_solid_angle(source.width, index))
            }
        };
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
    fn weigh_texels<S: Simd>(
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
