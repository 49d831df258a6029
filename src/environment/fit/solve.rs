//! The least squares, by preconditioned conjugate gradients. The colour channels are solved side by side.

use std::f32::consts::PI;

use glam::{DVec4, IVec2, Vec3, Vec4};

use super::problem::Problem;
use super::samples::{Truth, is_fitted};
use crate::RunError;
use crate::environment::geometry::faces::Texel;
use crate::environment::options::ladder::Rung;
use crate::environment::output::cube::CubeView;
use crate::schedule::Rows;

/// For each round, the error above which a direction counts for less. The first is plain least squares.
const OUTLIERS: [f32; 2] = [f32::INFINITY, 0.02];
/// In each round. Further steps take under a fiftieth off the error.
const STEPS: usize = 2;
/// No texel falls below this share of the integral, so there is no black ring round a sun.
const FLOOR: f32 = 0.1;
/// In the last level, no texel falls below this share of its darkest neighbour. Its texels are so large that
/// a dark one would show as a notch in a shadow's edge.
const LAST_FLOOR: f32 = 0.95;

/// Fits `cubes`, which hold the integral at `rungs`, and returns the new texels of as many of the last
/// ones as it changes. Each of those has the sky's total light.
pub(in crate::environment) fn fit(
    rungs: &[Rung],
    cubes: &[&[Texel]],
    truths: &[Truth<'_>],
    rows: &Rows<'_>,
) -> Result<Vec<Texel>, RunError> {
    let Some(roughest) = truths.last() else { return Ok(Vec::new()) };
    let mean = roughest.cube.mean();
    let unit = mean.element_sum();
    // A sky that is black, or at the end of the floats' range, stays exact.
    if !(unit.is_normal() && unit.recip().is_normal()) {
        return Ok(Vec::new());
    }
    let total = (mean / unit).extend(0.0) * 4.0 * PI;
    let (fixed, cubes) = cubes.split_at(rungs.iter().take_while(|&&rung| !is_fitted(rung)).count());
    let problem = Problem::new(rungs, fixed[fixed.len() - 1], truths, unit);
    let mut faces = problem.faces();
    let exact: Vec<_> =
        cubes.concat().into_iter().map(|texel| Vec4::from(texel).with_w(0.0) / unit).collect();
    let mut floors: Vec<_> = exact.iter().map(|&texel| texel * FLOOR).collect();
    let last = CubeView::new(rungs[rungs.len() - 1].size, cubes[cubes.len() - 1]);
    for (floor, darkest) in floors.iter_mut().rev().zip(darkest_neighbours(last).rev()) {
        *floor = floor.max(darkest.extend(0.0) * (LAST_FLOOR / unit));
    }
    let mut texels = exact;

    for outlier in OUTLIERS {
        let mut residual = problem.residual(&texels, outlier, &mut faces, rows)?;
        // The preconditioner: a texel that little weight rests on is free to move far.
        let slack: Vec<_> = residual
            .iter_mut()
            .map(|value| 1.0 / std::mem::take(&mut value.w).max(f32::MIN_POSITIVE))
            .collect();
        let mut direction = vec![Vec4::ZERO; texels.len()];
        let mut step = direction.clone();
        let mut last_slope = DVec4::ZERO;
        for _ in 0..STEPS {
            for (step, (&value, &slack)) in step.iter_mut().zip(residual.iter().zip(&slack)) {
                *step = value * slack;
            }
            // Left alone, a fit of relative errors would give up some of a sun's light.
            problem.set_light(&mut step, &slack, Vec4::ZERO);
            let slope = dot(&residual, &step);
            add_scaled(&mut step, &direction, ratio(slope, last_slope));
            std::mem::swap(&mut direction, &mut step);
            last_slope = slope;

            let response = problem.response(&direction, &mut faces, rows)?;
            let length = ratio(slope, dot(&direction, &response));
            add_scaled(&mut texels, &direction, length);
            add_scaled(&mut residual, &response, -length);
        }
        let raise = |texels: &mut [Vec4]| {
            texels.iter_mut().zip(&floors).for_each(|(texel, &floor)| *texel = texel.max(floor));
        };
        raise(&mut texels);
        problem.set_light(&mut texels, &slack, total);
        raise(&mut texels);
    }
    Ok(texels
        .into_iter()
        .map(|texel| (texel * unit).min(Vec4::MAX).with_w(1.0).to_array())
        .collect())
}

/// For each texel, the least of each channel among it and the eight round it.
fn darkest_neighbours(cube: CubeView<'_>) -> impl DoubleEndedIterator<Item = Vec3> {
    let size = cube.size() as i32;
    (0..6 * size * size).map(move |index| {
        let corner = IVec2::new(index % size, index / size % size) - 1;
        let neighbour = |at: i32| {
            cube.colour_at((index / (size * size)) as usize, corner + IVec2::new(at % 3, at / 3))
        };
        (0..9).map(neighbour).fold(Vec3::MAX, Vec3::min)
    })
}

fn add_scaled(sums: &mut [Vec4], values: &[Vec4], scale: Vec4) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value * scale);
}

fn dot(a: &[Vec4], b: &[Vec4]) -> DVec4 {
    /// So few terms can be added in single precision.
    const RUN: usize = 64;
    let of_run =
        |(a, b): (&[Vec4], &[Vec4])| a.iter().zip(b).map(|(a, b)| a * b).sum::<Vec4>().as_dvec4();
    a.chunks(RUN).zip(b.chunks(RUN)).map(of_run).sum()
}

/// It is 0 for a channel that has nothing left to mend.
fn ratio(above: DVec4, below: DVec4) -> Vec4 {
    DVec4::select(below.cmpgt(DVec4::ZERO), above / below, DVec4::ZERO).as_vec4()
}
