//! The twin of `differences.wgsl`: a gradient for terrain that has only heights.

use crate::schedule::lanes::*;

/// Closer than this, the rounding of f32 directions and heights would show in a normal.
pub(super) const LEAST_STEP: f32 = 1.0 / 32_768.0;

pub(super) trait Heights {
    fn height<S: Simd>(&self, direction: Vectors<S>) -> Floats<S>;

    /// Central differences `step` to either side. They depend on the direction alone, not on the
    /// chunk, so no border shows.
    #[inline(always)]
    fn gradient<S: Simd>(&self, direction: Vectors<S>, step: f32) -> Vectors<S> {
        let (simd, step) = (direction.x.simd, step.max(LEAST_STEP));
        let Vectors { x, z, .. } = direction;
        // The tiny part gives the poles an east.
        let east = Vectors::new(z, Floats::splat(simd, 0.0), -x + 1e-15).normalize();
        let mut gradient = Vectors::splat(simd, glam::Vec3::ZERO);
        for tangent in [east, direction.cross(east)] {
            let rise = self.height(tangent.mul_add(step, direction).normalize())
                - self.height(tangent.mul_add(-step, direction).normalize());
            gradient = tangent.mul_add(rise * (0.5 / step), gradient);
        }
        gradient
    }
}
