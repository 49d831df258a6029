//! An edit as the kernels apply it. The twin of `brush.wgsl`.

use glam::Vec3;

use super::texels::Ground;
use crate::gpu::shared_struct;
use crate::schedule::lanes::*;

shared_struct! {
    /// Raising, flattening and painting are one formula, in which each has its own numbers.
    pub(in crate::terrain) struct Brush {
        /// Its unit direction less the tile's corner 0.
        pub centre: Vec3,
        /// One over the chord from its centre to its rim.
        pub per_radius: f32,
        pub tint: Vec3,
        pub opacity: f32,
        /// The share of its radius that has its full effect. It is below 1.
        pub hardness: f32,
        /// At full effect a height h gains `lift - levelling h`.
        pub lift: f32,
        pub levelling: f32,
        /// WGSL spaces an array of these by a multiple of 16 bytes.
        pub padding: u32,
    }
}

/// Keeps 0 / 0 out of the slope at the very centre, where it is 0.
const LEAST_REACH: f32 = 1e-6;

/// The values that a shader which uses `brush.wgsl` must be given.
pub(super) const OVERRIDES: &[(&str, f64)] = &[("LEAST_REACH", LEAST_REACH as f64)];

impl Brush {
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, offset: Vectors<S>, ground: &mut Ground<S>) {
        let simd = offset.x.simd;
        let away =
            (offset - Vectors::splat(simd, self.centre)) * Floats::splat(simd, self.per_radius);
        let reach = away.dot(away).sqrt().max(LEAST_REACH);
        let per_rim = 1.0 / (1.0 - self.hardness);
        // The weight is a smoothstep, from 0 at the rim to 1 at the hard core.
        let inside = ((1.0 - reach) * per_rim).max(0.0).min(1.0);
        let weight = inside * inside * inside.mul_add(-2.0, 3.0);
        let weight_slope = inside * (inside - 1.0) * (6.0 * per_rim * self.per_radius) / reach;

        let gain = ground.height.mul_add(-self.levelling, self.lift);
        let kept_gradient = ground.gradient * weight.mul_add(-self.levelling, 1.0);
        ground.height = gain.mul_add(weight, ground.height);
        ground.gradient = away.mul_add(gain * weight_slope, kept_gradient);
        ground.color = (Vectors::splat(simd, self.tint) - ground.color)
            .mul_add(weight * self.opacity, ground.color);
    }
}
