//! Measures any file that a bake writes against a float64 sum over its source.
//!
//! A lossy format and a fit both move texels off the integral, by amounts that depend on the sky. So the
//! source is baked again as the file says, and that twin's errors are added to the limits.

use std::fs;
use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};

use super::error::naming;
use super::export::{Baked, Content, Export, Recipe, Target};
use super::{Cause, Container, CubeFile, FileError, TexelFormat, read_payload};
use crate::environment::reference::{
    ENERGY_LIMIT, Errors, Judge, LEVEL_COST, Measure, Screen, Shown,
};
use crate::environment::{
    Convention, Cube, CubeView, HdrImage, Ladder, Payload, Sampler, Settings,
};
use crate::schedule::Rows;
use crate::{Threads, Unwatched, Watcher};

/// A file may be off by this many times as much as its twin. One texel's error varies more.
const TWIN_MARGIN: Errors = Errors { mean: 1.5, p99: 1.5, max: 3.0 };
/// A texel is a stray if it or its twin is this many times the other.
const STRAY_RATIO: f32 = 4.0;
/// No texel is a stray for less than this share of its level's mean.
const STRAY_FLOOR: f32 = 0.01;
/// Two back ends can round one block differently.
const MOST_STRAYS: usize = 16;
/// The directions judged on screen, for each five texels judged in a level.
const DIRECTIONS_PER_FIVE: usize = 3;

/// A file of a bake, read back to be verified.
#[derive(Debug)]
pub struct BakedFile {
    /// How it was baked. ENVM does not record its source's settings, so set them here.
    pub recipe: Recipe,
    path: PathBuf,
    contents: Contents,
}

#[derive(Debug)]
enum Contents {
    Payload(Payload),
    Cubes(CubeFile),
}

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

/// The cubes of a file, by what they hold.
struct Cubes<'a> {
    diffuse: Option<CubeView<'a>>,
    /// From mip 0 on, without any padding.
    chain: Vec<CubeView<'a>>,
}

impl BakedFile {
    /// Reads a file. One that records no recipe is taken as an exact bake for `target`, or else as the
    /// plain container that it is.
    pub fn read(path: impl AsRef<Path>, target: Option<Target>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let start = super::write::mark::start_of(path);
        let is_texture = Container::of_start(&start).is_some()
            || start.starts_with(&exr::meta::magic_number::BYTES)
            || start.starts_with(&super::write::mark::BABYLON_MAGIC);
        if !is_texture {
            let contents = Contents::Payload(read_payload(path)?);
            return Ok(Self { recipe: Recipe::default(), path: path.to_owned(), contents });
        }
        naming(path, |path| {
            let file = CubeFile::from_bytes(&fs::read(path)?)?;
            let recorded = Recipe::in_notes(&file.notes)
                .filter(|recipe| target.is_none_or(|target| target == recipe.target));
            let recipe = recorded.map_or_else(|| assumed_recipe(path, &file, target), Ok)?;
            Ok(Self { recipe, path: path.to_owned(), contents: Contents::Cubes(file) })
        })
    }

    /// Measures the file against `source`, which has been read as the recipe says. `texels` are judged
    /// in each level. Each limit is `scale` times its default.
    pub fn verify(
        &self,
        source: &HdrImage,
        texels: usize,
        scale: f64,
        watcher: &dyn Watcher,
    ) -> Result<Verdict, FileError> {
        naming(&self.path, |_| {
            let file = match &self.contents {
                Contents::Cubes(file) => file,
                Contents::Payload(payload) => {
                    let view = payload.view();
                    let cubes =
                        Cubes { diffuse: Some(view.irradiance()), chain: view.mips().to_vec() };
                    let trial = Trial {
                        recipe: &self.recipe,
                        convention: view.convention(),
                        ladder: view.ladder,
                        texels,
                        scale,
                        is_exact: true,
                    };
                    return trial.run(source, &cubes, None, watcher);
                }
            };
            let cubes = Cubes::of(file, &self.recipe);
            cubes.check_values()?;
            let export = export_of(&self.recipe, file.format, &cubes)?;
            let twin = Baked::new(&export, source, self.recipe.reading, &Threads, &Unwatched)?;
            let twin = CubeFile::from_bytes(&twin.encode_file(self.recipe.file)?.to_bytes()?)?;
            let twins = Cubes::of(&twin, &self.recipe);
            if !cubes
                .named()
                .map(|(_, cube)| cube.size())
                .eq(twins.named().map(|(_, cube)| cube.size()))
            {
                return Err(Cause::NotOfTarget(self.recipe.target));
            }
            let ladder = export.ladder();
            let is_exact = file.format == TexelFormat::Rgba32f
                && !self.recipe.is_fitted
                && ladder.sampler != Sampler::CubeUv;
            let trial = Trial {
                recipe: &self.recipe,
                convention: self.recipe.target.convention(),
                ladder,
                texels,
                scale,
                is_exact,
            };
            trial.run(source, &cubes, Some(&twins), watcher)
        })
    }
}

