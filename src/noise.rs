//! Seeded three-dimensional simplex noise.
//!
//! Space is cut into tetrahedra. Each corner has a random slope, drawn from a hash of its position,
//! and the noise is the sum of the four corners' ramps, each fading out with distance.

use glam::{DVec3, IVec3, Vec3};

use crate::schedule::lanes::*;

/// Multipliers that scatter a lattice point's x, y and z, and one that mixes the result. They are
/// odd, so that multiplying loses no bit. Other values would do, but would change every planet.
const SCATTER: [u32; 4] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f, 0x9e37_79b1];
/// Brings the noise to roughly -1..1. The slopes are whole `i32`s, hence the 2³¹.
const NOISE_GAIN: f32 = 80.0 / (1u64 << 31) as f32;

/// Shears the lattice of tetrahedra into one of cubes. It is (√(n + 1) - 1) / n in n dimensions.
const SKEW: f32 = 1.0 / 3.0;
/// Shears it back. It is (1 - 1 / √(n + 1)) / n.
const UNSKEW: f32 = 1.0 / 6.0;
/// The squared distance at which a corner has faded out. It is that from a corner to the opposite
/// face, so the noise is continuous from one tetrahedron to the next.
const SQUARED_REACH: f32 = 0.5;

/// The values that a shader which uses `simplex.wgsl` must be given.
pub(crate) const OVERRIDES: &[(&str, f64)] = &[
    ("NOISE_GAIN", NOISE_GAIN as f64),
    ("SCATTER_X", SCATTER[0] as f64),
    ("SCATTER_Y", SCATTER[1] as f64),
    ("SCATTER_Z", SCATTER[2] as f64),
    ("SCATTER_MIX", SCATTER[3] as f64),
];

/// A well-mixed function of `value`, for seeds and scattered points.
pub(crate) fn hash(value: u32) -> u32 {
    SCATTER
        .into_iter()
        .fold(value.wrapping_add(SCATTER[0]), |bits, odd| (bits ^ bits >> 16).wrapping_mul(odd))
}

/// The cell that a point is in, and the point measured from that cell's origin. The cell's numbers
/// wrap, as its hash does.
pub(crate) fn split_point(point: DVec3) -> (IVec3, Vec3) {
    let cell = (point + point.element_sum() / 3.0).floor();
    let inside = point - cell + cell.element_sum() / 6.0;
    (cell.as_i64vec3().as_ivec3(), inside.as_vec3())
}

/// The noise at `point`, and its gradient.
#[inline(always)]
pub(crate) fn simplex<S: Simd>(point: Vectors<S>, seed: u32) -> (Floats<S>, Vectors<S>) {
    simplex_from(IVec3::ZERO, point, seed)
}

/// The same for a point that is measured from the origin of the cell `base`. The twin of
/// `simplex_from` in `simplex.wgsl`.
#[inline(always)]
pub(crate) fn simplex_from<S: Simd>(
    base: IVec3,
    point: Vectors<S>,
    seed: u32,
) -> (Floats<S>, Vectors<S>) {
    let simd = point.x.simd;
    let skew = (point.x + point.y + point.z) * SKEW;
    let cell =
        Vectors::new((point.x + skew).floor(), (point.y + skew).floor(), (point.z + skew).floor());
    let unskew = (cell.x + cell.y + cell.z) * UNSKEW;
    let inside = point - cell + Vectors::new(unskew, unskew, unskew);

    // The path through the simplex steps along the axes from the largest offset to the smallest.
    let xy = inside.x.simd_ge(inside.y);
    let yz = inside.y.simd_ge(inside.z);
    let xz = inside.x.simd_ge(inside.z);
    let none = xy & !xy;
    let all = !none;
    let [odd_x, odd_y, odd_z, _] = SCATTER.map(|odd| odd as i32);
    let scattered = [
        (cell.x.to_int::<Ints<S>>() + base.x) * odd_x,
        (cell.y.to_int::<Ints<S>>() + base.y) * odd_y,
        (cell.z.to_int::<Ints<S>>() + base.z) * odd_z,
    ];

    let value = Floats::splat(simd, 0.0);
    let gradient = Vectors::splat(simd, Vec3::ZERO);
    let mut sum = CornerSum { inside, scattered, seed, value, gradient };
    // These are written out because the compiler keeps a loop, and then cannot see which masks are fixed.
    sum.add(0.0, [none; 3]);
    sum.add(1.0, [xy & xz, !xy & yz, !xz & !yz]);
    sum.add(2.0, [xy | xz, !xy | yz, !xz | !yz]);
    sum.add(3.0, [all; 3]);
    (sum.value * NOISE_GAIN, sum.gradient * Floats::splat(simd, NOISE_GAIN))
}

/// What the corners of one tetrahedron add up to at a point.
struct CornerSum<S: Simd> {
    /// The point, from the cell's origin.
    inside: Vectors<S>,
    /// The cell's x, y and z, each times its multiplier.
    scattered: [Ints<S>; 3],
    seed: u32,
    value: Floats<S>,
    gradient: Vectors<S>,
}

impl<S: Simd> CornerSum<S> {
    /// Adds the corner that is one step from the cell's origin along each marked axis, `steps` in all.
    #[inline(always)]
    fn add(&mut self, steps: f32, [along_x, along_y, along_z]: [Mask<S>; 3]) {
        let simd = self.value.simd;
        let [odd_x, odd_y, odd_z, mixer] = SCATTER.map(|odd| odd as i32);
        let [x, y, z] = self.scattered;
        let bits = along_x.select(x + odd_x, x)
            ^ along_y.select(y + odd_y, y)
            ^ along_z.select(z + odd_z, z)
            ^ self.seed as i32;
        let bits = (bits ^ (bits >> 15)) * mixer;
        // Each component of the corner's slope is led by another ten bits of the hash.
        let slope = Vectors::new(bits.to_float(), (bits << 10).to_float(), (bits << 20).to_float());
        let stay = Floats::splat(simd, steps * UNSKEW);
        let step = Floats::splat(simd, steps * UNSKEW - 1.0);
        let offset = self.inside
            + Vectors::new(
                along_x.select(step, stay),
                along_y.select(step, stay),
                along_z.select(step, stay),
            );

        // The corner adds falloff⁴ ramp. The gradient of falloff⁴ is -8 falloff³ offset.
        let falloff = (SQUARED_REACH - offset.dot(offset)).max(0.0);
        let cubed = falloff * falloff * falloff;
        let ramp = slope.dot(offset);
        self.value = (cubed * falloff).mul_add(ramp, self.value);
        self.gradient =
            slope.mul_add(cubed * falloff, offset.mul_add(cubed * ramp * -8.0, self.gradient));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::shader_tests::seeded(512))]

        #[test]
        fn the_gradient_is_the_values_slope(point in prop::array::uniform3(-8f32..8.0), seed: u32) {
            let at = |point: Vec3| vectorised!(simd => {
                let (value, gradient) = simplex(Vectors::splat(simd, point), seed);
                (value[0], gradient.lane(0))
            });
            let point = Vec3::from(point);
            let slope = Vec3::from(Vec3::AXES.map(|axis| (at(point + axis * 2e-3).0 - at(point - axis * 2e-3).0) / 4e-3));
            prop_assert!(at(point).1.abs_diff_eq(slope, 0.01), "{} against {slope}", at(point).1);
            prop_assert!(at(point).0.abs() < 1.3);
        }
    }
}
