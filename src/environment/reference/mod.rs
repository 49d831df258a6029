//! Measures a bake against a plain float64 sum over its source.
//!
//! The time is that of the source's pixels times the texels judged: about a second for a 1k panorama.

mod mip0;
mod sum;

use glam::{DMat3, DVec3, Vec4};
pub use sum::Probe;
use sum::pixel_direction;

use super::geometry::faces::{texel_count, texel_towards};
use super::geometry::shape::Shape;
use super::{Convention, CubeView, EnvMapView, HdrImage};
use crate::noise::hash;
use crate::schedule::Rows;
use crate::{RunError, Threads, Unwatched, Watcher};

/// How many of a level's brightest texels, and of the source's brightest pixels, are looked at.
const BRIGHTEST: usize = 16;
/// A texel darker than this share of its level's mean is judged as if it were that bright. A true
/// value of 0, as over black ground, has no relative error.
const BLACK: f64 = 1e-4;
/// What the total light of mip 0 keeps to.
const ENERGY_LIMIT: f64 = 0.005;
/// Every level takes about as long, so any figure serves for progress.
const LEVEL_COST: u64 = 1 << 20;

/// Errors as shares of the true value. A texel's is `Σ|got - true| / Σ true` over R, G and B.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Errors {
    /// The mean over scattered texels.
    pub mean: f64,
    /// Their 99th percentile.
    pub p99: f64,
    /// The largest among them, the level's brightest texels, and those facing the brightest pixels.
    pub max: f64,
}

impl Errors {
    /// What the default method keeps to on every convolved level.
    pub const LIMITS: Self = Self { mean: 0.0025, p99: 0.01, max: 0.03 };

    /// The largest of each figure, which is NaN if any is.
    pub fn worst(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::default(), |a, b| Self {
            mean: worse(a.mean, b.mean),
            p99: worse(a.p99, b.p99),
            max: worse(a.max, b.max),
        })
    }

    /// Each figure times `scale`.
    pub fn scaled(self, scale: f64) -> Self {
        Self { mean: self.mean * scale, p99: self.p99 * scale, max: self.max * scale }
    }
}

/// The errors of one convolved cube.
#[derive(Debug, Clone, PartialEq)]
pub struct LevelErrors {
    /// `irradiance`, `mip 1` and so on.
    pub name: String,
    /// The cube's edge.
    pub size: u32,
    /// Its roughness; 1 for irradiance.
    pub roughness: f32,
    /// How far it is from the sum.
    pub errors: Errors,
}

/// The errors of a whole payload.
#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    /// The irradiance, then the mips from 1 on.
    pub levels: Vec<LevelErrors>,
    /// How far the texels of mip 0 lie outside the range of the source's pixels around them, which
    /// shows light in the wrong place. It keeps to [`Errors::LIMITS`].
    pub mip0_texels: Errors,
    /// How far the total light of mip 0 is from the source's.
    pub mip0: f64,
    /// What `mip0` keeps to: 0.5%.
    pub mip0_limit: f64,
}

impl Report {
    /// Whether every figure is within `scale` times its limit.
    pub fn passes(&self, scale: f64) -> bool {
        let worst = Errors::worst([self.worst(), self.mip0_texels]);
        let limits = Errors::LIMITS.scaled(scale);
        worst.mean <= limits.mean
            && worst.p99 <= limits.p99
            && worst.max <= limits.max
            && self.mip0 <= self.mip0_limit * scale
    }

    /// The largest of each figure over the convolved levels.
    pub fn worst(&self) -> Errors {
        Errors::worst(self.levels.iter().map(|level| level.errors))
    }
}

/// How to measure. A payload does not record its clamp or its rotation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measure {
    /// Scattered texels judged in each level. The default is 500.
    pub texels: usize,
    /// The clamp of the rough mips.
    pub clamp: f32,
    /// Whether mip 0 was clamped too.
    pub clamp_mip0: bool,
    /// The rotation that the bake was given, plus its convention's turn.
    pub rotation_degrees: f32,
}

impl Default for Measure {
    fn default() -> Self {
        Self { texels: 500, clamp: 0.0, clamp_mip0: false, rotation_degrees: 0.0 }
    }
}

/// The mean of `source` under each probe's GGX lobe.
pub fn convolve(source: &HdrImage, probes: &[Probe]) -> Result<Vec<DVec3>, RunError> {
    sum::sum(source, 0.0, probes, &Rows::new(&Threads, &Unwatched, 0), 0)
}

