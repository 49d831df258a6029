//! The twin of `sampled.wgsl`.

use glam::Vec4;

use crate::environment::geometry::faces::{FACES, Texel, face_directions, texel_corners};
use crate::environment::geometry::footprint::locate_on_cube;
use crate::environment::kernels::face_row::FaceRow;
use crate::environment::plan::samples::{SUM_BLOCK, Sample};
use crate::schedule::lanes::*;
use crate::schedule::pages::Pages;

/// Mip 0, which the samples read.
pub(crate) struct Lookup {
    pub size: u32,
    pub texels: Pages<Texel>,
}

impl Lookup {
    pub fn fill(&self, samples: &[Sample], span: u32, row: &mut FaceRow<'_>) {
        vectorised!(simd => self.sampled(simd, samples, span, row));
    }

    #[inline(always)]
    fn sampled<S: Simd>(&self, simd: S, samples: &[Sample], span: u32, row: &mut FaceRow<'_>) {
        let face = FACES[row.face()];
        let edge = 2.0 / span as f32;
        let mip0 = &self.texels[..];
        for (block, texels) in row.texels.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let (x, y) = texel_corners(simd, row.size, row.first + block * LANES);
            let normal =
                face_directions(face, (x + 0.5).mul_add(edge, -1.0), (y + 0.5).mul_add(edge, -1.0))
                    .normalize();
            let zero = Floats::splat(simd, 0.0);
            let one = Floats::splat(simd, 1.0);
            // The samples turn about the normal from +Z, or from +X where the normal is too near that.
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
                        *sum += footprint.blend(lane, |index| mip0[index].into()) * weight;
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
