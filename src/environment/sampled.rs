//! Method `sampled`: the twin of `sampled.wgsl`, and the sample tables of both.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec3, Vec3, Vec4};

use super::cube::{FACES, face_directions, locate_on_cube, texel_corners};
use super::recipe::Filter;
use super::resample::Resampler;
use super::{FaceRow, Texel};
use crate::RunError;
use crate::gpu::shared_struct;
use crate::schedule::Rows;
use crate::schedule::lanes::*;
use crate::schedule::pages::Pages;

/// Steps around the normal in the irradiance grid of [`Method::Sampled`](super::Method::Sampled).
pub const DEFAULT_IRRADIANCE_PHI_SAMPLES: u32 = 64;
/// Steps from the normal to the horizon in that grid.
pub const DEFAULT_IRRADIANCE_THETA_SAMPLES: u32 = 16;

/// Long f32 sums drift, so samples are added in blocks of this many.
pub(super) const SUM_BLOCK: usize = 128;

shared_struct! {
    /// A direction about +Z, and its share of the result.
    pub(crate) struct Sample {
        direction: Vec3,
        weight: f32,
    }
}

/// The weights sum to 1, or to π for irradiance, so that a uniform sky comes out exact.
pub(super) fn samples(filter: Filter, ggx_samples: u32) -> Vec<Sample> {
    let grid = 0..DEFAULT_IRRADIANCE_PHI_SAMPLES * DEFAULT_IRRADIANCE_THETA_SAMPLES;
    let (raw, total): (Vec<_>, _) = match filter {
        Filter::Ggx(alpha) => {
            ((0..ggx_samples).map(|i| ggx_sample(i, ggx_samples, alpha.into())).collect(), 1.0)
        }
        Filter::Cosine => (grid.map(grid_sample).collect(), PI),
        Filter::Mirror => (vec![(DVec3::Z, 1.0)], 1.0),
    };
    let lit = raw.iter().filter(|(_, weight)| *weight > 0.0);
    let scale = total / lit.clone().map(|(_, weight)| weight).sum::<f64>();
    lit.map(|(direction, weight)| Sample {
        direction: direction.as_vec3(),
        weight: (weight * scale) as f32,
    })
    .collect()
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

/// Mip 0, which the samples read.
pub(super) struct Lookup {
    size: u32,
    texels: Pages<Texel>,
}

impl Lookup {
    pub fn new(resampler: &Resampler<'_>, rows: &Rows<'_>) -> Result<Self, RunError> {
        Ok(Self { size: resampler.size(), texels: resampler.whole_cube(rows)? })
    }

    pub fn fill(&self, samples: &[Sample], row: &mut FaceRow<'_>) {
        vectorised!(simd => self.sampled(simd, samples, row));
    }

    #[inline(always)]
    fn sampled<S: Simd>(&self, simd: S, samples: &[Sample], row: &mut FaceRow<'_>) {
        let (face, edge, mirror) = (FACES[row.face()], 2.0 / row.size as f32, &self.texels[..]);
        for (block, texels) in row.texels.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let (x, y) = texel_corners(simd, row.size, row.first + block * LANES);
            let normal =
                face_directions(face, (x + 0.5).mul_add(edge, -1.0), (y + 0.5).mul_add(edge, -1.0))
                    .normalize();
            let (zero, one) = (Floats::splat(simd, 0.0), Floats::splat(simd, 1.0));
            let along_z = normal.z.abs().simd_ge(0.999);
            let up = Vectors::new(along_z.select(one, zero), zero, along_z.select(zero, one));
            let tangent = up.cross(normal).normalize();
            let bitangent = normal.cross(tangent);

            let mut sums = [Vec4::ZERO; LANES];
            for samples in samples.chunks(SUM_BLOCK) {
                let mut partial = [Vec4::ZERO; LANES];
                for &Sample { direction, weight } in samples {
                    let light = tangent.mul_add(
                        direction.x,
                        bitangent.mul_add(direction.y, normal * Floats::splat(simd, direction.z)),
                    );
                    let footprint = locate_on_cube(light, self.size);
                    for (lane, sum) in partial.iter_mut().enumerate() {
                        *sum += footprint.blend(lane, |index| mirror[index].into()) * weight;
                    }
                }
                sums.iter_mut().zip(partial).for_each(|(sum, partial)| *sum += partial);
            }
            for (texel, sum) in texels.iter_mut().zip(sums) {
                *texel = sum.with_w(1.0).to_array();
            }
        }
    }
}
