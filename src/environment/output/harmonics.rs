//! Diffuse lighting as nine spherical-harmonic coefficients.

use std::f64::consts::PI;
use std::ops::{Add, Mul};

use glam::{DVec3, Mat3, Vec3, Vec4};

use super::cube::CubeView;
use crate::environment::geometry::faces::{texel_count, texel_direction};

/// For each polynomial, the square of the factor that makes it orthonormal, times π.
const NORMS_SQUARED: [f64; 9] = [0.25, 0.75, 0.75, 0.75, 3.75, 3.75, 0.3125, 3.75, 0.9375];
/// What the cosine lobe, over π, leaves of each.
const COSINE_LOBE: [f64; 9] = [1.0, 2.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0, 0.25, 0.25, 0.25, 0.25, 0.25];

/// The darkest normal is sought among the texels of a cube with this edge. Between them the light can
/// be lower by about this share of its mean.
const SEARCH_EDGE: u32 = 16;
const SEARCH_MARGIN: f32 = 0.01;

/// The least-squares fit of E / π: a colour to multiply by each of [`BASIS`](Self::BASIS).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Harmonics(pub [Vec3; 9]);

impl Harmonics {
    /// The polynomials, in the components of a unit normal.
    pub const BASIS: [&str; 9] = ["1", "y", "z", "x", "yx", "yz", "3zz - 1", "zx", "xx - yy"];

    /// No light.
    pub const BLACK: Self = Self([Vec3::ZERO; 9]);

    /// Fits small lights: each a unit direction, and a radiance times its solid angle.
    pub fn of_lights(lights: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        let mut sums = [DVec3::ZERO; 9];
        for (direction, light) in lights {
            for (sum, basis) in sums.iter_mut().zip(basis(direction.as_dvec3())) {
                *sum += light.as_dvec3() * basis;
            }
        }
        Self(std::array::from_fn(|i| {
            (sums[i] * (COSINE_LOBE[i] * NORMS_SQUARED[i] / PI)).as_vec3()
        }))
    }

    /// Fits a cube of E that is read at a direction times `lookup`.
    pub fn of_irradiance(irradiance: CubeView<'_>, lookup: Vec3) -> Self {
        let mut sums = [DVec3::ZERO; 9];
        let mut weights = 0.0;
        for (index, texel) in irradiance.texels().enumerate() {
            let normal = (texel_direction(irradiance.size(), index) * lookup).as_dvec3();
            let solid_angle = normal.abs().max_element().powi(3);
            weights += solid_angle;
            for (sum, basis) in sums.iter_mut().zip(basis(normal)) {
                *sum += Vec4::from(texel).truncate().as_dvec3() * basis * solid_angle;
            }
        }
        Self(std::array::from_fn(|i| (sums[i] * 4.0 / weights * NORMS_SQUARED[i] / PI).as_vec3()))
    }

    /// E / π at a unit normal. Opposite a sun it can dip below 0.
    pub fn diffuse(&self, normal: Vec3) -> Vec3 {
        self.0
            .iter()
            .zip(basis(normal.as_dvec3()))
            .map(|(colour, basis)| colour * basis as f32)
            .sum()
    }

    /// The same total light, blended towards its mean just enough that [`diffuse`](Self::diffuse) is
    /// nowhere negative. A lone sun, which is the worst case, keeps 86% of its contrast.
    pub fn windowed(&self) -> Self {
        let mean = self.0[0];
        let normals =
            (0..texel_count(SEARCH_EDGE)).map(|index| texel_direction(SEARCH_EDGE, index));
        let dip = mean - normals.map(|normal| self.diffuse(normal)).fold(mean, Vec3::min);
        let allowed = mean * (1.0 - SEARCH_MARGIN);
        let gain = Vec3::select(dip.cmpgt(allowed), allowed / dip, Vec3::ONE).min_element();
        let mut windowed = *self * gain;
        windowed.0[0] = mean;
        windowed
    }

    /// The same light, turned by a rotation.
    pub fn turned(&self, rotation: Mat3) -> Self {
        let mut turned = *self;
        for channel in 0..3 {
            let [constant, y, z, x, xy, yz, zonal, zx, sectoral] =
                self.0.map(|colour| colour[channel]);
            let linear = rotation * Vec3::new(x, y, z);
            // On the sphere, the last five polynomials are this quadratic form.
            let form = Mat3::from_cols_array_2d(&[
                [sectoral - zonal, xy / 2.0, zx / 2.0],
                [xy / 2.0, -sectoral - zonal, yz / 2.0],
                [zx / 2.0, yz / 2.0, 2.0 * zonal],
            ]);
            let Mat3 { x_axis, y_axis, z_axis } = rotation * form * rotation.transpose();
            let values = [
                constant,
                linear.y,
                linear.z,
                linear.x,
                2.0 * x_axis.y,
                2.0 * y_axis.z,
                z_axis.z / 2.0,
                2.0 * z_axis.x,
                (x_axis.x - y_axis.y) / 2.0,
            ];
            turned.0.iter_mut().zip(values).for_each(|(colour, value)| colour[channel] = value);
        }
        turned
    }

    /// The coefficients of the radiance itself, in the orthonormal real basis with the same order and
    /// signs.
    pub fn radiance(&self) -> [Vec3; 9] {
        std::array::from_fn(|i| {
            self.0[i] / (COSINE_LOBE[i] * (NORMS_SQUARED[i] / PI).sqrt()) as f32
        })
    }
}

impl Add for Harmonics {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl Mul<f32> for Harmonics {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|colour| colour * factor))
    }
}

fn basis(DVec3 { x, y, z }: DVec3) -> [f64; 9] {
    [1.0, y, z, x, y * x, y * z, 3.0 * z * z - 1.0, z * x, x * x - y * y]
}