impl Measure {
    /// Measures `baked` against `source`.
    pub fn run(
        &self,
        source: &HdrImage,
        baked: &EnvMapView<'_>,
        watcher: &dyn Watcher,
    ) -> Result<Report, RunError> {
        let convention = baked.convention();
        let mips = baked.mips().len() as u32;
        let judge = Judge::new(
            self,
            source,
            convention,
            Rows::new(&Threads, watcher, u64::from(mips) * LEVEL_COST),
        );
        let mut levels = vec![LevelErrors {
            name: "irradiance".into(),
            size: baked.irradiance().size(),
            roughness: 1.0,
            errors: judge.convolved(
                baked.irradiance(),
                1.0,
                convention.diffuse.under_unit_sky(),
                0.0,
            )?,
        }];
        for (mip, &cube) in (0..).zip(baked.mips()).skip(1) {
            let roughness = convention.curve.roughness(mip, mips);
            let errors = judge.convolved(cube, roughness, 1.0, self.clamp)?;
            levels.push(LevelErrors {
                name: format!("mip {mip}"),
                size: cube.size(),
                roughness,
                errors,
            });
        }

        let cube = baked.mips()[0];
        let clamp = if self.clamp_mip0 { self.clamp } else { 0.0 };
        Ok(Report {
            levels,
            mip0_texels: judge.mip0(cube, clamp),
            mip0: mip0::energy_error(source, clamp, cube),
            mip0_limit: ENERGY_LIMIT,
        })
    }

    /// Measures cubes from anywhere, each with its roughness, which must be above 0.
    pub fn rough_mips(
        &self,
        source: &HdrImage,
        mips: &[(CubeView<'_>, f32)],
    ) -> Result<Vec<Errors>, RunError> {
        let judge = Judge::new(self, source, Convention::ENVM, Rows::new(&Threads, &Unwatched, 0));
        mips.iter()
            .map(|&(cube, roughness)| judge.convolved(cube, roughness, 1.0, self.clamp))
            .collect()
    }
}

/// Compares cubes with one source.
struct Judge<'a> {
    source: &'a HdrImage,
    /// Takes a direction in the cubes to one in the source.
    to_source: DMat3,
    /// Where the source's brightest pixels are in the cubes.
    lamps: Vec<DVec3>,
    scattered: usize,
    rows: Rows<'a>,
}

/// The texels of a cube to judge.
struct Picked {
    indices: Vec<usize>,
    /// How many of them, at the front, are scattered evenly. The rest are the bright ones.
    scattered: usize,
}

impl<'a> Judge<'a> {
    fn new(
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
    fn convolved(
        &self,
        cube: CubeView<'_>,
        roughness: f32,
        gain: f32,
        clamp: f32,
    ) -> Result<Errors, RunError> {
        let picked = self.pick(cube);
        let probe = |&index: &usize| Probe {
            normal: self.to_source * pixel_direction(Shape::cube(cube.size()), index),
            roughness: roughness.into(),
        };
        let probes: Vec<_> = picked.indices.iter().map(probe).collect();
        let truths = sum::sum(self.source, clamp, &probes, &self.rows, LEVEL_COST)?;
        let got = picked.indices.iter().map(|&index| color(cube, index) / f64::from(gain));
        Ok(errors(got, &truths, picked.scattered))
    }

    fn mip0(&self, cube: CubeView<'_>, clamp: f32) -> Errors {
        let picked = self.pick(cube);
        let got = picked.indices.iter().map(|&index| color(cube, index));
        let ranges = mip0::ranges(self.source, clamp, self.to_source, cube.size(), &picked.indices);
        let nearest_allowed: Vec<_> =
            got.clone().zip(ranges).map(|(got, [least, most])| got.max(least).min(most)).collect();
        errors(got, &nearest_allowed, picked.scattered)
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

/// The larger of two errors. Unlike `f64::max`, it keeps a NaN, so that no limit passes it.
fn worse(a: f64, b: f64) -> f64 {
    if a.is_nan() || a > b { a } else { b }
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

fn errors(got: impl Iterator<Item = DVec3>, truths: &[DVec3], scattered: usize) -> Errors {
    let black = (BLACK * truths[..scattered].iter().sum::<DVec3>().element_sum()
        / scattered as f64)
        .max(f64::MIN_POSITIVE);
    let mut errors: Vec<_> = got
        .zip(truths)
        .map(|(got, truth)| (got - truth).abs().element_sum() / truth.element_sum().max(black))
        .collect();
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
