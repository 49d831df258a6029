//! Measuring a device's results against the CPU's.

use glam::Vec4;

use super::report::Check;
use crate::environment::{CubeView, Payload, Texel};
use crate::terrain::Rgba8;

// The limits leave room for a GPU's rougher sines and divisions, and are far below what a dropped
// invocation or a missing barrier does.

/// In percent. Twice what a half float is rounded by, on a device that rounds towards zero.
const MEAN_RADIANCE: f32 = 0.2;
/// In percent. Rounding can move a tap across the edge of a sun that far outshines the sky.
const LARGEST_RADIANCE: f32 = 5.0;
/// Of heights that span about 1. Each of a dozen octaves of noise adds its rounding.
const HEIGHT: f32 = 1e-4;
/// One step for a value that rounds the other way, and one for the arithmetic before it.
const BYTE_STEPS: f32 = 2.0;

/// The mean error of the worst level, and the largest error of any texel.
pub(super) fn lighting(name: &str, got: &Payload, expected: &Payload) -> [Check; 2] {
    let levels = got.view().named_cubes().zip(expected.view().named_cubes()).collect::<Vec<_>>();
    let errors: Vec<_> =
        levels.into_iter().map(|((_, got), (_, expected))| percent_errors(got, expected)).collect();
    let mean = |level: &Vec<f32>| {
        (level.iter().copied().map(f64::from).sum::<f64>() / level.len() as f64) as f32
    };
    [
        check(name, "mean, %", errors.iter().map(mean), MEAN_RADIANCE),
        check(name, "largest, %", errors.iter().flatten().copied(), LARGEST_RADIANCE),
    ]
}

pub(super) fn heights(name: &str, got: &[f32], expected: &[f32]) -> Check {
    let errors = got.iter().zip(expected).map(|(got, expected)| (got - expected).abs());
    check(name, "height", errors, HEIGHT)
}

pub(super) fn bytes(name: &str, measure: &'static str, got: &[Rgba8], expected: &[Rgba8]) -> Check {
    let pairs = got.as_flattened().iter().zip(expected.as_flattened());
    check(name, measure, pairs.map(|(got, &expected)| got.abs_diff(expected).into()), BYTE_STEPS)
}

fn percent_errors(got: CubeView<'_>, expected: CubeView<'_>) -> Vec<f32> {
    let rgb = |texel: Texel| Vec4::from(texel).truncate();
    let pairs = got.texels().map(rgb).zip(expected.texels().map(rgb));
    // The sources are nowhere black.
    pairs
        .map(|(got, expected)| {
            100.0 * (got - expected).abs().element_sum() / expected.element_sum()
        })
        .collect()
}

fn check(
    name: &str,
    measure: &'static str,
    errors: impl Iterator<Item = f32>,
    limit: f32,
) -> Check {
    // `f32::max` would drop a NaN.
    let error = errors
        .fold(0.0, |worst, error| if error > worst || error.is_nan() { error } else { worst });
    Check { name: name.to_owned(), measure, error, limit }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::{Cube, serialise_payload};

    #[test]
    fn one_nan_or_one_wrong_texel_fails() {
        let payload = |first: f32| {
            let mut mip0 = Cube::new(16);
            mip0.texels_mut().fill([1.0; 4]);
            let irradiance = mip0.clone();
            mip0.texels_mut()[0][0] = first;
            serialise_payload(&irradiance, &[mip0]).unwrap()
        };
        let verdicts =
            |first| lighting("", &payload(first), &payload(1.0)).map(|check| check.passes());
        assert_eq!(verdicts(1.1), [true, true]);
        assert_eq!(verdicts(1.2), [true, false]);
        assert_eq!(verdicts(f32::NAN), [false, false]);
        assert!(!heights("", &[f32::NAN, 1.0], &[1.0, 1.0]).passes());
    }
}
