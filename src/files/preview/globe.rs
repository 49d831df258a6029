//! A lit picture of a planet, drawn from its baked tiles.

use glam::{DMat3, DVec2, DVec3, Vec3, dvec2};
use image::{Rgb, RgbImage};

use crate::files::srgb::to_srgb;
use crate::srgb::from_srgb;
use crate::terrain::{ChunkId, Surface, unpack_normal};

// The framing, the light and the colours are artistic choices.

/// The picture's edge and the globe's radius, in pixels.
const EDGE: u32 = 1024;
const RADIUS: f64 = 490.0;
/// The globe is seen from above this latitude.
const LATITUDE_DEGREES: f64 = 20.0;
const BACKGROUND: Vec3 = Vec3::new(0.002, 0.003, 0.006);
/// Towards the sun, with x to the picture's right, y up and z out of it.
const SUN_DIRECTION: DVec3 = DVec3::new(-0.62, 0.36, 0.7);
const SUNLIGHT: f32 = 1.5;
const AMBIENT_LIGHT: f32 = 0.03;
const EXPOSURE: f32 = 1.3;

/// A pixel this far outside a chunk, in its u and v, is drawn too. Otherwise rounding could leave one
/// on a border to neither neighbour.
const BORDER_SLACK: f64 = 1e-9;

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
        // The quarter turn brings longitude 0, which is +X, round to face the viewer.
        let view = DMat3::from_rotation_y(90f64.to_radians())
            * DMat3::from_rotation_x(-LATITUDE_DEGREES.to_radians());
        Self { picture: RgbImage::from_pixel(EDGE, EDGE, to_srgb(BACKGROUND)), view }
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
        // The pixels along one axis that the chunk may touch.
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
                let is_on_chunk = direction.dot(corners.centre()) > 0.0
                    && uv.min_element() > -BORDER_SLACK
                    && uv.element_sum() < 1.0 + BORDER_SLACK;
                if is_on_chunk {
                    // It falls to 0 over the last pixel of the disc, which smooths the outline.
                    let coverage = ((1.0 - on_disc.length()) * RADIUS).min(1.0) as f32;
                    self.picture[(x, y)] = self.shade(surface, uv, direction, coverage);
                }
            }
        }
    }

    /// The picture so far.
    pub fn picture(&self) -> &RgbImage {
        &self.picture
    }

    fn shade(&self, surface: &Surface, uv: DVec2, radial: DVec3, coverage: f32) -> Rgb<u8> {
        let mut colour = Vec3::ZERO;
        let mut normal = Vec3::ZERO;
        for (texel, weight) in surface.blend_at(uv) {
            let [r, g, b, _] = surface.srgb_colors()[texel].map(from_srgb);
            colour += Vec3::new(r, g, b) * weight;
            normal +=
                surface.normals().map_or(radial.as_vec3(), |normals| unpack_normal(normals[texel]))
                    * weight;
        }
        let sun = (self.view * SUN_DIRECTION).as_vec3();
        let light = AMBIENT_LIGHT + SUNLIGHT * normal.normalize_or_zero().dot(sun).max(0.0);
        let tone_mapped = 1.0 - (colour.max(Vec3::ZERO) * -EXPOSURE * light).exp();
        to_srgb(BACKGROUND.lerp(tone_mapped, coverage))
    }
}
