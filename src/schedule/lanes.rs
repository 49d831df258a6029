//! Sixteen values at a time, in the vector instructions that the CPU turns out to have.
//!
//! Everything that takes lanes is `#[inline(always)]`, so that it is compiled inside
//! [`vectorised!`] with that CPU's features. A closure that is called from several places may be left
//! outside, where each of its operations becomes a call, so write a function instead.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::{Add, Mul, Sub};

pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd::{f32x16 as Floats, i32x16 as Ints, mask32x16 as Mask};
use glam::{Vec3, Vec3A};

pub(crate) const LANES: usize = 16;

/// Evaluates `$body` with `$simd` bound to the best instruction set of this CPU.
macro_rules! vectorised {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $body)
    };
}
pub(crate) use vectorised;

/// `first`, `first + 1`, and so on.
#[inline(always)]
pub(crate) fn counting<S: Simd>(simd: S, first: usize) -> Ints<S> {
    Ints::from_fn(simd, |lane| lane as i32) + first as i32
}

/// A minimax fit of `atan(t) / t` in powers of t² on [0, 1], good to 4e-8 rad.
pub(crate) const ATAN_SERIES: [f32; 8] = [
    0.999_999_34,
    -0.333_298_6,
    0.199_465_66,
    -0.139_086_29,
    0.096_421_95,
    -0.055_912_29,
    0.021_862_93,
    -0.004_054_559,
];

/// The twin of `angle_of` in `angle.wgsl`: `atan2(y, x)`, and 0 at the origin.
#[inline(always)]
pub(crate) fn angle_of<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    let t = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(1e-30);
    let mut series = Floats::splat(t.simd, ATAN_SERIES[7]);
    for &coefficient in ATAN_SERIES[..7].iter().rev() {
        series = series.mul_add(t * t, coefficient);
    }
    let octant = series * t;
    let quadrant = y.abs().simd_gt(x.abs()).select(FRAC_PI_2 - octant, octant);
    let half = x.simd_lt(0.0).select(PI - quadrant, quadrant);
    y.simd_lt(0.0).select(-half, half)
}

/// Sixteen three-dimensional vectors.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn new(x: Floats<S>, y: Floats<S>, z: Floats<S>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self::new(Floats::splat(simd, v.x), Floats::splat(simd, v.y), Floats::splat(simd, v.z))
    }

    /// Up to sixteen vectors; the last one fills the lanes left over.
    #[inline(always)]
    pub fn gather(simd: S, vectors: &[Vec3]) -> Self {
        Self::from_fn(simd, |lane| vectors[lane.min(vectors.len() - 1)])
    }

    #[inline(always)]
    pub fn from_fn(simd: S, vector: impl Fn(usize) -> Vec3) -> Self {
        let mut axes = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            [axes[0][lane], axes[1][lane], axes[2][lane]] = vector(lane).to_array();
        }
        Self::from_arrays(simd, &axes)
    }

    /// The vectors as colours whose alpha is 1.
    #[inline(always)]
    pub fn to_texels(self) -> [[f32; 4]; LANES] {
        let (first_xz, second_xz) = self.x.interleave(self.z);
        let (first_yw, second_yw) = self.y.interleave(Floats::splat(self.x.simd, 1.0));
        let (a, b) = first_xz.interleave(first_yw);
        let (c, d) = second_xz.interleave(second_yw);
        bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()])
    }

    #[inline(always)]
    pub fn from_arrays(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> Self {
        Self::new(
            Floats::from_slice(simd, x),
            Floats::from_slice(simd, y),
            Floats::from_slice(simd, z),
        )
    }

    /// The sum of the lanes.
    #[inline(always)]
    pub fn total(self) -> Vec3A {
        Vec3A::new(self.x.reduce_sum(), self.y.reduce_sum(), self.z.reduce_sum())
    }

    #[inline(always)]
    pub fn not_negative(self) -> Self {
        Self::new(self.x.max(0.0), self.y.max(0.0), self.z.max(0.0))
    }

    /// `self * scales + offset`, component by component.
    #[inline(always)]
    pub fn scale_add(self, scales: Self, offset: Self) -> Self {
        Self::new(
            self.x.mul_add(scales.x, offset.x),
            self.y.mul_add(scales.y, offset.y),
            self.z.mul_add(scales.z, offset.z),
        )
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// `self.dot(other) + offset`
    #[inline(always)]
    pub fn dot_add(self, other: Self, offset: impl SimdInto<Floats<S>, S>) -> Floats<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z.mul_add(other.z, offset)))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (1.0 / self.dot(self).sqrt())
    }

    /// `self * scale + offset`
    #[inline(always)]
    pub fn mul_add(self, scale: impl SimdInto<Floats<S>, S>, offset: Self) -> Self {
        let scale: Floats<S> = scale.simd_into(self.x.simd);
        Self::new(
            self.x.mul_add(scale, offset.x),
            self.y.mul_add(scale, offset.y),
            self.z.mul_add(scale, offset.z),
        )
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<S: Simd> Mul<Floats<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: Floats<S>) -> Self {
        Self::new(self.x * scale, self.y * scale, self.z * scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angle_of_is_atan2_all_the_way_round() {
        for step in -1000..=1000 {
            let (y, x) = (step as f32 * 0.003_141).sin_cos();
            let got =
                vectorised!(simd => angle_of(Floats::splat(simd, y), Floats::splat(simd, x))[0]);
            assert!((got - y.atan2(x)).abs() < 1e-6, "{got} at step {step}");
        }
        assert_eq!(
            vectorised!(simd => angle_of(Floats::splat(simd, 0.0), Floats::splat(simd, 0.0))[0]),
            0.0
        );
    }
}
