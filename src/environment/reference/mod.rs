//! Measures a bake against a plain float64 sum over its source.
//!
//! The time is that of the source's pixels times the texels judged: about a second for a 1k panorama.

mod sum;

use std::f64::consts::PI;

use glam::{DMat3, DVec3, Vec4};
pub use sum::Probe;

use super::cube::texel_count;
use super::image::Shape;
use super::{CubeView, EnvMapView, HdrImage, prefilter_roughness, texel_direction};
use crate::noise::hash;
use crate::{Rows, RunError, Threads, Unwatched, Watcher};

/// How many of a level's brightest texels, and of the source's brightest pixels, are looked at.
const BRIGHTEST: usize = 16;
/// A texel darker than this share of its level's mean is judged as if it were that bright. A true
/// value of 0, as over black ground, has no relative error.
const BLACK: f64 = 1e-4;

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

    /// Whether no figure exceeds its limit.
    pub fn within(&self, limits: Self) -> bool {
        self.mean <= limits.mean && self.p99 <= limits.p99 && self.max <= limits.max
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
    /// How far mip 0 is from the source when both are blurred, which shows lost energy and a wrong
    /// orientation.
    pub mip0: f64,
}

impl Report {
    /// What [`mip0`](Self::mip0) keeps to.
    pub const MIP0_LIMIT: f64 = 0.005;

    /// The largest of each figure over the levels.
    pub fn worst(&self) -> Errors {
        let worst = |figure: fn(&Errors) -> f64| {
            self.levels.iter().map(|level| figure(&level.errors)).fold(0.0, f64::max)
        };
        Errors { mean: worst(|e| e.mean), p99: worst(|e| e.p99), max: worst(|e| e.max) }
    }
}

/// How to measure. A payload does not record its clamp or its rotation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measure {
    /// Scattered texels judged in each level. The default is 500.
    pub texels: usize,
    /// The clamp of the rough mips.
    pub clamp: f32,
    /// The rotation that the bake was given.
    pub rotation_degrees: f32,
}

impl Default for Measure {
    fn default() -> Self {
        Self { texels: 500, clamp: 0.0, rotation_degrees: 0.0 }
    }
}

/// The mean of `source` under each probe's GGX lobe.
pub fn convolve(source: &HdrImage, probes: &[Probe]) -> Result<Vec<DVec3>, RunError> {
    sum::sum(source, 0.0, probes, &Rows::new(&Threads, &Unwatched, 0), 0)
}

impl Measure {
    /// Measures `baked`, whose values must be finite, against `source`.
    pub fn run(
        &self,
        source: &HdrImage,
        baked: &EnvMapView<'_>,
        watcher: &dyn Watcher,
    ) -> Result<Report, RunError> {
        const LEVEL_COST: u64 = 1 << 20;
        let mips = baked.mips().len() as u32;
        let rows = Rows::new(&Threads, watcher, u64::from(mips) * LEVEL_COST);
        let to_source = DMat3::from_rotation_y(-f64::from(self.rotation_degrees).to_radians());
        let lamps: Vec<_> = brightest(source.pixels().iter().map(|pixel| pixel.iter().sum()))
            .map(|index| to_source.transpose() * pixel_direction(source.shape, index))
            .collect();

        let mut levels = Vec::new();
        for (place, (name, cube)) in (0..).zip(baked.named_cubes()).filter(|&(place, _)| place != 1)
        {
            let (roughness, scale, clamp) = if place == 0 {
                (1.0, PI, 0.0)
            } else {
                (prefilter_roughness(place - 1, mips), 1.0, self.clamp)
            };
            let (picked, scattered) = self.pick(cube, &lamps);
            let normal = |index| to_source * pixel_direction(Shape::cube(cube.size()), index);
            let probes: Vec<_> = picked
                .iter()
                .map(|&index| Probe { normal: normal(index), roughness: roughness.into() })
                .collect();
            let truths = sum::sum(source, clamp, &probes, &rows, LEVEL_COST)?;
            let got = picked
                .iter()
                .map(|&index| Vec4::from(cube.texel(index)).truncate().as_dvec3() / scale);
            levels.push(LevelErrors {
                name,
                size: cube.size(),
                roughness,
                errors: errors(got, &truths, scattered),
            });
        }

        let mip0 = baked.mips()[0];
        let mip0 = HdrImage::new(
            Shape::cube(mip0.size()),
            mip0.texels().map(|[r, g, b, _]| [r, g, b]).collect(),
        );
        let blurred = |image: &HdrImage, turn: DMat3| {
            let normals =
                (0..texel_count(2)).map(|index| turn * texel_direction(2, index).as_dvec3());
            sum::sum(
                image,
                0.0,
                &normals.map(|normal| Probe { normal, roughness: 1.0 }).collect::<Vec<_>>(),
                &rows,
                0,
            )
        };
        let (got, truths) = (blurred(&mip0, DMat3::IDENTITY)?, blurred(source, to_source)?);
        let difference: f64 =
            got.iter().zip(&truths).map(|(got, truth)| (got - truth).abs().element_sum()).sum();
        Ok(Report {
            levels,
            mip0: difference / truths.iter().sum::<DVec3>().element_sum().max(f64::MIN_POSITIVE),
        })
    }

    /// The texels to judge, and how many of them, at the front, are scattered.
    fn pick(&self, cube: CubeView<'_>, lamps: &[DVec3]) -> (Vec<usize>, usize) {
        let count = texel_count(cube.size());
        let scattered = self.texels.clamp(1, count);
        let stratum = |index: usize| index * count / scattered;
        let mut picked: Vec<_> = (0..scattered)
            .map(|i| stratum(i) + hash(i as u32) as usize % (stratum(i + 1) - stratum(i)))
            .collect();
        picked.extend(brightest(cube.texels().map(|[r, g, b, _]| r + g + b)));
        picked.extend(lamps.iter().map(|lamp| cube.texel_towards(lamp.as_vec3())));
        (picked, scattered)
    }
}

fn pixel_direction(shape: Shape, index: usize) -> DVec3 {
    let width = shape.width as usize;
    sum::piece(shape, (index % width) as f64 + 0.5, (index / width) as f64 + 0.5, 1.0).0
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
    let max = errors.iter().copied().fold(0.0, f64::max);
    errors.truncate(scattered);
    errors.sort_by(f64::total_cmp);
    Errors {
        mean: errors.iter().sum::<f64>() / scattered as f64,
        p99: errors[(scattered * 99).div_ceil(100) - 1],
        max,
    }
}