/// For a file from before there were recipes. Its name says which of the target's files it is.
fn assumed_recipe(path: &Path, file: &CubeFile, target: Option<Target>) -> Result<Recipe, Cause> {
    let target = target.unwrap_or(match file.container {
        Container::Ktx1 => Target::Filament,
        Container::Ktx2 => Target::Ktx2,
        Container::Dds => Target::Dds,
        Container::Exr => Target::Exr,
        Container::Babylon => Target::Babylon,
    });
    let name = path.to_string_lossy();
    let index =
        target.preset().files.iter().rposition(|(ending, _)| name.ends_with(ending)).unwrap_or(0);
    // Padding is smaller than any mip that is baked.
    let mips = file.levels.iter().filter(|cube| cube.size() >= 4).count() as u32;
    let recipe = Recipe { target, file: index, mips, ..Recipe::default() };
    if recipe.content() == Content::Payload { Err(Cause::NotOfTarget(target)) } else { Ok(recipe) }
}

/// The export that makes a file like this one, and as little else as it can.
fn export_of(recipe: &Recipe, format: TexelFormat, cubes: &Cubes<'_>) -> Result<Export, Cause> {
    let Recipe { target, rotation_degrees, clamp, clamp_mip0, .. } = *recipe;
    let is_chain = matches!(recipe.content(), Content::Chain(_));
    let has_own_mips = is_chain && target != Target::ThreeCubeUv;
    let settings = Settings {
        size: cubes.chain.first().map_or(16, |cube| cube.size().next_power_of_two()),
        irradiance_size: cubes.diffuse.map_or(8, |cube| cube.size()),
        mips: has_own_mips.then_some(cubes.chain.len() as u32),
        rotation_degrees,
        clamp,
        clamp_mip0,
        ..Settings::default()
    };
    let export = Export {
        target,
        settings,
        format: Some(format),
        exact: !recipe.is_fitted,
        ..Export::default()
    };
    export.check()?;
    Ok(export)
}

impl<'a> Cubes<'a> {
    fn of(file: &'a CubeFile, recipe: &Recipe) -> Self {
        let mut levels = file.levels.iter().map(Cube::view);
        match recipe.content() {
            Content::Diffuse(_) => Self { diffuse: levels.next(), chain: Vec::new() },
            _ => Self {
                diffuse: file.diffuse.as_ref().map(Cube::view),
                chain: levels.take(recipe.mips as usize).collect(),
            },
        }
    }

    /// Each cube with its mip, or with `None` for the diffuse one. Mip 0 comes last.
    fn named(&self) -> impl Iterator<Item = (Option<usize>, CubeView<'a>)> {
        let mips = (1..self.chain.len()).chain(self.chain.first().map(|_| 0));
        self.diffuse
            .map(|cube| (None, cube))
            .into_iter()
            .chain(mips.map(|mip| (Some(mip), self.chain[mip])))
    }

    fn check_values(&self) -> Result<(), Cause> {
        for (mip, cube) in self.named() {
            if let Some(value) =
                cube.texels().flatten().find(|value| !(0.0..=f32::MAX).contains(value))
            {
                return Err(Cause::Damaged { level: name_of(mip), value });
            }
        }
        Ok(())
    }
}

fn name_of(mip: Option<usize>) -> String {
    mip.map_or("irradiance".into(), |mip| format!("mip {mip}"))
}

/// How one file is judged.
struct Trial<'a> {
    recipe: &'a Recipe,
    convention: Convention,
    ladder: Ladder,
    texels: usize,
    scale: f64,
    /// Its texels should be the integrals themselves, so a twin earns it no allowance.
    is_exact: bool,
}

impl Trial<'_> {
    fn run(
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
