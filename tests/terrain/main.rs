//! Chunks, builders, the queue and streaming, through the library.

mod addressing;
mod builders;
#[path = "../common/mod.rs"]
mod common;
mod edits;
mod elevation;
mod flight;
mod game;
mod maps;
mod normals;
mod queries;
mod queue;
mod scatter;
mod streaming;
mod tuning;
mod user_wgsl;

use ovenbird::glam::DVec3;
use ovenbird::terrain::*;
use proptest::prelude::*;

const EARTH: f64 = 6_371_000.0;
const RADII: [f64; 3] = [1000.0, 1_737_400.0, EARTH];

/// Dry land with detail to suit the radius, and peaks of about 9 km on the Earth.
fn land(radius: f64) -> Builder {
    let noise = NoiseProvider { sea_level: -1.0, ..NoiseProvider::default() };
    Builder::from(noise.with_detail_for(radius)).with_height_scale(0.0014)
}

fn sample(builder: &Builder, directions: &[DVec3], radius: f64) -> Vec<GroundPoint> {
    sample_ground(builder, directions, radius, &ovenbird::Serial, &ovenbird::Unwatched).unwrap()
}

/// The unit direction that is some metres east and north of another.
fn beside(up: DVec3, [east, north]: [f64; 2], radius: f64) -> DVec3 {
    let (to_east, to_north) = up.normalize().any_orthonormal_pair();
    (up.normalize() * radius + to_east * east + to_north * north).normalize()
}

/// Some chunk of that depth, the same for the same `pick`.
fn chunk(depth: u8, pick: u64) -> ChunkId {
    let bits = pick.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ChunkId::new((bits % 20) as u8, depth, (bits >> 1) >> (63 - 2 * depth)).unwrap()
}

fn any_chunk() -> impl Strategy<Value = ChunkId> {
    (0..=MAX_HANDLE_DEPTH, any::<u64>()).prop_map(|(depth, pick)| chunk(depth, pick))
}

/// The texels of the triangle, with their indices and their directions in f64.
fn triangle(corners: Corners, n: u32) -> impl Iterator<Item = (usize, DVec3)> {
    let texels = (0..n).flat_map(move |y| (0..n - y).map(move |x| (x, y)));
    texels.map(move |(x, y)| {
        (
            (y * n + x) as usize,
            corners.direction((ovenbird::glam::uvec2(x, y).as_dvec2() + 0.5) / f64::from(n)),
        )
    })
}

/// The normal of the ground `(1 + h s) d`, from the gradient of h.
fn true_normal(direction: DVec3, height: f64, gradient: DVec3, scale: f64) -> DVec3 {
    (direction * (1.0 + height * scale) - gradient.reject_from_normalized(direction) * scale)
        .normalize()
}

fn degrees_off(packed: Rgba8, expected: DVec3) -> f64 {
    assert_eq!(packed[3], 255);
    unpack_normal(packed).as_dvec3().angle_between(expected).to_degrees()
}

fn largest_step(a: &[Rgba8], b: &[Rgba8]) -> u8 {
    assert_eq!(a.len(), b.len());
    a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// A level surface of 8 x 8 texels.
fn level(handle: i64, height: f32) -> RawSubmission {
    RawSubmission {
        handle,
        heights: vec![height; 64],
        colors: vec![[1.0; 4]; 64],
        normals: vec![ovenbird::glam::Vec3::Y; 64],
    }
}
