//! The part of the Rust form that all builders share. The twin of `surface.wgsl`.

use super::site::Site;
use super::texels::{Ground, Origin, Texels};
use crate::schedule::lanes::*;
use crate::terrain::packing::{pack_color, pack_normal, pack_srgb, store};
use crate::terrain::{Rgba8, Surface};

/// The texels in one [`Row`]. A tile of 1024 x 1024 makes 256 rows, so it can use every core.
const ROW_TEXELS: usize = 4096;

/// What a builder writes in Rust: the twin of the `ground` function in its WGSL.
pub(super) trait GroundFunction: Sync {
    /// It must be `#[inline(always)]`, or it is compiled without the CPU's vector instructions.
    fn ground<S: Simd>(&self, texels: Texels<'_, S>) -> Ground<S>;
}

/// A [`GroundFunction`] with the loop over texels compiled around it. That trait is generic over the
/// instruction set and so cannot be `dyn`; this one can, at the price of one virtual call a row.
pub(super) trait CpuForm: Sync {
    fn bake_row(&self, row: &mut Row<'_>, origins: &[Origin], height_scale: f32);
}

impl<T: GroundFunction> CpuForm for T {
    fn bake_row(&self, row: &mut Row<'_>, origins: &[Origin], height_scale: f32) {
        vectorised!(simd => surface(simd, self, row, origins, height_scale));
    }
}

/// A scheduler's unit of work: consecutive texels of one tile, with the arrays that they go into.
pub(super) struct Row<'a> {
    pub site: &'a Site,
    tile_res: u32,
    first_texel: usize,
    heights: &'a mut [f32],
    colors: &'a mut [Rgba8],
    srgb_colors: &'a mut [Rgba8],
    normals: &'a mut [Rgba8],
}

impl Row<'_> {
    pub fn texel_count(&self) -> usize {
        self.heights.len()
    }
}

/// Cuts a surface into rows.
pub(super) fn rows_of<'a>(
    site: &'a Site,
    surface: &'a mut Surface,
) -> impl Iterator<Item = Row<'a>> {
    let tile_res = surface.tile_res;
    let mut heights = surface.heights.chunks_mut(ROW_TEXELS);
    let mut colors = surface.colors.chunks_mut(ROW_TEXELS);
    let mut srgb_colors = surface.srgb_colors.chunks_mut(ROW_TEXELS);
    let mut normals = surface.normals.get_or_insert_default().chunks_mut(ROW_TEXELS);
    (0..).step_by(ROW_TEXELS).map_while(move |first_texel| {
        Some(Row {
            site,
            tile_res,
            first_texel,
            heights: heights.next()?,
            colors: colors.next()?,
            srgb_colors: srgb_colors.next()?,
            normals: normals.next()?,
        })
    })
}

#[inline(always)]
fn surface<S: Simd>(
    simd: S,
    terrain: &impl GroundFunction,
    row: &mut Row<'_>,
    origins: &[Origin],
    height_scale: f32,
) {
    let Site { tile, brushes, .. } = row.site;
    for at in (0..row.texel_count()).step_by(LANES) {
        let first = row.first_texel + at;
        let offset = tile.offsets(simd, first, row.tile_res);
        let direction = offset + Vectors::splat(simd, tile.corner);
        let mut ground =
            terrain.ground(Texels { first, direction, offset, angle: tile.texel_angle, origins });
        for brush in brushes {
            brush.apply(offset, &mut ground);
        }
        let Ground { height, gradient, color } = ground;
        // The ground in direction d is at ρ d, with ρ = 1 + h s. Its normal is along ρ d - s ∇h, if
        // ∇h is tangent to the sphere. The dot product cancels the part of ∇h that is not.
        let outwards =
            height.mul_add(height_scale, 1.0).abs() + gradient.dot(direction) * height_scale;
        let normal = gradient.mul_add(-height_scale, direction * outwards);
        store(height.to_array(), &mut row.heights[at..]);
        store(pack_color(color).to_array(), &mut row.colors[at..]);
        store(pack_srgb(color).to_array(), &mut row.srgb_colors[at..]);
        store(pack_normal(normal, direction).to_array(), &mut row.normals[at..]);
    }
}
