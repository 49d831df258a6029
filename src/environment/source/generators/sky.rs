use glam::{Vec3, vec3};

use super::canvas::{Canvas, fractal, horizon, smoothstep};
use crate::environment::error::EnvError;
use crate::environment::geometry::shape::panorama_direction;
use crate::environment::source::image::HdrImage;

/// As shares of the panorama's width and height.
const SUN_AT: (f32, f32) = (0.64, 0.35);
const SUN_RADIUS: f32 = 0.0047;
const SUN_IRRADIANCE: Vec3 = vec3(4.2, 3.6, 2.8);
const ZENITH: Vec3 = vec3(0.045, 0.15, 0.48);
const HAZE: Vec3 = vec3(0.62, 0.72, 0.84);

/// An afternoon sky with a sun of real size and strength, clouds, hills and a meadow, as a panorama
/// of `width` x `width / 2`.
pub fn sky(width: u32) -> Result<HdrImage, EnvError> {
    HdrImage::check_panorama_size(width, width / 2)?;
    let sun = panorama_direction(SUN_AT.0, SUN_AT.1);
    let level = horizon(width);
    let ridge = |scale: f32, base: f32, height: f32| {
        let points: Vec<_> =
            level.iter().map(|&direction| direction * scale + base * 90.0).collect();
        fractal(&points).into_iter().map(|noise| base + height * noise).collect::<Vec<_>>()
    };
    let ranges = [
        (ridge(1.7, 0.06, 0.05), vec3(0.24, 0.33, 0.47)),
        (ridge(1.2, 0.022, 0.026), vec3(0.09, 0.15, 0.15)),
    ];
    let pixel = std::f32::consts::TAU / width as f32;

    // Clouds and meadow are both planes, seen in perspective.
    let project =
        |d: Vec3| vec3(d.x, 0.0, d.z) * (0.8 / (d.y.abs() + 0.12)) + Vec3::Y * 7.0 * d.y.signum();
    let mut canvas = Canvas::paint(width, project, |direction, column, noise| {
        if direction.y < 0.0 {
            return meadow(-direction.y, noise);
        }
        ranges.iter().fold(heavens(direction, sun, noise), |behind, (ridge, colour)| {
            let misty = colour.lerp(HAZE, 0.3 * smoothstep(0.07, 0.0, direction.y) * colour.z);
            behind.lerp(misty, smoothstep(-pixel, pixel, ridge[column] - direction.y))
        })
    })?;
    canvas.add_light(SUN_AT.0, SUN_AT.1, SUN_RADIUS, SUN_IRRADIANCE);
    Ok(canvas.finish())
}

fn heavens(direction: Vec3, sun: Vec3, noise: f32) -> Vec3 {
    let from_sun = direction.distance_squared(sun);
    let glow = 0.04 / (0.12 + from_sun) + 0.002 / (0.0006 + from_sun);
    let clear = ZENITH.lerp(HAZE, (1.0 - direction.y).powi(5)) + vec3(1.0, 0.86, 0.66) * glow;
    let cover = smoothstep(0.12, 0.55, noise)
        * smoothstep(0.03, 0.2, direction.y)
        * smoothstep(0.0, 0.08, from_sun);
    let cloud = vec3(1.15, 1.1, 1.05).lerp(vec3(0.5, 0.54, 0.63), smoothstep(0.4, 1.0, noise));
    clear.lerp(cloud * (1.0 + 2.0 * glow), cover)
}

fn meadow(steepness: f32, noise: f32) -> Vec3 {
    let near = vec3(0.06, 0.11, 0.025).lerp(vec3(0.24, 0.2, 0.08), smoothstep(-0.6, 0.8, noise));
    near.lerp(vec3(0.13, 0.18, 0.15), (1.0 - steepness).powi(18))
}
