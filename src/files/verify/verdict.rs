//! The figures of a file, each beside its limit.

use crate::environment::reference::{Errors, Shown};

/// Two back ends can round one block differently.
const MOST_STRAYS: usize = 16;

/// How far one cube of a file is from the sums.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LevelVerdict {
    /// `irradiance`, `mip 0` and so on.
    pub name: String,
    /// The cube's edge.
    pub size: u32,
    /// Its roughness: 1 for irradiance, and 0 for the source itself.
    pub roughness: f32,
    /// At its texels' centres.
    pub errors: Errors,
    /// What those keep to.
    pub limits: Errors,
    /// The texels that are far from those of a new bake. Every texel is compared, except in ENVM.
    pub strays: usize,
}

/// How far a file is from the sums.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The diffuse cube, the rough mips and mip 0, as far as the file has them.
    pub levels: Vec<LevelVerdict>,
    /// How far the total light of mip 0 is from the source's, and the limit of that.
    pub light: Option<(f64, f64)>,
    /// The texels whose light had to be spread to fit the format. Errors round them are large.
    pub spread_texels: usize,
    /// The error on screen, if the file has a chain.
    pub shown: Option<Shown>,
    /// The limit of its mean. Exact texels decide it, so they need none.
    pub shown_limit: Option<f64>,
}

impl LevelVerdict {
    /// Whether it is within its limits.
    pub fn passes(&self) -> bool {
        let Self { errors, limits, .. } = self;
        errors.mean <= limits.mean
            && errors.p99 <= limits.p99
            && errors.max <= limits.max
            && self.strays <= MOST_STRAYS
    }
}

impl Verdict {
    /// Whether every figure is within its limit.
    pub fn passes(&self) -> bool {
        let on_screen = self.shown.as_ref().zip(self.shown_limit);
        self.levels.iter().all(LevelVerdict::passes)
            && self.light.is_none_or(|(error, limit)| error <= limit)
            && on_screen.is_none_or(|(shown, limit)| shown.overall.mean <= limit)
    }
}
