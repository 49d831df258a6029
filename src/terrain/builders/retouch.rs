//! Applying edits to a surface that came from a producer which knows nothing of them.

use super::cpu::{CpuForm, GroundFunction, rows_of};
use super::site::Site;
use super::texels::{Ground, Texels};
use crate::schedule::lanes::*;
use crate::terrain::packing::unpack_srgb;
use crate::terrain::{Surface, unpack_normal};

/// A normal that leans further than this cosine, 89°, is taken to lean that far, so its slope is finite.
const LEAST_UPRIGHT: f32 = 0.017;

/// A finished surface, read as if it were a builder. It goes through the same kernel as one.
struct Finished<'a> {
    surface: &'a Surface,
    height_scale: f32,
}

impl GroundFunction for Finished<'_> {
    #[inline(always)]
    fn ground<S: Simd>(&self, Texels { first, direction, .. }: Texels<'_, S>) -> Ground<S> {
        let simd = direction.x.simd;
        let Surface { heights, srgb_colors, normals, .. } = self.surface;
        let texel = |lane: usize| (first + lane).min(heights.len() - 1);
        let height = Floats::from_fn(simd, |lane| heights[texel(lane)]);
        let color = Vectors::from_fn(simd, |lane| unpack_srgb(srgb_colors[texel(lane)]));
        let normal = normals.as_ref().map_or(direction, |normals| {
            Vectors::from_fn(simd, |lane| unpack_normal(normals[texel(lane)]))
        });
        // The normal is along ρ d - s ∇h, which is solved here for ∇h.
        let per_scale = if self.height_scale == 0.0 { 0.0 } else { self.height_scale.recip() };
        let lean = direction - normal * (1.0 / normal.dot(direction).max(LEAST_UPRIGHT));
        let gradient = lean * (height.mul_add(self.height_scale, 1.0).abs() * per_scale);
        Ground { height, gradient, color }
    }
}

/// The surface with its site's brushes applied.
pub(in crate::terrain) fn retouch(surface: &Surface, site: &Site, height_scale: f32) -> Surface {
    let mut edited = Surface { replaced: surface.replaced, ..Surface::blank(surface.tile_res) };
    for mut row in rows_of(site, &mut edited) {
        Finished { surface, height_scale }.bake_row(&mut row, &[], height_scale);
    }
    edited
}
