//! Measures a bake against a plain float64 sum over its source.
//!
//! The time is that of the source's pixels times the texels judged: about a second for a 1k panorama.

mod errors;
mod judge;
mod measure;
mod mip0;
mod screen;
mod sum;

pub use errors::Errors;
use glam::DVec3;
pub(crate) use judge::{Judge, LEVEL_COST};
pub use measure::Measure;
pub use screen::{Screen, Shown, ShownError};
pub use sum::Probe;

use super::{Convention, CubeView, EnvMapView, HdrImage};
use crate::schedule::Rows;
use crate::{RunError, Threads, Unwatched, Watcher};

/// What the total light of mip 0 keeps to.
pub(crate) const ENERGY_LIMIT: f64 = 0.005;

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
            errors: judge
                .convolved(baked.irradiance(), 1.0, convention.diffuse.under_unit_sky(), 0.0)?
                .errors(baked.irradiance()),
        }];
        for (mip, (&cube, rung)) in
            baked.mips().iter().zip(baked.ladder.rungs()).enumerate().skip(1)
        {
            let roughness = rung.roughness;
            let errors = judge.convolved(cube, roughness, 1.0, self.clamp)?.errors(cube);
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
            mip0_texels: judge.mip0(cube, clamp).errors(cube),
            mip0: judge.light_error(cube, clamp),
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
            .map(|&(cube, roughness)| {
                Ok(judge.convolved(cube, roughness, 1.0, self.clamp)?.errors(cube))
            })
            .collect()
    }
}
