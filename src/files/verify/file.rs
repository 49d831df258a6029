//! Reads a file of a bake, and makes its twin.

use std::fs;
use std::path::{Path, PathBuf};

use super::cubes::Cubes;
use super::trial::Trial;
use super::verdict::Verdict;
use crate::environment::{HdrImage, Payload, Sampler, Settings};
use crate::files::error::naming;
use crate::files::export::{Baked, Content, Export, Recipe, Target};
use crate::files::write::mark::{BABYLON_MAGIC, start_of};
use crate::files::{Cause, Container, CubeFile, FileError, TexelFormat, read_payload};
use crate::{Threads, Unwatched, Watcher};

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

impl BakedFile {
    /// Reads a file. One that records no recipe is taken as an exact bake for `target`, or else as the
    /// plain container that it is.
    pub fn read(path: impl AsRef<Path>, target: Option<Target>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let start = start_of(path);
        let is_texture = Container::of_start(&start).is_some()
            || start.starts_with(&exr::meta::magic_number::BYTES)
            || start.starts_with(&BABYLON_MAGIC);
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
            let encoded = twin.encode_file(self.recipe.file)?;
            let twin = CubeFile::from_bytes(&encoded.to_bytes()?)?;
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
            Ok(Verdict {
                spread_texels: encoded.dimmed,
                ..trial.run(source, &cubes, Some(&twins), watcher)?
            })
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
