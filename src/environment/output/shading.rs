//! Shading from a bake. [`WGSL`] has the same functions for a renderer.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

/// [`env_brdf_approx`], [`diffuse_ambient`] and [`specular_ambient`] in WGSL, to prepend to a shader.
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
