//! One picture to judge a lighting bake by.

use glam::{Mat3, Vec2, Vec3, vec2};
use image::RgbImage;
use rayon::prelude::*;

use crate::environment::shading::{diffuse_ambient, specular_ambient};
use crate::environment::{Convention, CubeView, EnvMapView, panorama_direction};
use crate::files::srgb::to_srgb;

// The layout, in pixels, and the look are artistic choices.
const WIDTH: u32 = 1200;
const SKY_HEIGHT: u32 = WIDTH / 2;
const LEVELS_ACROSS: u32 = 4;
const LEVEL_CELL: Vec2 = vec2((WIDTH / LEVELS_ACROSS) as f32, (SKY_HEIGHT / LEVELS_ACROSS) as f32);
const LEVEL_MARGIN: f32 = 2.0;
const SPHERES_ACROSS: u32 = 8;
const SPHERE_CELL: f32 = (WIDTH / SPHERES_ACROSS) as f32;
const SPHERE_MARGIN: f32 = 6.0;
const BACKGROUND: Vec3 = Vec3::splat(0.012);
const MATTE_ALBEDO: f32 = 0.7;
const METAL_ALBEDO: f32 = 0.95;
/// What the mean radiance is scaled to, before tone mapping.
const MIDDLE_TONE: f32 = 0.6;
/// A sky whose mean radiance is below this is brightened only part of the way, so night stays dark.
const DIM_SKY: f32 = 0.5;

/// The reflectance of a common dielectric seen head on: ((1.5 - 1) / (1.5 + 1))².
const DIELECTRIC_F0: f32 = 0.04;

/// Draws a bake from its payload alone, tone-mapped. From the top: mip 0 as a panorama; each rough
/// mip, then the irradiance over π; metal spheres, then matte ones, from roughness 0 to 1.
pub fn environment_preview(baked: &EnvMapView<'_>) -> RgbImage {
    preview_under(baked, &baked.convention())
}

/// With the turn of `convention` undone, which a payload does not record.
pub(in crate::files) fn preview_under(baked: &EnvMapView<'_>, convention: &Convention) -> RgbImage {
    let rough_mips = baked.mips()[1..].iter().map(|&cube| Level { cube, gain: 1.0 });
    let irradiance =
        Level { cube: baked.irradiance(), gain: 1.0 / convention.diffuse.under_unit_sky() };
    let exposure = exposure(&irradiance);
    let preview = Preview {
        baked,
        levels: rough_mips.chain([irradiance]).collect(),
        to_world: convention.source_to_world(0.0),
        exposure,
    };
    let level_rows = (preview.levels.len() as u32).div_ceil(LEVELS_ACROSS);
    let spheres_top = SKY_HEIGHT + level_rows * LEVEL_CELL.y as u32;
    let colour = |at: Vec2| {
        if at.y < SKY_HEIGHT as f32 {
            preview.panorama(baked.mips()[0], at / vec2(WIDTH as f32, SKY_HEIGHT as f32), 1.0)
        } else if at.y < spheres_top as f32 {
            preview.levels_panel(at - vec2(0.0, SKY_HEIGHT as f32))
        } else {
            preview.spheres_panel(at - vec2(0.0, spheres_top as f32))
        }
    };

    let mut picture = RgbImage::new(WIDTH, spheres_top + 2 * SPHERE_CELL as u32);
    picture.par_chunks_mut(3 * WIDTH as usize).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.chunks_mut(3).enumerate() {
            pixel.copy_from_slice(&to_srgb(colour(vec2(x as f32, y as f32) + 0.5)).0);
        }
    });
    picture
}

/// The factor that brings the mean radiance to [`MIDDLE_TONE`].
fn exposure(irradiance: &Level<'_>) -> f32 {
    let total: f64 = irradiance.cube.texels().map(|[r, g, b, _]| f64::from(r + g + b)).sum();
    let mean = (total / 3.0 / irradiance.cube.texels().len() as f64) as f32 * irradiance.gain;
    // The last floor only keeps a black sky from dividing by zero.
    MIDDLE_TONE / mean.max((mean * DIM_SKY).sqrt()).max(1e-15)
}

/// A cube that is shown as a small panorama, and the factor that makes a radiance of its texels.
struct Level<'a> {
    cube: CubeView<'a>,
    gain: f32,
}

/// Each panel takes a position in pixels from its own top left, and gives a tone-mapped colour.
struct Preview<'a> {
    baked: &'a EnvMapView<'a>,
    levels: Vec<Level<'a>>,
    /// From a direction in the source to the same one in the bake's world.
    to_world: Mat3,
    exposure: f32,
}

impl Preview<'_> {
    fn tone_map(&self, radiance: Vec3) -> Vec3 {
        1.0 - (radiance * -self.exposure).exp()
    }

    /// A cube as a panorama, at a position that runs from 0 to 1 across and down.
    fn panorama(&self, cube: CubeView<'_>, at: Vec2, gain: f32) -> Vec3 {
        let direction = self.to_world * panorama_direction(at.x, at.y);
        self.tone_map(cube.sample(direction * self.baked.convention().lookup) * gain)
    }

    fn levels_panel(&self, at: Vec2) -> Vec3 {
        let cell = (at / LEVEL_CELL).as_uvec2();
        let inside = (at % LEVEL_CELL - LEVEL_MARGIN) / (LEVEL_CELL - 2.0 * LEVEL_MARGIN);
        let is_in_margin = inside.min_element() <= 0.0 || inside.max_element() >= 1.0;
        match self.levels.get((cell.y * LEVELS_ACROSS + cell.x) as usize) {
            Some(level) if !is_in_margin => self.panorama(level.cube, inside, level.gain),
            _ => BACKGROUND,
        }
    }

    fn spheres_panel(&self, at: Vec2) -> Vec3 {
        let cell = (at / SPHERE_CELL).floor();
        let radius = SPHERE_CELL / 2.0 - SPHERE_MARGIN;
        let on_disc = (at % SPHERE_CELL - SPHERE_CELL / 2.0) / radius;
        // It falls to 0 over the last pixel of the disc, which smooths the outline.
        let coverage = ((1.0 - on_disc.length()) * radius).clamp(0.0, 1.0);
        let roughness = cell.x / (SPHERES_ACROSS - 1) as f32;
        let metallic = 1.0 - cell.y;
        BACKGROUND.lerp(self.tone_map(self.sphere(on_disc, roughness, metallic)), coverage)
    }

    /// The radiance of a sphere seen from +Z, which is at three quarters of the panorama's width.
    fn sphere(&self, on_disc: Vec2, roughness: f32, metallic: f32) -> Vec3 {
        let n_dot_v = (1.0 - on_disc.length_squared()).max(0.0).sqrt();
        let normal = Vec3::new(on_disc.x, -on_disc.y, n_dot_v);
        let reflection = 2.0 * n_dot_v * normal - Vec3::Z;
        let albedo = Vec3::splat(MATTE_ALBEDO + (METAL_ALBEDO - MATTE_ALBEDO) * metallic);
        let f0 = Vec3::splat(DIELECTRIC_F0).lerp(albedo, metallic);
        // Schlick's approximation, with less grazing reflectance on a rough surface.
        let fresnel = f0 + (f0.max(Vec3::splat(1.0 - roughness)) - f0) * (1.0 - n_dot_v).powi(5);
        let prefiltered = self.baked.prefiltered(self.to_world * reflection, roughness);
        let irradiance = self.baked.irradiance_at(self.to_world * normal);
        diffuse_ambient(irradiance, albedo, metallic, fresnel)
            + specular_ambient(prefiltered, f0, roughness, n_dot_v)
    }
}
