//! Shading from a bake. [`WGSL`] has the same functions for a renderer.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::cube::CubeView;
use super::view::read_chain;

/// The functions of this module in WGSL, to prepend to a shader.
pub const WGSL: &str = include_str!("../../../shaders/environment/env_brdf.wgsl");

/// Karis's analytic fit of the split sum's second factor, in place of a BRDF table: the scale and
/// the bias of F0.
pub fn env_brdf_approx(roughness: f32, n_dot_v: f32) -> Vec2 {
    let r =
        roughness * Vec4::new(-1.0, -0.0275, -0.572, 0.022) + Vec4::new(1.0, 0.0425, 1.04, -0.04);
    let grazing = (r.x * r.x).min((-9.28 * n_dot_v).exp2()) * r.x + r.y;
    Vec2::new(-1.04, 1.04) * grazing + r.zw()
}

/// `(1 - F) (1 - metallic) irradiance albedo / π`, with the irradiance cube read at the normal.
pub fn diffuse_ambient(irradiance: Vec3, albedo: Vec3, metallic: f32, fresnel: Vec3) -> Vec3 {
    (1.0 - fresnel) * (1.0 - metallic) * irradiance * albedo / PI
}

/// `prefiltered (F0 scale + bias)`, with the chain read at the reflection vector.
pub fn specular_ambient(prefiltered: Vec3, f0: Vec3, roughness: f32, n_dot_v: f32) -> Vec3 {
    let brdf = env_brdf_approx(roughness, n_dot_v);
    prefiltered * (f0 * brdf.x + brdf.y)
}

/// The light between three lobes that are one mip apart. `along` runs from -1 at the first to 1 at the
/// last. A parabola through their logarithms follows a sun's glow far better than a straight blend.
pub fn blend_lobes(sharper: Vec3, middle: Vec3, rougher: Vec3, along: f32) -> Vec3 {
    let most = sharper.max(middle).max(rougher);
    // Keeps black out of the logarithms.
    let least = (most * 1e-6).max(Vec3::splat(1e-30));
    let logarithm = sharper.max(least).log2() * (along * (along - 1.0) / 2.0)
        + middle.max(least).log2() * (1.0 - along * along)
        + rougher.max(least).log2() * (along * (along + 1.0) / 2.0);
    logarithm.exp2().min(1.25 * most)
}

/// The chain of an ENVM bake at any roughness, with about half the error of one trilinear fetch.
///
/// `roughest` stands in for the small last mip: give the irradiance in `direction`, over π. For a
/// bake with a clamp, whose irradiance is brighter than its mips, give that last mip itself.
///
/// # Panics
/// If there are no mips.
pub fn read_prefiltered(
    mips: &[CubeView<'_>],
    direction: Vec3,
    roughness: f32,
    roughest: Vec3,
) -> Vec3 {
    let last = mips.len() - 1;
    let level = roughness.clamp(0.0, 1.0) * last as f32;
    // Mip 0 is no lobe, so it is only ever blended straight.
    if level <= 1.0 || last < 3 {
        return read_chain(mips, level, direction);
    }
    let middle = (level as usize + 1).min(last - 1);
    let read = |mip: usize| if mip == last { roughest } else { mips[mip].sample(direction) };
    blend_lobes(read(middle - 1), read(middle), read(middle + 1), level - middle as f32)
}
