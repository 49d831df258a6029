//! What a chunk bakes to, and how its texels are packed.

use glam::{DVec2, Vec3};

use crate::schedule::lanes::*;

/// Four channels of eight bits.
pub type Rgba8 = [u8; 4];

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

    /// Linear colours, with an alpha of 255. Their first step above black is sRGB's thirteenth.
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
        let (blocks, last) =
            (self.heights.chunks_exact(LANES), &self.heights[self.heights.len() - LANES..]);
        vectorised!(simd => {
            // The last block may overlap the one before, which a minimum does not mind.
            let (mut low, mut high) = (Floats::from_slice(simd, last), Floats::from_slice(simd, last));
            for block in blocks {
                (low, high) = (low.min(Floats::from_slice(simd, block)), high.max(Floats::from_slice(simd, block)));
            }
            [low.reduce_min(), high.reduce_max()]
        })
    }

    /// The height at a point of the triangle, as [`Corners::uv`](super::Corners::uv) gives it.
    pub fn height_at(&self, uv: DVec2) -> f32 {
        self.blend_at(uv).into_iter().map(|(texel, weight)| self.heights[texel] * weight).sum()
    }

    /// The three texels around a point of the triangle, and their weights. No texel lies on the edges
    /// u = 0 and v = 0, so near them the weights extrapolate.
    pub fn blend_at(&self, uv: DVec2) -> [(usize, f32); 3] {
        let n = self.tile_res as usize;
        let point = (uv * n as f64 - 0.5).as_vec2();
        let y = (point.y as usize).min(n - 2);
        let x = (point.x as usize).min(n - 2 - y);
        let (across, down, first) = (point.x - x as f32, point.y - y as f32, y * n + x);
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

/// The direction that a packed normal stands for. Its length is within 1% of 1.
#[inline]
pub fn unpack_normal([x, y, z, _]: Rgba8) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into()) * (1.0 / 127.5) - 1.0
}

/// The twin of `pack_color` in `chunk.wgsl`. The channels must not be NaN.
#[inline(always)]
pub(super) fn pack_color<S: Simd>(color: Vectors<S>) -> Ints<S> {
    let byte =
        |channel: Floats<S>| channel.max(0.0).min(1.0).mul_add(255.0, 0.5).to_int::<Ints<S>>();
    byte(color.x) | byte(color.y) << 8 | byte(color.z) << 16 | 255 << 24
}

/// The linear value up to which sRGB is a straight line.
const SRGB_TOE: f32 = 0.003_130_8;

/// sRGB's curve above its toe, 1.055 t^(5/3) - 0.055 in the fourth root t of the value, as powers of t.
/// It is the curve's interpolant at five Chebyshev nodes, and is good to 0.013 of an eight-bit step.
const SRGB_SERIES: [f32; 5] = [-0.065_081_31, 0.199_953_62, 1.112_089_6, -0.323_431_7, 0.076_492_5];

/// The twin of `pack_srgb` in `chunk.wgsl`, which has a quick `pow`. The channels must not be NaN.
#[inline(always)]
pub(super) fn pack_srgb<S: Simd>(color: Vectors<S>) -> Ints<S> {
    pack_color(Vectors::new(encode_srgb(color.x), encode_srgb(color.y), encode_srgb(color.z)))
}

#[inline(always)]
fn encode_srgb<S: Simd>(linear: Floats<S>) -> Floats<S> {
    let root = linear.max(0.0).min(1.0).sqrt().sqrt();
    let mut curve = Floats::splat(root.simd, SRGB_SERIES[4]);
    for &coefficient in SRGB_SERIES[..4].iter().rev() {
        curve = curve.mul_add(root, coefficient);
    }
    linear.simd_le(SRGB_TOE).select(linear * 12.92, curve)
}

/// The twin of `pack_normal` in `chunk.wgsl`. A normal with no usable length gives way to `radial`.
#[inline(always)]
pub(super) fn pack_normal<S: Simd>(normal: Vectors<S>, radial: Vectors<S>) -> Ints<S> {
    let squared = normal.dot(normal);
    let usable = squared.is_normal();
    let chosen = Vectors::new(
        usable.select(normal.x, radial.x),
        usable.select(normal.y, radial.y),
        usable.select(normal.z, radial.z),
    );
    let half_scale = 0.5 / usable.select(squared, radial.dot(radial)).sqrt();
    pack_color(chosen.mul_add(half_scale, Vectors::splat(squared.simd, Vec3::splat(0.5))))
}

/// Stores as many lanes as `texels` has room for.
#[inline(always)]
pub(super) fn store<T: bytemuck::Pod>(lanes: [impl bytemuck::Pod; LANES], texels: &mut [T]) {
    let lanes: [T; LANES] = bytemuck::cast(lanes);
    match texels.first_chunk_mut() {
        Some(whole) => *whole = lanes,
        None => texels.copy_from_slice(&lanes[..texels.len()]),
    }
}
