//! Painting a panorama.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use rayon::prelude::*;

use crate::environment::error::EnvError;
use crate::environment::geometry::shape::{Projection, Shape, panorama_direction};
use crate::environment::source::image::HdrImage;
use crate::noise::{hash, simplex};
use crate::schedule::lanes::*;

/// A 2:1 panorama being painted.
pub(super) struct Canvas {
    shape: Shape,
    pixels: Vec<[f32; 3]>,
}

impl Canvas {
    /// Colours each pixel from its direction, and from fractal noise at the point that `project` gives it.
    pub fn paint(
        width: u32,
        project: impl Fn(Vec3) -> Vec3 + Sync,
        colour: impl Fn(Vec3, usize, f32) -> Vec3 + Sync,
    ) -> Result<Self, EnvError> {
        let height = width / 2;
        HdrImage::check_panorama_size(width, height)?;
        let shape = Shape { width, height, projection: Projection::Panorama };
        let horizon = horizon(width);
        let mut pixels = vec![[0.0; 3]; shape.len()];
        pixels.par_chunks_mut(width as usize).enumerate().for_each(|(y, row)| {
            let (sin, cos) = ((y as f32 + 0.5) / height as f32 * PI).sin_cos();
            let directions: Vec<_> =
                horizon.iter().map(|&level| level * sin + Vec3::Y * cos).collect();
            let noise = fractal(
                &directions.iter().map(|&direction| project(direction)).collect::<Vec<_>>(),
            );
            for (x, pixel) in row.iter_mut().enumerate() {
                *pixel = colour(directions[x], x, noise[x]).to_array();
            }
        });
        Ok(Self { shape, pixels })
    }

    /// Adds a small round light with this irradiance, whatever the size of a pixel.
    pub fn add_light(&mut self, across: f32, down: f32, radius: f32, irradiance: Vec3) {
        let Shape { width, height, .. } = self.shape;
        let [pixel_width, pixel_height] = self.shape.pixel_angles();
        let centre = panorama_direction(across, down);
        let reach = radius + pixel_height;
        let span = |at: f32, half: f32| (at - half).floor() as i32..=(at + half).floor() as i32;
        let mut covered = Vec::new();
        for y in span(down * height as f32, reach / pixel_height)
            .filter(|y| (0..height as i32).contains(y))
        {
            let narrowing = self.shape.narrowing(y as u32);
            for x in span(across * width as f32, (reach / narrowing).min(PI) / pixel_width) {
                let direction = panorama_direction(
                    (x as f32 + 0.5) / width as f32,
                    (y as f32 + 0.5) / height as f32,
                );
                let cover = ((reach - direction.distance(centre)) / pixel_height).clamp(0.0, 1.0);
                covered.push((
                    y as usize * width as usize + x.rem_euclid(width as i32) as usize,
                    cover,
                    narrowing,
                ));
            }
        }
        let solid_angle =
            covered.iter().map(|(_, cover, narrowing)| cover * narrowing).sum::<f32>()
                * pixel_width
                * pixel_height;
        for (index, cover, _) in covered {
            self.pixels[index] =
                (Vec3::from(self.pixels[index]) + irradiance * cover / solid_angle).to_array();
        }
    }

    pub fn finish(self) -> HdrImage {
        HdrImage::new(self.shape, self.pixels)
    }
}

/// The level direction of each column.
pub(super) fn horizon(width: u32) -> Vec<Vec3> {
    let azimuths = (0..width).map(|x| ((x as f32 + 0.5) / width as f32 - 0.5) * TAU);
    azimuths.map(|azimuth| Vec3::new(azimuth.cos(), 0.0, azimuth.sin())).collect()
}

/// Six octaves of noise at each point, roughly from -1 to 1.
pub(super) fn fractal(points: &[Vec3]) -> Vec<f32> {
    let mut values = vec![0f32; points.len()];
    vectorised!(simd => for (points, values) in points.chunks(LANES).zip(values.chunks_mut(LANES)) {
        let mut point = Vectors::gather(simd, points);
        let mut sum = Floats::splat(simd, 0.0);
        for octave in 0..6 {
            sum += simplex(point, hash(octave)).0 * 0.53f32.powi(octave as i32);
            point = point * Floats::splat(simd, 2.13);
        }
        values.copy_from_slice(&sum.as_slice()[..points.len()]);
    });
    values
}

pub(super) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
