//! The bounds and the sum of a row of pixels, by which later passes skip most rows.

use glam::Vec3;

use crate::schedule::lanes::*;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct RowSummary {
    pub dimmest: Vec3,
    pub brightest: Vec3,
    pub sum: f32,
}

impl RowSummary {
    pub fn of(row: &[[f32; 3]]) -> Self {
        vectorised!(simd => summarise(simd, row))
    }
}

#[inline(always)]
fn summarise<S: Simd>(simd: S, row: &[[f32; 3]]) -> RowSummary {
    let (blocks, rest) = row.as_chunks::<LANES>();
    // Sixteen pixels are three vectors, in each of which a lane always holds the same channel.
    let mut least = [Floats::splat(simd, f32::INFINITY); 3];
    let mut most = [Floats::splat(simd, 0.0); 3];
    let mut sum = Floats::splat(simd, 0.0);
    for block in blocks {
        for (third, values) in block.as_flattened().as_chunks::<LANES>().0.iter().enumerate() {
            let values = Floats::from_slice(simd, values);
            least[third] = least[third].min(values);
            most[third] = most[third].max(values);
            sum += values;
        }
    }
    let colours =
        |lanes: [Floats<S>; 3]| bytemuck::cast::<_, [Vec3; LANES]>(lanes.map(Floats::to_array));
    let rest = rest.iter().map(|&pixel| Vec3::from(pixel));
    RowSummary {
        dimmest: rest.clone().chain(colours(least)).fold(Vec3::INFINITY, Vec3::min),
        brightest: rest.clone().chain(colours(most)).fold(Vec3::ZERO, Vec3::max),
        sum: sum.reduce_sum() + rest.sum::<Vec3>().element_sum(),
    }
}
