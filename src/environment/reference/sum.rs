//! The integrals as a plain float64 sum over every pixel. It shares no arithmetic with the kernels.

use std::f64::consts::{PI, TAU};

use fearless_simd::f64x8;
use glam::{DVec3, DVec4};

use crate::environment::geometry::faces::FACES;
use crate::environment::geometry::shape::Shape;
use crate::environment::source::image::LUMINANCE;
use crate::environment::{HdrImage, Projection};
use crate::schedule::Rows;
use crate::schedule::lanes::*;
use crate::{Cost, RunError};

/// Pixels are split until they span at most this many radians, so that a point can stand for each.
const WIDEST_PIECE: f32 = 0.0065;
/// And at most this many times the narrowest lobe's α.
const PIECE_PER_ALPHA: f32 = 0.55;
/// A pixel with more than this share of the light is split again, 4 x 4.
const BRIGHT_SHARE: f32 = 1e-4;
/// The rows are dealt out to this many tasks, whose sums are added in a fixed order.
const BANDS: usize = 256;

/// One value to integrate.
#[derive(Debug, Clone, Copy)]
pub struct Probe {
    /// A unit direction in the source.
    pub normal: DVec3,
    /// Above 0, and at most 1. At 1 the result is the irradiance over π.
    pub roughness: f64,
}

/// The direction at `(x, y)`, in pixels, and the solid angle of a piece there whose edge is `edge` pixels.
fn piece(shape: Shape, x: f64, y: f64, edge: f64) -> (DVec3, f64) {
    piece_at(shape, Column::at(shape, x), Line::at(shape, y), edge)
}

/// What a piece needs of its x alone. Sines are slow, so a sum works these out once.
#[derive(Clone, Copy)]
struct Column {
    x: f64,
    azimuth_sin_cos: (f64, f64),
}

/// The same of its y.
#[derive(Clone, Copy)]
struct Line {
    y: f64,
    polar_sin_cos: (f64, f64),
}

impl Column {
    fn at(shape: Shape, x: f64) -> Self {
        Self { x, azimuth_sin_cos: ((x / f64::from(shape.width) - 0.5) * TAU).sin_cos() }
    }
}

impl Line {
    fn at(shape: Shape, y: f64) -> Self {
        Self { y, polar_sin_cos: (y / f64::from(shape.height) * PI).sin_cos() }
    }
}

fn piece_at(shape: Shape, column: Column, line: Line, edge: f64) -> (DVec3, f64) {
    let width = f64::from(shape.width);
    let height = f64::from(shape.height);
    match shape.projection {
        Projection::Panorama => {
            let (sin_phi, cos_phi) = column.azimuth_sin_cos;
            let (sin, cos) = line.polar_sin_cos;
            (
                DVec3::new(sin * cos_phi, cos, sin * sin_phi),
                sin * edge * edge * TAU / width * PI / height,
            )
        }
        Projection::Cube => {
            let on_face =
                DVec3::new(2.0 * column.x / width - 1.0, 2.0 * (line.y % width) / width - 1.0, 1.0);
            let direction = FACES[(line.y / width) as usize].as_dmat3() * on_face;
            (direction.normalize(), (2.0 * edge / width).powi(2) / on_face.length().powi(3))
        }
    }
}

/// The centres of the pieces along one axis of pixel `at`, when it is cut into `splits`.
fn centres(at: u32, splits: u32) -> impl Iterator<Item = f64> {
    (0..splits).map(move |part| f64::from(at) + (f64::from(part) + 0.5) / f64::from(splits))
}

pub(super) fn pixel_direction(shape: Shape, index: usize) -> DVec3 {
    let width = shape.width as usize;
    piece(shape, (index % width) as f64 + 0.5, (index / width) as f64 + 0.5, 1.0).0
}

/// From pieces so small that a point's error is below 0.01%.
pub(super) fn pixel_solid_angle(shape: Shape, index: usize) -> f64 {
    let width = shape.width as usize;
    let [across, down] = shape.pixel_angles();
    let splits = (across.max(down) / (3.0 * WIDEST_PIECE)).ceil() as u32;
    let edge = 1.0 / f64::from(splits);
    let line = |y| centres((index % width) as u32, splits).map(move |x| piece(shape, x, y, edge).1);
    centres((index / width) as u32, splits).flat_map(line).sum()
}

/// A pixel whose luminance is scaled down to `clamp`, unless that is 0.
pub(super) fn clamped(pixel: [f32; 3], clamp: f32) -> DVec3 {
    let colour = glam::Vec3::from(pixel).as_dvec3();
    let luminance = colour.dot(LUMINANCE.as_dvec3());
    if clamp > 0.0 && luminance > clamp.into() {
        colour * (f64::from(clamp) / luminance)
    } else {
        colour
    }
}

