//! Judges mip 0, which is the source itself: by its total light, and by where that light lies.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles, Vec4};

use super::sum::{clamped, pixel_direction, pixel_solid_angle};
use crate::environment::geometry::faces::FACES;
use crate::environment::geometry::shape::Shape;
use crate::environment::{CubeView, HdrImage};

/// A source may be shrunk before its bake, which spreads its light by up to this angle more.
const SHRINK_REACH: f64 = 0.005;
/// Pixels are ruled out this many at a time.
const RUN: usize = 32;

/// How far the light of `cube` is from that of `source`, as a share of it.
pub(super) fn energy_error(source: &HdrImage, clamp: f32, cube: CubeView<'_>) -> f64 {
    let got = energy(
        Shape::cube(cube.size()),
        cube.texels().map(|texel| Vec4::from(texel).truncate().as_dvec3()),
    );
    let truth = energy(source.shape, source.pixels().iter().map(|&pixel| clamped(pixel, clamp)));
    (got - truth).abs().element_sum() / truth.element_sum().max(f64::MIN_POSITIVE)
}

fn energy(shape: Shape, colors: impl Iterator<Item = DVec3>) -> DVec3 {
    colors.enumerate().map(|(index, color)| color * pixel_solid_angle(shape, index)).sum()
}

/// One texel of mip 0, as it lies over the source.
struct Square {
    /// Takes a direction in the source to `(u, v, 1)` on the texel's face, but for its length.
    to_face: DMat3,
    centre: DVec3,
    /// Its centre's `(u, v)`.
    on_face: DVec2,
}

/// For these `texels` of a cube of `size`, the least and the most of each channel among the pixels
/// that a texel is a mean of. A right texel lies between them. `turn` takes the cube to the source.
pub(super) fn ranges(
    source: &HdrImage,
    clamp: f32,
    turn: DMat3,
    size: u32,
    texels: &[usize],
) -> Vec<[DVec3; 2]> {
    let square = |&index: &usize| {
        let to_face = (turn * FACES[index / (size * size) as usize].as_dmat3()).transpose();
        let centre = turn * pixel_direction(Shape::cube(size), index);
        Square { to_face, centre, on_face: (to_face * centre).xy() / (to_face * centre).z }
    };
    let squares: Vec<_> = texels.iter().map(square).collect();
    let shape = source.shape;
    let [across, down] = shape.pixel_angles().map(f64::from);
    let half_edge = 1.0 / f64::from(size);
    // A pixel's bilinear tent reaches this far.
    let margin = across.hypot(down) + SHRINK_REACH;
    let reach = std::f64::consts::SQRT_2 * half_edge + margin;
    let touches = |square: &Square, pixel: DVec3| {
        let local = square.to_face * pixel;
        let nearest = (local.xy() / local.z.max(1e-9))
            .clamp(square.on_face - half_edge, square.on_face + half_edge);
        // The face is skewed on the sphere, so that point is up to 1 / sin 60° farther than the nearest.
        nearest.extend(1.0).normalize().distance(local) <= 1.16 * margin
            || pixel.distance(square.centre) <= margin
    };

    let mut ranges = vec![[DVec3::INFINITY, DVec3::ZERO]; texels.len()];
    for (y, row) in source.pixels().chunks(shape.width as usize).enumerate() {
        for (run, pixels) in row.chunks(RUN).enumerate() {
            let first = y * shape.width as usize + run * RUN;
            let middle = pixel_direction(shape, first + pixels.len() / 2);
            let run_reach = reach + across * (RUN / 2) as f64;
            let mut own_directions = Vec::new();
            for (square, [least, most]) in squares.iter().zip(&mut ranges) {
                if square.centre.distance_squared(middle) > run_reach * run_reach {
                    continue;
                }
                if own_directions.is_empty() {
                    own_directions.extend(
                        (first..first + pixels.len()).map(|index| pixel_direction(shape, index)),
                    );
                }
                for (own, &pixel) in own_directions.iter().zip(pixels) {
                    if touches(square, *own) {
                        *least = least.min(clamped(pixel, clamp));
                        *most = most.max(clamped(pixel, clamp));
                    }
                }
            }
        }
    }
    ranges
}
