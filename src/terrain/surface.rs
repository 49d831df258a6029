//! What a chunk bakes to.

use glam::{DVec2, Vec3};

use super::Rgba8;
use super::packing::{pack_normal, pack_srgb};
use crate::schedule::lanes::*;

/// A baked chunk: `tile_res²` texels, row by row, at the directions of [`chunk_dirs`](super::chunk_dirs).
#[derive(Debug, Clone, PartialEq)]
pub struct Surface {
    pub(super) tile_res: u32,
    pub(super) heights: Vec<f32>,
    pub(super) colors: Vec<Rgba8>,
    pub(super) srgb_colors: Vec<Rgba8>,
    pub(super) normals: Option<Vec<Rgba8>>,
    pub(super) replaced: usize,
}

impl Surface {
    /// A zeroed surface, with room for normals.
    pub(super) fn blank(tile_res: u32) -> Self {
        let area = tile_res.pow(2) as usize;
        Self {
            tile_res,
            heights: vec![0.0; area],
            colors: vec![[0; 4]; area],
            srgb_colors: vec![[0; 4]; area],
            normals: Some(vec![[0; 4]; area]),
            replaced: 0,
        }
    }

    /// A surface of one texel.
    pub(super) fn of_point(height: f32, color: Vec3, normal: Vec3) -> Self {
        let [srgb, normal] = vectorised!(simd => {
            let normal = Vectors::splat(simd, normal);
            [pack_srgb(Vectors::splat(simd, color))[0], pack_normal(normal, normal)[0]]
        });
        Self {
            heights: vec![height],
            srgb_colors: vec![srgb.to_le_bytes()],
            normals: Some(vec![normal.to_le_bytes()]),
            ..Self::blank(1)
        }
    }

    /// The memory of a surface with this edge.
    pub fn bytes_at(tile_res: u32) -> usize {
        (tile_res as usize).pow(2) * (size_of::<f32>() + 3 * size_of::<Rgba8>())
    }

    /// The edge, in texels.
    pub fn tile_res(&self) -> u32 {
        self.tile_res
    }

    /// Finite heights h. The ground is at `radius (1 + h height_scale)`.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// How many heights the producer gave as NaN or infinite. Each is 0 now.
    pub fn replaced(&self) -> usize {
        self.replaced
    }

    /// The colours as sRGB, with an alpha of 255. Draw with these: they keep dark colours' levels.
    pub fn srgb_colors(&self) -> &[Rgba8] {
        &self.srgb_colors
    }

    /// Linear colours, with an alpha of 255. They have no level between black and sRGB's 13.
    pub fn colors(&self) -> &[Rgba8] {
        &self.colors
    }

    /// Planet-space normals, each component stored as `round((c / 2 + ½) 255)`, with an alpha of 255.
    /// `None` if the producer left them to finite differences.
    pub fn normals(&self) -> Option<&[Rgba8]> {
        self.normals.as_deref()
    }

    pub(super) fn zero_non_finite_heights(&mut self) {
        for height in self.heights.iter_mut().filter(|height| !height.is_finite()) {
            *height = 0.0;
            self.replaced += 1;
        }
    }

    /// The lowest and the highest height.
    pub(super) fn height_range(&self) -> [f32; 2] {
        vectorised!(simd => {
            // Starting from the last sixteen covers those that no whole block reaches.
            let mut low = Floats::from_slice(simd, &self.heights[self.heights.len() - LANES..]);
            let mut high = low;
            for block in self.heights.as_chunks::<LANES>().0 {
                let heights = Floats::from_slice(simd, block);
                low = low.min(heights);
                high = high.max(heights);
            }
            [low.reduce_min(), high.reduce_max()]
        })
    }

    /// The height at a point of the triangle, as [`Corners::uv`](super::Corners::uv) gives it.
    pub fn height_at(&self, uv: DVec2) -> f32 {
        let [(first, _), others @ ..] = self.blend_at(uv);
        // Measured from the first texel, so that level ground stays exactly level.
        let base = self.heights[first];
        base + others
            .iter()
            .map(|&(texel, weight)| (self.heights[texel] - base) * weight)
            .sum::<f32>()
    }

    /// The three texels around a point of the triangle, and their weights. No texel lies on the edges
    /// u = 0 and v = 0, so near them the weights extrapolate.
    pub fn blend_at(&self, uv: DVec2) -> [(usize, f32); 3] {
        let n = self.tile_res as usize;
        let point = (uv * n as f64 - 0.5).as_vec2();
        let y = (point.y as usize).min(n - 2);
        let x = (point.x as usize).min(n - 2 - y);
        let across = point.x - x as f32;
        let down = point.y - y as f32;
        let first = y * n + x;
        // The cell between four texels is two triangles. On the diagonal only the first is inside.
        if across + down <= 1.0 || x + y == n - 2 {
            [(first, 1.0 - across - down), (first + 1, across), (first + n, down)]
        } else {
            [
                (first + n + 1, across + down - 1.0),
                (first + 1, 1.0 - down),
                (first + n, 1.0 - across),
            ]
        }
    }
}
