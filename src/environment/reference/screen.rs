//! The error of what a renderer shows: a chain as a sampler reads it, between texels and between mips.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::judge::{Judge, LEVEL_COST, relative_errors};
use super::measure::Measure;
use super::sum::{Probe, sum};
use crate::environment::options::ladder::Ladder;
use crate::environment::output::view::read_chain;
use crate::environment::{Convention, CubeView, EnvMapView, HdrImage};
use crate::schedule::Rows;
use crate::{RunError, Threads, Watcher};

/// Roughness is judged in steps of one over this.
const STEPS: u32 = 20;
/// The first step is 0.1. A smoother surface shows the source's own pixels.
const FIRST_STEP: u32 = 2;
/// In radians, how near to the brightest light the directions come.
const NEAREST: f64 = 0.002;

/// Errors as shares of the true value, over the sphere.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ShownError {
    /// The mean.
    pub mean: f64,
    /// The 99th percentile.
    pub p99: f64,
}

/// How far what a sampler reads of a chain is from the integral.
#[derive(Debug, Clone, PartialEq)]
pub struct Shown {
    /// At each roughness from 0.1 to 1.
    pub by_roughness: Vec<(f32, ShownError)>,
    /// The mean of those.
    pub overall: ShownError,
}

/// The integral of one source in some directions, at each roughness.
#[derive(Debug, Clone)]
pub struct Screen {
    /// In the cubes, each with its share of the sphere.
    directions: Vec<(DVec3, f64)>,
    truths: Vec<(f32, Vec<DVec3>)>,
}

impl Screen {
    /// Sums `source` in `count` directions, for chains of this convention. Half of them are spread evenly.
    /// Half crowd round the brightest pixel, where errors are greatest, and count for that much less.
    pub fn new(
        measure: &Measure,
        source: &HdrImage,
        convention: Convention,
        count: usize,
        watcher: &dyn Watcher,
    ) -> Result<Self, RunError> {
        let steps = FIRST_STEP..=STEPS;
        let rows = Rows::new(&Threads, watcher, steps.clone().count() as u64 * LEVEL_COST);
        let judge = Judge::new(measure, source, convention, rows);
        let directions = directions_round(judge.lamps[0], count.div_ceil(2));
        let at_step = |step: u32| {
            let roughness = f64::from(step) / f64::from(STEPS);
            let probe = |&(direction, _): &(DVec3, f64)| Probe {
                normal: judge.to_source * direction,
                roughness,
            };
            let probes: Vec<_> = directions.iter().map(probe).collect();
            Ok((roughness as f32, sum(source, measure.clamp, &probes, &judge.rows, LEVEL_COST)?))
        };
        let truths = steps.map(at_step).collect::<Result<_, RunError>>()?;
        Ok(Self { directions, truths })
    }

    /// The errors of a bake's chain, as a trilinear sampler reads it.
    pub fn errors(&self, baked: &EnvMapView<'_>) -> Shown {
        self.errors_of(baked.mips(), baked.ladder)
    }

    pub(crate) fn errors_of(&self, levels: &[CubeView<'_>], ladder: Ladder) -> Shown {
        self.errors_by(|direction, roughness| {
            read_chain(levels, ladder.level_at(roughness), direction)
        })
    }

    /// The errors of any lookup, which takes a direction in the cubes and a roughness.
    pub fn errors_by(&self, lookup: impl Fn(glam::Vec3, f32) -> glam::Vec3) -> Shown {
        let at_roughness = |(roughness, truths): &(f32, Vec<DVec3>)| {
            let got = self
                .directions
                .iter()
                .map(|(direction, _)| lookup(direction.as_vec3(), *roughness).as_dvec3());
            let errors = relative_errors(got, truths, truths.len() / 2);
            let mut weighted: Vec<_> =
                errors.into_iter().zip(self.directions.iter().map(|&(_, share)| share)).collect();
            weighted.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut above = 0.0;
            let p99 = weighted.iter().find(|(_, share)| {
                above += share;
                above >= 0.01
            });
            let mean = weighted.iter().map(|(error, share)| error * share).sum();
            (*roughness, ShownError { mean, p99: p99.map_or(0.0, |&(error, _)| error) })
        };
        let by_roughness: Vec<_> = self.truths.iter().map(at_roughness).collect();
        let mean_of = |figure: fn(&ShownError) -> f64| {
            by_roughness.iter().map(|(_, error)| figure(error)).sum::<f64>()
                / by_roughness.len() as f64
        };
        Shown {
            overall: ShownError {
                mean: mean_of(|error| error.mean),
                p99: mean_of(|error| error.p99),
            },
            by_roughness,
        }
    }
}

/// Two spirals of `half` directions from `lamp`, each direction with its share of the sphere. The first
/// has equal steps of area, and the second equal steps of the angle's logarithm.
fn directions_round(lamp: DVec3, half: usize) -> Vec<(DVec3, f64)> {
    let golden_angle = PI * (3.0 - 5f64.sqrt());
    let along = (0..half).map(|step| (step as f64 + 0.5) / half as f64);
    let even = along.clone().map(|along| (1.0 - 2.0 * along).acos());
    let crowded = along.map(|along| NEAREST * (PI / NEAREST).powf(along));
    let to_lamp = DQuat::from_rotation_arc(DVec3::Z, lamp);
    let place = |(index, angle): (usize, f64)| {
        let turn = to_lamp * DQuat::from_rotation_z(index as f64 * golden_angle);
        let density = 0.5 + 1.0 / (angle * angle.sin() * (PI / NEAREST).ln());
        (turn * DVec3::new(angle.sin(), 0.0, angle.cos()), 1.0 / density)
    };
    let directions: Vec<_> = even.chain(crowded).enumerate().map(place).collect();
    let total: f64 = directions.iter().map(|(_, share)| share).sum();
    directions.into_iter().map(|(direction, share)| (direction, share / total)).collect()
}
