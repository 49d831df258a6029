//! Cubes whose edge is no power of two, from finer ones.

use glam::Vec4;

use crate::RunError;
use crate::environment::geometry::faces::{Texel, texel_direction};
use crate::environment::options::ladder::Rung;
use crate::environment::output::cube::CubeView;
use crate::schedule::Rows;

/// Fills the cube of `rung` from a finer one of the same roughness. A convolved cube is smooth, so it
/// is read at each texel's centre. The source is averaged over each texel, which keeps a sun's light.
pub(in crate::environment) fn read_off(
    finer: CubeView<'_>,
    rung: Rung,
    texels: &mut [Texel],
    rows: &Rows<'_>,
) -> Result<(), RunError> {
    let size = rung.size as usize;
    let finer_size = finer.size() as usize;
    let spans: Vec<_> = (0..size).map(|at| covered(at, size, finer_size)).collect();
    rows.bake(texels.chunks_mut(size).enumerate(), |(line, texels)| {
        for (x, texel) in texels.iter_mut().enumerate() {
            let colour = if rung.roughness > 0.0 {
                finer.sample(texel_direction(rung.size, line * size + x))
            } else {
                let mut sum = Vec4::ZERO;
                for &(row, down) in &spans[line % size] {
                    let first = (line / size * finer_size + row) * finer_size;
                    for &(column, across) in &spans[x] {
                        sum += Vec4::from(finer.texel(first + column)) * (down * across);
                    }
                }
                sum.truncate()
            };
            *texel = colour.extend(1.0).to_array();
        }
        0
    })
}

/// The finer texels along one axis that texel `at` covers, each with its share of it.
fn covered(at: usize, size: usize, finer_size: usize) -> Vec<(usize, f32)> {
    // In units that both kinds of texel are a whole number of.
    let start = at * finer_size;
    let end = start + finer_size;
    let share = |finer: usize| {
        let overlap = end.min((finer + 1) * size) - start.max(finer * size);
        (finer, overlap as f32 / finer_size as f32)
    };
    (start / size..end.div_ceil(size)).map(share).collect()
}