/// The mean of `source`, clamped at `clamp`, under each probe's lobe. Each band reports its share of `cost`.
pub(super) fn sum(
    source: &HdrImage,
    clamp: f32,
    probes: &[Probe],
    rows: &Rows<'_>,
    cost: Cost,
) -> Result<Vec<DVec3>, RunError> {
    let bright = source.energy() * BRIGHT_SHARE;
    let sharpest = probes.iter().map(|probe| probe.roughness.powi(2) as f32).fold(1.0, f32::min);
    let widest = (PIECE_PER_ALPHA * sharpest).clamp(WIDEST_PIECE / 4.0, WIDEST_PIECE);
    let shape = source.shape;
    let [across, down] = shape.pixel_angles();
    let splits = (across.max(down) / widest).ceil() as u32;
    let columns: Vec<_> =
        (0..shape.width).flat_map(|x| centres(x, splits)).map(|x| Column::at(shape, x)).collect();
    let bands = BANDS.min(source.height() as usize);
    let mut totals = vec![vec![DVec4::ZERO; probes.len()]; bands];
    rows.bake(totals.iter_mut().enumerate(), |(band, totals)| {
        for y in (band as u32..source.height()).step_by(bands) {
            let pieces = row_pieces(source, y, clamp, bright, &columns);
            vectorised!(simd => add_pieces(simd, &pieces, probes, totals));
        }
        cost / bands as Cost
    })?;
    let total = |probe: usize| totals.iter().map(|band| band[probe]).sum::<DVec4>();
    Ok((0..probes.len()).map(total).map(|total| total.truncate() / total.w).collect())
}

/// Each piece's direction, and its red, green, blue and 1 times its solid angle.
fn row_pieces(
    source: &HdrImage,
    y: u32,
    clamp: f32,
    bright: f32,
    columns: &[Column],
) -> Vec<(DVec3, DVec4)> {
    let shape = source.shape;
    let width = source.width() as usize;
    let splits = (columns.len() / width) as u32;
    let lines: Vec<_> = centres(y, splits).map(|y| Line::at(shape, y)).collect();
    let narrowing = shape.narrowing(y);
    let mut pieces = Vec::with_capacity(columns.len() * lines.len());
    let pixels = &source.pixels()[y as usize * width..][..width];
    for ((x, &pixel), columns) in (0..).zip(pixels).zip(columns.chunks(splits as usize)) {
        let colour = clamped(pixel, clamp).extend(1.0);
        let mut add = |columns: &[Column], lines: &[Line]| {
            let edge = 1.0 / lines.len() as f64;
            for &line in lines {
                for &column in columns {
                    let (direction, solid_angle) = piece_at(shape, column, line, edge);
                    pieces.push((direction, colour * solid_angle));
                }
            }
        };
        let is_bright = pixel.iter().sum::<f32>() * narrowing > bright * (splits * splits) as f32;
        if is_bright {
            let columns: Vec<_> = centres(x, 4 * splits).map(|x| Column::at(shape, x)).collect();
            let lines: Vec<_> = centres(y, 4 * splits).map(|y| Line::at(shape, y)).collect();
            add(&columns, &lines);
        } else {
            add(columns, &lines);
        }
    }
    pieces
}

/// Adds `max(μ, 0) / (α² + (1 - α²) (1 - μ) / 2)²` of each piece to each probe.
#[inline(always)]
fn add_pieces<S: Simd>(simd: S, pieces: &[(DVec3, DVec4)], probes: &[Probe], totals: &mut [DVec4]) {
    for (probes, totals) in probes.chunks(8).zip(totals.chunks_mut(8)) {
        let lanes = |value: fn(&Probe) -> f64| {
            f64x8::from_fn(simd, |lane| value(&probes[lane % probes.len()]))
        };
        let x = lanes(|probe| probe.normal.x);
        let y = lanes(|probe| probe.normal.y);
        let z = lanes(|probe| probe.normal.z);
        let alpha_squared = lanes(|p| p.roughness.powi(4));
        let mut sums = [f64x8::splat(simd, 0.0); 4];
        for (direction, light) in pieces {
            let cosine = x.mul_add(direction.x, y.mul_add(direction.y, z * direction.z));
            let q = ((1.0 - alpha_squared) * 0.5).mul_add(1.0 - cosine, alpha_squared);
            let weight = cosine.max(0.0) / (q * q);
            for (sum, light) in sums.iter_mut().zip(light.to_array()) {
                *sum = weight.mul_add(light, *sum);
            }
        }
        for (lane, total) in totals.iter_mut().enumerate() {
            *total += DVec4::from(sums.map(|sum| sum[lane]));
        }
    }
}
