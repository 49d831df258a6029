//! A gradient for terrain that has only heights. The twin of `differences.wgsl`.

use crate::schedule::lanes::*;

/// The shortest step of a difference, in radians. An f32 direction is rounded by up to 2⁻²⁴, which
/// is 1 / 512 of this step: less than the 1 / 128 between two levels of a packed normal.
const LEAST_STEP: f32 = 1.0 / 32_768.0;

/// Added to the eastward vector, which would be zero at a pole. It is far too small to turn that
/// vector anywhere else, and its square is still a normal f32.
const POLE_NUDGE: f32 = 1e-15;

/// The values that a shader which uses `differences.wgsl` must be given.
pub(super) const OVERRIDES: &[(&str, f64)] =
    &[("LEAST_STEP", LEAST_STEP as f64), ("POLE_NUDGE", POLE_NUDGE as f64)];

pub(super) trait Heights {
    fn height<S: Simd>(&self, direction: Vectors<S>) -> Floats<S>;

    /// Central differences, `step` radians to either side. They depend on the direction alone and
    /// not on the chunk, so no border between chunks shows.
    #[inline(always)]
    fn gradient<S: Simd>(&self, direction: Vectors<S>, step: f32) -> Vectors<S> {
        let simd = direction.x.simd;
        let step = step.max(LEAST_STEP);
        let Vectors { x, z, .. } = direction;
        let east = Vectors::new(z, Floats::splat(simd, 0.0), -x + POLE_NUDGE).normalize();
        let north = direction.cross(east);
        let mut gradient = Vectors::splat(simd, glam::Vec3::ZERO);
        for tangent in [east, north] {
            let rise = self.height(tangent.mul_add(step, direction).normalize())
                - self.height(tangent.mul_add(-step, direction).normalize());
            gradient = tangent.mul_add(rise * (0.5 / step), gradient);
        }
        gradient
    }
}
