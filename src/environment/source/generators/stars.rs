use std::f32::consts::PI;

use glam::{Vec3, vec3};

use super::canvas::{Canvas, smoothstep};
use crate::environment::error::EnvError;
use crate::environment::geometry::shape::panorama_direction;
use crate::environment::source::image::HdrImage;
use crate::noise::hash;

const STAR_COUNT: u32 = 9000;
const FAINTEST_IRRADIANCE: f32 = 2.5e-7;
const GALACTIC_POLE: Vec3 = vec3(0.48, 0.6, -0.64);
const NIGHT: Vec3 = vec3(0.0012, 0.0018, 0.0042);

/// A night sky of point stars and a faint galaxy, over a near-black background that darkens below
/// the horizon, as a panorama of `width` x `width / 2`.
pub fn stars(width: u32) -> Result<HdrImage, EnvError> {
    let mut canvas = Canvas::paint(
        width,
        |direction| direction * 3.0,
        |direction, _, noise| {
            let latitude = direction.dot(GALACTIC_POLE);
            let dust = 1.0 - 0.8 * smoothstep(0.09, 0.0, (latitude + 0.07 * noise).abs());
            let galaxy =
                smoothstep(0.36, 0.0, latitude.abs()).powi(2) * dust * (1.0 + 0.6 * noise).max(0.0);
            let airglow = vec3(0.002, 0.004, 0.005) * (1.0 - direction.y.abs()).powi(8);
            (NIGHT * 0.12).lerp(
                NIGHT + airglow + vec3(0.011, 0.0095, 0.011) * galaxy,
                above_horizon(direction),
            )
        },
    )?;

    for star in 0..STAR_COUNT {
        let [across, height, rank, warmth] =
            [0, 1, 2, 3].map(|draw| ((hash(4 * star + draw) >> 8) as f32 + 0.5) / (1 << 24) as f32);
        let down = (1.0 - 2.0 * height).acos() / PI;
        let direction = panorama_direction(across, down);
        let crowding = 0.4 + 0.9 * smoothstep(0.4, 0.0, direction.dot(GALACTIC_POLE).abs());
        // A power law: a few bright stars among many faint ones.
        let strength = FAINTEST_IRRADIANCE * rank.powf(-0.8) * crowding * above_horizon(direction);
        canvas.add_light(
            across,
            down,
            0.0,
            vec3(0.62, 0.76, 1.25).lerp(vec3(1.25, 0.9, 0.6), warmth) * strength,
        );
    }
    Ok(canvas.finish())
}

fn above_horizon(direction: Vec3) -> f32 {
    smoothstep(-0.12, 0.06, direction.y)
}
