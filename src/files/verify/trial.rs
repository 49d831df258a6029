//! Judges a file's cubes, and works out their limits.

use glam::{Vec3, Vec4};

use super::cubes::{Cubes, name_of};
use super::verdict::{LevelVerdict, Verdict};
use crate::environment::reference::{
    ENERGY_LIMIT, Errors, Judge, LEVEL_COST, Measure, Screen, Shown,
};
use crate::environment::{Convention, CubeView, HdrImage, Ladder};
use crate::files::{Cause, Recipe};
use crate::schedule::Rows;
use crate::{Threads, Watcher};

/// A file may be off by this many times as much as its twin. One texel's error varies more.
const TWIN_MARGIN: Errors = Errors { mean: 1.5, p99: 1.5, max: 3.0 };
/// A texel is a stray if it or its twin is this many times the other.
const STRAY_RATIO: f32 = 4.0;
/// No texel is a stray for less than this share of its level's mean.
const STRAY_FLOOR: f32 = 0.01;
/// The directions judged on screen, for each five texels judged in a level.
const DIRECTIONS_PER_FIVE: usize = 3;

/// How one file is judged.
pub(super) struct Trial<'a> {
    pub recipe: &'a Recipe,
    pub convention: Convention,
    pub ladder: Ladder,
    pub texels: usize,
    pub scale: f64,
    /// Its texels should be the integrals themselves, so a twin earns it no allowance.
    pub is_exact: bool,
}

impl Trial<'_> {
    pub fn run(
        &self,
        source: &HdrImage,
        cubes: &Cubes<'_>,
        twins: Option<&Cubes<'_>>,
        watcher: &dyn Watcher,
    ) -> Result<Verdict, Cause> {
        let Recipe { clamp, clamp_mip0, rotation_degrees, .. } = *self.recipe;
        let rotation_degrees = rotation_degrees + self.convention.turn_degrees;
        let measure = Measure { texels: self.texels, clamp, clamp_mip0, rotation_degrees };
        let mip0_clamp = if clamp_mip0 { clamp } else { 0.0 };
        // The screen takes about as long as the texels.
        let first_half = |done: f32| watcher.advanced(done / 2.0);
        let second_half = |done: f32| watcher.advanced(0.5 + done / 2.0);
        let rows = Rows::new(&Threads, &first_half, cubes.chain.len().max(1) as u64 * LEVEL_COST);
        let judge = Judge::new(&measure, source, self.convention, rows);
        let allowing = twins.filter(|_| !self.is_exact);

        let rungs: Vec<_> = self.ladder.rungs().collect();
        let mut levels = Vec::new();
        for (index, (mip, cube)) in cubes.named().enumerate() {
            let roughness = mip.map_or(1.0, |mip| rungs[mip].roughness);
            let expected = match mip {
                None => {
                    judge.convolved(cube, 1.0, self.convention.diffuse.under_unit_sky(), 0.0)?
                }
                Some(0) => judge.mip0(cube, mip0_clamp),
                Some(_) => judge.convolved(cube, roughness, 1.0, clamp)?,
            };
            let twin = twins.and_then(|twins| twins.named().nth(index)).map(|(_, twin)| twin);
            let allowed = twin
                .filter(|_| !self.is_exact)
                .map(|twin| expected.errors(twin))
                .unwrap_or_default();
            let limits = Errors {
                mean: Errors::LIMITS.mean + TWIN_MARGIN.mean * allowed.mean,
                p99: Errors::LIMITS.p99 + TWIN_MARGIN.p99 * allowed.p99,
                max: Errors::LIMITS.max + TWIN_MARGIN.max * allowed.max,
            };
            levels.push(LevelVerdict {
                name: name_of(mip),
                size: cube.size(),
                roughness,
                errors: expected.errors(cube),
                limits: limits.scaled(self.scale),
                strays: twin.map_or(0, |twin| strays(cube, twin)),
            });
        }

        let light_of = |cubes: &Cubes<'_>| {
            cubes.chain.first().map(|&cube| judge.light_error(cube, mip0_clamp))
        };
        let light_limit =
            ENERGY_LIMIT + TWIN_MARGIN.mean * allowing.and_then(light_of).unwrap_or(0.0);
        let directions = (self.texels * DIRECTIONS_PER_FIVE).div_ceil(5);
        let screen = (cubes.chain.len() > 1)
            .then(|| Screen::new(&measure, source, self.convention, directions, &second_half))
            .transpose()?;
        let shown_of = |cubes: &Cubes<'_>| {
            screen.as_ref().map(|screen| screen.errors_of(&cubes.chain, self.ladder))
        };
        let limit_by =
            |twin: Shown| (Errors::LIMITS.mean + TWIN_MARGIN.mean * twin.overall.mean) * self.scale;
        Ok(Verdict {
            levels,
            light: light_of(cubes).map(|error| (error, light_limit * self.scale)),
            spread_texels: 0,
            shown: shown_of(cubes),
            shown_limit: allowing.and_then(shown_of).map(limit_by),
        })
    }
}

fn strays(cube: CubeView<'_>, twin: CubeView<'_>) -> usize {
    let floor = twin.mean().element_sum() * STRAY_FLOOR;
    let brightness = |texel| Vec4::from(texel).truncate().dot(Vec3::ONE).max(floor);
    let pairs = cube.texels().map(brightness).zip(twin.texels().map(brightness));
    pairs.filter(|&(own, twins)| own.max(twins) > STRAY_RATIO * own.min(twins)).count()
}
