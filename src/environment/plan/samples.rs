//! The sample tables of method `sampled`, for both back ends.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, Vec3};

use super::stage::Filter;
use crate::gpu::shared_struct;

/// Steps around the normal in the irradiance grid of [`Method::Sampled`](crate::environment::Method::Sampled).
pub const DEFAULT_IRRADIANCE_PHI_SAMPLES: u32 = 64;
/// Steps from the normal to the horizon in that grid.
pub const DEFAULT_IRRADIANCE_THETA_SAMPLES: u32 = 16;

/// Long f32 sums drift, so samples are added in blocks of this many.
pub(crate) const SUM_BLOCK: usize = 128;

shared_struct! {
    /// A direction about +Z, and its share of the result.
    pub(crate) struct Sample {
        pub direction: Vec3,
        pub weight: f32,
    }
}

/// The weights sum to 1, or to the cosine lobe's gain, so that a uniform sky comes out exact.
pub(crate) fn samples(filter: Filter, ggx_samples: u32) -> Vec<Sample> {
    let grid = 0..DEFAULT_IRRADIANCE_PHI_SAMPLES * DEFAULT_IRRADIANCE_THETA_SAMPLES;
    let raw: Vec<_> = match filter {
        Filter::Ggx { alpha } => {
            (0..ggx_samples).map(|index| ggx_sample(index, ggx_samples, alpha.into())).collect()
        }
        Filter::Cosine { .. } => grid.map(grid_sample).collect(),
    };
    let total = if let Filter::Cosine { gain } = filter { gain.into() } else { 1.0 };
    let lit = raw.iter().filter(|(_, weight)| *weight > 0.0);
    let scale = total / lit.clone().map(|(_, weight)| weight).sum::<f64>();
    lit.map(|(direction, weight)| Sample {
        direction: direction.as_vec3(),
        weight: (weight * scale) as f32,
    })
    .collect()
}

/// The samples above the horizon, which are all that a table keeps.
pub(super) fn sample_count(filter: Filter, ggx_samples: u32) -> usize {
    samples(filter, ggx_samples).len()
}

fn about_z(azimuth: f64, cos_theta: f64) -> DVec3 {
    let sin_theta = (1.0 - cos_theta * cos_theta).max(0.0).sqrt();
    DVec3::new(sin_theta * azimuth.cos(), sin_theta * azimuth.sin(), cos_theta)
}

/// A Hammersley point picks the half vector; the light is the normal reflected in it, weighted by n·l.
fn ggx_sample(index: u32, count: u32, alpha: f64) -> (DVec3, f64) {
    let radical_inverse = f64::from(index.reverse_bits()) / 2f64.powi(32);
    let half_cos_squared =
        (1.0 - radical_inverse) / (1.0 + (alpha * alpha - 1.0) * radical_inverse);
    let light = about_z(TAU * f64::from(index) / f64::from(count), 2.0 * half_cos_squared - 1.0);
    (light, light.z)
}

fn grid_sample(index: u32) -> (DVec3, f64) {
    let midpoint = |step: u32, steps: u32| (f64::from(step) + 0.5) / f64::from(steps);
    let phi =
        TAU * midpoint(index % DEFAULT_IRRADIANCE_PHI_SAMPLES, DEFAULT_IRRADIANCE_PHI_SAMPLES);
    let theta = FRAC_PI_2
        * midpoint(index / DEFAULT_IRRADIANCE_PHI_SAMPLES, DEFAULT_IRRADIANCE_THETA_SAMPLES);
    (about_z(phi, theta.cos()), theta.cos() * theta.sin())
}
