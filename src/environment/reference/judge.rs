//! Picks the texels of a cube to judge, and works out what they should hold.

use glam::{DMat3, DVec3, Vec4};

use super::errors::{Errors, worse};
use super::measure::Measure;
use super::mip0;
use super::sum::{self, Probe, pixel_direction};
use crate::RunError;
use crate::environment::geometry::faces::{texel_count, texel_towards};
use crate::environment::geometry::shape::Shape;
use crate::environment::{Convention, CubeView, HdrImage};
use crate::noise::hash;
use crate::schedule::Rows;

/// How many of a level's brightest texels, and of the source's brightest pixels, are looked at.
const BRIGHTEST: usize = 16;
/// A texel darker than this share of its level's mean is judged as if it were that bright. A true
/// value of 0, as over black ground, has no relative error.
const BLACK: f64 = 1e-4;
/// Every level takes about as long, so any figure serves for progress.
pub(crate) const LEVEL_COST: u64 = 1 << 20;

/// Compares cubes with one source.
pub(crate) struct Judge<'a> {
    source: &'a HdrImage,
    /// Takes a direction in the cubes to one in the source.
    pub(super) to_source: DMat3,
    /// Where the source's brightest pixels are in the cubes.
    pub(super) lamps: Vec<DVec3>,
    scattered: usize,
    pub(super) rows: Rows<'a>,
}

/// The texels of a cube to judge.
struct Picked {
    indices: Vec<usize>,
    /// How many of them, at the front, are scattered evenly. The rest are the bright ones.
    scattered: usize,
}

/// What some texels of a cube should hold.
pub(crate) struct Expected {
    picked: Picked,
    /// The least and the most that each may be.
    ranges: Vec<[DVec3; 2]>,
}

impl Expected {
    /// The errors of any cube of the size that this was made for.
    pub fn errors(&self, cube: CubeView<'_>) -> Errors {
        let got = self.picked.indices.iter().map(|&index| color(cube, index));
        let nearest_allowed: Vec<_> = got
            .clone()
            .zip(&self.ranges)
            .map(|(got, &[least, most])| got.max(least).min(most))
            .collect();
        errors(got, &nearest_allowed, self.picked.scattered)
    }
}

impl<'a> Judge<'a> {
    pub fn new(
        measure: &Measure,
        source: &'a HdrImage,
        convention: Convention,
        rows: Rows<'a>,
    ) -> Self {
        let to_source = source.tilt().as_dmat3().transpose()
            * DMat3::from_rotation_y(-f64::from(measure.rotation_degrees).to_radians())
            * DMat3::from_diagonal(convention.lookup.as_dvec3());
        let pixels = brightest(source.pixels().iter().map(|pixel| pixel.iter().sum()));
        let lamps =
            pixels.map(|index| to_source.transpose() * pixel_direction(source.shape, index));
        Self { source, to_source, lamps: lamps.collect(), scattered: measure.texels, rows }
    }

    /// `gain` is what the cube would hold under a sky of radiance 1.
    pub fn convolved(
        &self,
        cube: CubeView<'_>,
        roughness: f32,
        gain: f32,
        clamp: f32,
    ) -> Result<Expected, RunError> {
        let picked = self.pick(cube);
        let probe = |&index: &usize| Probe {
            normal: self.to_source * pixel_direction(Shape::cube(cube.size()), index),
            roughness: roughness.into(),
        };
        let probes: Vec<_> = picked.indices.iter().map(probe).collect();
        let truths = sum::sum(self.source, clamp, &probes, &self.rows, LEVEL_COST)?;
        let ranges = truths.into_iter().map(|truth| [truth * f64::from(gain); 2]).collect();
        Ok(Expected { picked, ranges })
    }

    pub fn mip0(&self, cube: CubeView<'_>, clamp: f32) -> Expected {
        let picked = self.pick(cube);
        let ranges = mip0::ranges(self.source, clamp, self.to_source, cube.size(), &picked.indices);
        Expected { picked, ranges }
    }

    /// How far the light of `cube` is from the source's, as a share of it.
    pub fn light_error(&self, cube: CubeView<'_>, clamp: f32) -> f64 {
        mip0::energy_error(self.source, clamp, cube)
    }

    fn pick(&self, cube: CubeView<'_>) -> Picked {
        let count = texel_count(cube.size());
        let scattered = self.scattered.clamp(1, count);
        // One texel at random from each of that many equal runs.
        let run_start = |run: usize| run * count / scattered;
        let from_run = |run: usize| {
            run_start(run) + hash(run as u32) as usize % (run_start(run + 1) - run_start(run))
        };
        let mut indices: Vec<_> = (0..scattered).map(from_run).collect();
        indices.extend(brightest(cube.texels().map(|[r, g, b, _]| r + g + b)));
        indices.extend(self.lamps.iter().map(|lamp| texel_towards(lamp.as_vec3(), cube.size())));
        Picked { indices, scattered }
    }
}

fn color(cube: CubeView<'_>, index: usize) -> DVec3 {
    Vec4::from(cube.texel(index)).truncate().as_dvec3()
}

/// The indices of the largest values, which are not negative.
fn brightest(values: impl Iterator<Item = f32>) -> impl Iterator<Item = usize> {
    let mut top: Vec<(f32, usize)> = Vec::new();
    for (index, value) in values.enumerate() {
        if top.get(BRIGHTEST - 1).is_none_or(|least| value > least.0) {
            top.insert(top.partition_point(|kept| kept.0 >= value), (value, index));
            top.truncate(BRIGHTEST);
        }
    }
    top.into_iter().map(|(_, index)| index)
}

/// Each value's error. The first `scattered` are spread evenly, and say what counts as black.
pub(super) fn relative_errors(
    got: impl Iterator<Item = DVec3>,
    truths: &[DVec3],
    scattered: usize,
) -> Vec<f64> {
    let mean = truths[..scattered].iter().sum::<DVec3>().element_sum() / scattered as f64;
    let black = (BLACK * mean).max(f64::MIN_POSITIVE);
    let error = |(got, truth): (DVec3, &DVec3)| {
        (got - truth).abs().element_sum() / truth.element_sum().max(black)
    };
    got.zip(truths).map(error).collect()
}

fn errors(got: impl Iterator<Item = DVec3>, truths: &[DVec3], scattered: usize) -> Errors {
    let mut errors = relative_errors(got, truths, scattered);
    let max = errors.iter().copied().fold(0.0, worse);
    errors.truncate(scattered);
    // A NaN sorts last once its sign is cleared.
    errors.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    Errors {
        mean: errors.iter().sum::<f64>() / scattered as f64,
        p99: errors[(scattered * 99).div_ceil(100) - 1],
        max,
    }
}
