//! One picture to judge a lighting bake by.

use std::f32::consts::PI;

use glam::{Mat3, Vec2, Vec3, vec2};
use image::RgbImage;
use rayon::prelude::*;

use super::srgb::to_srgb;
use crate::environment::shading::{diffuse_ambient, specular_ambient};
use crate::environment::{Convention, CubeView, EnvMapView, RoughnessCurve, panorama_direction};

const WIDTH: u32 = 1200;
const SKY_HEIGHT: u32 = WIDTH / 2;
const LEVELS_ACROSS: u32 = 4;
const SPHERES_ACROSS: u32 = 8;
const GAP: f32 = 2.0;
const BACKGROUND: Vec3 = Vec3::splat(0.012);

/// Draws a bake from its payload alone, tone-mapped. From the top: mip 0 as a panorama; each rough
/// mip, then the irradiance over π; metal spheres, then matte ones, from roughness 0 to 1.
pub fn environment_preview(baked: &EnvMapView<'_>) -> RgbImage {
    preview_under(baked, &Convention::ENVM)
}

pub(super) fn preview_under(baked: &EnvMapView<'_>, convention: &Convention) -> RgbImage {
    let to_cube = Mat3::from_diagonal(convention.lookup) * convention.source_to_world(0.0);
    let panorama_direction = |across, down| to_cube * panorama_direction(across, down);
    let rough = baked.mips()[1..].iter().map(|&mip| (mip, 1.0));
    let levels: Vec<_> = rough.chain([(baked.irradiance(), 1.0 / PI)]).collect();
    let level_cell = vec2(1.0, 0.5) * (WIDTH / LEVELS_ACROSS) as f32;
    let sphere_cell = Vec2::splat((WIDTH / SPHERES_ACROSS) as f32);
    let spheres_top =
        SKY_HEIGHT + (levels.len() as u32).div_ceil(LEVELS_ACROSS) * level_cell.y as u32;
    let exposure = exposure(baked.irradiance());
    let shown = |radiance: Vec3| 1.0 - (radiance * -exposure).exp();

    let colour = |at: Vec2| {
        if at.y < SKY_HEIGHT as f32 {
            return shown(
                baked.mips()[0]
                    .sample(panorama_direction(at.x / WIDTH as f32, at.y / SKY_HEIGHT as f32)),
            );
        }
        if at.y < spheres_top as f32 {
            let at = at - vec2(0.0, SKY_HEIGHT as f32);
            let (cell, inside) =
                ((at / level_cell).as_uvec2(), (at % level_cell - GAP) / (level_cell - 2.0 * GAP));
            let level = levels.get((cell.y * LEVELS_ACROSS + cell.x) as usize);
            let level = level.filter(|_| inside.min_element() > 0.0 && inside.max_element() < 1.0);
            return level.map_or(BACKGROUND, |(cube, gain)| {
                shown(cube.sample(panorama_direction(inside.x, inside.y)) * gain)
            });
        }
        let at = at - vec2(0.0, spheres_top as f32);
        let (cell, radius) = ((at / sphere_cell).floor(), sphere_cell.x / 2.0 - 3.0 * GAP);
        let on_disc = (at % sphere_cell - sphere_cell / 2.0) / radius;
        let cover = ((1.0 - on_disc.length()) * radius).clamp(0.0, 1.0);
        let roughness = cell.x / (SPHERES_ACROSS - 1) as f32;
        let lit = sphere(baked, to_cube, convention.curve, on_disc, roughness, 1.0 - cell.y);
        BACKGROUND.lerp(shown(lit), cover)
    };

    let mut picture = RgbImage::new(WIDTH, spheres_top + 2 * sphere_cell.y as u32);
    picture.par_chunks_mut(3 * WIDTH as usize).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.chunks_mut(3).enumerate() {
            pixel.copy_from_slice(&to_srgb(colour(vec2(x as f32, y as f32) + 0.5)).0);
        }
    });
    picture
}

/// Brings the mean radiance to a middle tone, but lifts a night sky only part of the way.
fn exposure(irradiance: CubeView<'_>) -> f32 {
    let total: f64 = irradiance.texels().map(|[r, g, b, _]| f64::from(r + g + b)).sum();
    let mean = (total / 3.0 / irradiance.texels().len() as f64) as f32 / PI;
    0.6 / mean.max((mean * 0.5).sqrt()).max(1e-15)
}

/// A sphere seen from the direction at three quarters of the panorama's width, +Z.
fn sphere(
    baked: &EnvMapView<'_>,
    to_cube: Mat3,
    curve: RoughnessCurve,
    on_disc: Vec2,
    roughness: f32,
    metallic: f32,
) -> Vec3 {
    let n_dot_v = (1.0 - on_disc.length_squared()).max(0.0).sqrt();
    let normal = Vec3::new(on_disc.x, -on_disc.y, n_dot_v);
    let albedo = Vec3::splat(0.7 + 0.25 * metallic);
    let f0 = Vec3::splat(0.04).lerp(albedo, metallic);
    let fresnel = f0 + (f0.max(Vec3::splat(1.0 - roughness)) - f0) * (1.0 - n_dot_v).powi(5);
    let prefiltered =
        baked.prefiltered(to_cube * (2.0 * n_dot_v * normal - Vec3::Z), curve.along(roughness));
    diffuse_ambient(baked.irradiance().sample(to_cube * normal), albedo, metallic, fresnel)
        + specular_ambient(prefiltered, f0, roughness, n_dot_v)
}
