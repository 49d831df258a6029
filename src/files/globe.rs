//! A lit picture of a planet, drawn from its baked tiles.

use glam::{DMat3, DVec2, DVec3, Vec3, dvec2};
use image::{Rgb, RgbImage};

use super::from_srgb;
use super::srgb::to_srgb;
use crate::terrain::{ChunkId, Surface, unpack_normal};

const EDGE: u32 = 1024;
/// In pixels.
const RADIUS: f64 = 490.0;
const SPACE: Vec3 = Vec3::new(0.002, 0.003, 0.006);
/// In the picture's own axes.
const SUN: DVec3 = DVec3::new(-0.62, 0.36, 0.7);

/// The globe from above longitude 0, the centre of a height map, with north up. Tiles are drawn as
/// they come, so none needs to be kept.
#[derive(Debug)]
pub struct GlobePreview {
    picture: RgbImage,
    /// From the picture's right, up and outwards to the planet's axes.
    view: DMat3,
}

impl Default for GlobePreview {
    fn default() -> Self {
        let view = DMat3::from_rotation_y(90f64.to_radians())
            * DMat3::from_rotation_x(-20f64.to_radians());
        Self { picture: RgbImage::from_pixel(EDGE, EDGE, to_srgb(SPACE)), view }
    }
}

impl GlobePreview {
    /// Draws one chunk.
    pub fn draw(&mut self, id: ChunkId, surface: &Surface) {
        let corners = id.corners();
        let centre = self.view.transpose() * corners.centre();
        let reach = corners.reach();
        if centre.z < -reach {
            return;
        }
        let middle = f64::from(EDGE) / 2.0;
        let span = |at: f64| {
            (middle + (at - reach) * RADIUS) as u32
                ..((middle + (at + reach) * RADIUS) as u32 + 1).min(EDGE)
        };
        for y in span(-centre.y) {
            for x in span(centre.x) {
                let on_disc =
                    dvec2(f64::from(x) + 0.5 - middle, middle - f64::from(y) - 0.5) / RADIUS;
                if on_disc.length_squared() >= 1.0 {
                    continue;
                }
                let direction = self.view * on_disc.extend((1.0 - on_disc.length_squared()).sqrt());
                let uv = corners.uv(direction);
                if direction.dot(corners.centre()) > 0.0
                    && uv.min_element() > -1e-9
                    && uv.element_sum() < 1.0 + 1e-9
                {
                    let cover = ((1.0 - on_disc.length()) * RADIUS).min(1.0) as f32;
                    self.picture[(x, y)] = self.shade(surface, uv, direction, cover);
                }
            }
        }
    }

    /// The picture so far.
    pub fn picture(&self) -> &RgbImage {
        &self.picture
    }

    fn shade(&self, surface: &Surface, uv: DVec2, radial: DVec3, cover: f32) -> Rgb<u8> {
        let mut colour = Vec3::ZERO;
        let mut normal = Vec3::ZERO;
        for (texel, weight) in surface.blend_at(uv) {
            let [r, g, b, _] = surface.srgb_colors()[texel].map(from_srgb);
            colour += Vec3::new(r, g, b) * weight;
            normal +=
                surface.normals().map_or(radial.as_vec3(), |normals| unpack_normal(normals[texel]))
                    * weight;
        }
        let light =
            0.03 + 1.5 * normal.normalize_or_zero().dot((self.view * SUN).as_vec3()).max(0.0);
        to_srgb(SPACE.lerp(1.0 - (colour.max(Vec3::ZERO) * -1.3 * light).exp(), cover))
    }
}
