//! The twin of `normals.wgsl`.
//!
//! The ground is ρ d, with ρ = 1 + h s and d = p / |p|, p being the blend of the corners. Its tangents
//! are ρ (the edge, less its part along d) / |p| + s h′ d. Their cross product, over the signed volume V
//! of the corners so that it points outwards, is along
//!
//! ```text
//! ρ p + |p|² (s n / V) (Δv edge₁ - Δu edge₂) × p
//! ```
//!
//! where Δu and Δv are the changes of height over one texel.

use glam::Vec3;

use crate::schedule::lanes::*;
use crate::terrain::Rgba8;
use crate::terrain::geometry::Tile;
use crate::terrain::packing::{pack_normal, store};

/// ρ is kept above this, so that ground sunk past the centre still faces outwards. Any small
/// positive number would do.
pub(super) const LEAST_RADIUS: f32 = 1e-6;

/// Normalises and packs the normals that a producer gave.
pub(in crate::terrain) fn pack_supplied(
    tile: &Tile,
    tile_res: u32,
    supplied: &[Vec3],
    packed: &mut [Rgba8],
) {
    vectorised!(simd => for (block, (normals, packed)) in supplied.chunks(LANES).zip(packed.chunks_mut(LANES)).enumerate() {
        let lanes = pack_normal(Vectors::gather(simd, normals), tile.directions(simd, block * LANES, tile_res));
        store(lanes.to_array(), packed);
    });
}

/// Packs normals from the differences of `heights`.
pub(super) fn pack_differences(
    tile: &Tile,
    tile_res: u32,
    height_scale: f32,
    heights: &[f32],
    packed: &mut [Rgba8],
) {
    vectorised!(simd => triangle(simd, tile, tile_res, height_scale, heights, packed));

    // A texel beyond the diagonal takes the nearest normal on it. With each of those listed twice,
    // the one for texel (x, y) is entry x - y + n - 1, so a row is a single copy.
    let n = tile_res as usize;
    let diagonal: Vec<_> = (0..n).flat_map(|x| [packed[(n - 1 - x) * n + x]; 2]).collect();
    for (y, row) in packed.chunks_exact_mut(n).enumerate().skip(1) {
        row[n - y..].copy_from_slice(&diagonal[2 * (n - y) - 1..][..y]);
    }
}

/// Packs the texels up to the diagonal.
#[inline(always)]
fn triangle<S: Simd>(
    simd: S,
    tile: &Tile,
    tile_res: u32,
    height_scale: f32,
    heights: &[f32],
    packed: &mut [Rgba8],
) {
    let n = tile_res as usize;
    let gain = height_scale * tile.slope_gain;
    let edge_1 = Vectors::splat(simd, tile.to_1 * gain);
    let minus_edge_2 = Vectors::splat(simd, tile.to_2 * -gain);
    for y in 0..n {
        for first in (0..n - y).step_by(LANES) {
            let at = y * n + first;
            let x: Floats<S> = counting(simd, first).to_float();
            let row = Floats::splat(simd, y as f32);
            let on_diagonal = x.simd_ge((n - 1 - y) as f32);
            let height = load(simd, heights, at, 0);
            let mut du = difference(heights, at, 1, height, x.simd_eq(0.0), on_diagonal);
            let mut dv = difference(heights, at, n as isize, height, row.simd_eq(0.0), on_diagonal);
            // Three texels at corner 2 lie on rows too short for that, and three at corner 1 on columns.
            for (along, across) in [(0, n - 2), (1, n - 2), (0, n - 1)] {
                if y == across {
                    let change = short_line(heights, n, [1, n], along, across);
                    du = x.simd_eq(along as f32).select(Floats::splat(simd, change), du);
                }
                if y == along {
                    let change = short_line(heights, n, [n, 1], along, across);
                    dv = x.simd_eq(across as f32).select(Floats::splat(simd, change), dv);
                }
            }

            let point = tile.points(x, row, tile_res);
            let lean = edge_1.mul_add(dv, minus_edge_2 * du).cross(point) * point.dot(point);
            let normal = point.mul_add(height.mul_add(height_scale, 1.0).max(LEAST_RADIUS), lean);
            // Lanes past the diagonal, or the row, are written again later.
            store(pack_normal(normal, point).to_array(), &mut packed[at..]);
        }
    }
}

/// Sixteen heights from `at + offset` on. Those outside the tile are never used.
#[inline(always)]
fn load<S: Simd>(simd: S, heights: &[f32], at: usize, offset: isize) -> Floats<S> {
    let start = at.wrapping_add_signed(offset);
    match heights.get(start..start.wrapping_add(LANES)) {
        Some(whole) => Floats::from_slice(simd, whole),
        None if start.wrapping_add(LANES) >= heights.len() + LANES => Floats::splat(simd, 0.0),
        None => Floats::from_fn(simd, |lane| {
            heights.get(start.wrapping_add(lane)).copied().unwrap_or(0.0)
        }),
    }
}

/// The change of height over one texel along a line of texels that are `stride` apart. It is a
/// central difference, or a one-sided one of second order at either end of the line.
#[inline(always)]
fn difference<S: Simd>(
    heights: &[f32],
    at: usize,
    stride: isize,
    height: Floats<S>,
    is_first: Mask<S>,
    is_last: Mask<S>,
) -> Floats<S> {
    let rise = |steps: isize| load(height.simd, heights, at, steps * stride) - height;
    let ahead = rise(1);
    let behind = rise(-1);
    let forward = ahead.mul_sub(4.0, rise(2));
    let backward = behind.mul_add(-4.0, rise(-2));
    is_first.select(forward, is_last.select(backward, ahead - behind)) * 0.5
}

/// The same on the last two lines of the triangle, which have only two texels and one. The missing
/// second differences are taken from the line of three texels beside them.
fn short_line(
    heights: &[f32],
    n: usize,
    [stride, line_stride]: [usize; 2],
    along: usize,
    across: usize,
) -> f32 {
    let step = |line: usize, from: usize| {
        heights[line * line_stride + (from + 1) * stride]
            - heights[line * line_stride + from * stride]
    };
    let bend = step(n - 3, 1) - step(n - 3, 0);
    let twist = step(n - 2, 0) - step(n - 3, 0);
    step(n - 2, 0) + bend * (along as f32 - 0.5) + twist * (across + 2 - n) as f32
}
