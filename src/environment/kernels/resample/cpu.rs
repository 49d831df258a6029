//! The twin of `resample.wgsl` and `highlights.wgsl`.

use glam::{Vec3A, Vec4};

use super::highlights::Highlights;
use crate::environment::geometry::faces::{face_directions, texel_corners};
use crate::environment::geometry::footprint::{Footprint, locate_on_cube, locate_on_panorama};
use crate::environment::geometry::shape::Projection;
use crate::environment::kernels::face_row::FaceRow;
use crate::environment::plan::Resample;
use crate::environment::source::image::{HdrImage, clamp_scale};
use crate::schedule::lanes::*;

/// A resample stage with the values that it reads.
pub(crate) struct Resampler<'a> {
    pub stage: &'a Resample,
    pub image: &'a HdrImage,
    pub ceiling: f32,
    pub splats: Option<&'a Highlights>,
}

impl Resampler<'_> {
    pub fn fill(&self, row: &mut FaceRow<'_>) {
        vectorised!(simd => self.resample(simd, row));
        for splat in self.splats.map_or(&[][..], |all| all.within(row.first, row.texels.len())) {
            let texel = &mut row.texels[splat.texel as usize - row.first];
            *texel = (Vec4::from(*texel) + splat.color.extend(0.0)).to_array();
        }
    }

    #[inline(always)]
    fn resample<S: Simd>(&self, simd: S, row: &mut FaceRow<'_>) {
        let Resample { size, span, taps, clamp, faces, .. } = *self.stage;
        let face = faces[row.face()];
        let tap_edge = 2.0 / (span * taps) as f32;
        let pixels = self.image.pixels();
        let ceiling = Vec4::splat(self.ceiling);
        for (block, texels) in row.texels.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let (x, y) = texel_corners(simd, size, row.first + block * LANES);
            let mut sums = [Vec4::ZERO; LANES];
            let mut weights = Floats::splat(simd, 0.0);
            for tap in 0..taps * taps {
                let u = x.mul_add(taps as f32, (tap % taps) as f32 + 0.5).mul_add(tap_edge, -1.0);
                let v = y.mul_add(taps as f32, (tap / taps) as f32 + 0.5).mul_add(tap_edge, -1.0);
                let squared = u.mul_add(u, v.mul_add(v, 1.0));
                // A lone tap needs no weight, and without one a cube of the same size is copied exactly.
                let solid_angle = if taps == 1 {
                    Floats::splat(simd, 1.0)
                } else {
                    1.0 / (squared * squared.sqrt())
                };
                let footprint = self.locate(face_directions(face, u, v));
                weights += solid_angle;
                // Two loops, so that the usual one has no branch.
                if clamp == 0.0 {
                    for (lane, sum) in sums.iter_mut().enumerate() {
                        *sum += footprint
                            .blend(lane, |index| pixel(pixels, index, 0.0).min(ceiling))
                            * solid_angle[lane];
                    }
                } else {
                    for (lane, sum) in sums.iter_mut().enumerate() {
                        *sum += footprint
                            .blend(lane, |index| pixel(pixels, index, clamp).min(ceiling))
                            * solid_angle[lane];
                    }
                }
            }
            for (lane, (texel, sum)) in texels.iter_mut().zip(sums).enumerate() {
                *texel = (sum / weights[lane]).with_w(1.0).to_array();
            }
        }
    }

    #[inline(always)]
    fn locate<S: Simd>(&self, direction: Vectors<S>) -> Footprint<S> {
        let source = self.stage.source;
        match source.projection {
            Projection::Panorama => locate_on_panorama(direction, source),
            Projection::Cube => locate_on_cube(direction, source.width),
        }
    }
}

/// A source pixel after the clamp. Its fourth component means nothing: one wide load is the quickest.
#[inline(always)]
fn pixel(pixels: &[[f32; 3]], index: usize, clamp: f32) -> Vec4 {
    let colour = match pixels.as_flattened().get(3 * index..3 * index + 4) {
        Some(wide) => Vec4::from_slice(wide),
        None => last_pixel(pixels),
    };
    if clamp > 0.0 { colour * clamp_scale(Vec3A::from_vec4(colour), clamp) } else { colour }
}

#[cold]
fn last_pixel(pixels: &[[f32; 3]]) -> Vec4 {
    Vec3A::from(pixels[pixels.len() - 1]).extend(0.0)
}
