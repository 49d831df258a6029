//! The Rust form of a bake, row by row.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::cube::texel_count;
use super::face_row::band_texels;
use super::recipe::{Level, Recipe};
use super::resample::Resampler;
use super::sampled::{Lookup, Sample, samples};
use super::shrink::fitted;
use super::tree::{Lobe, Tree, trunk_band};
use super::{Cube, EnvError, FaceRow, HdrImage, Method, Settings, Texel, cost};
use crate::schedule::Rows;
use crate::{Cost, RowScheduler, RunError, Unwatched};

/// What the rows of one bake share, for a caller who drives them on threads of their own. The
/// result has the same bytes as [`bake_payload`](super::bake_payload) on any CPU scheduler.
///
/// ```
/// use ovenbird::environment::*;
///
/// let (source, settings) = (sky(128)?, Settings { size: 32, ..Settings::default() });
/// let bake = CubeBake::new(&source, &settings, &ovenbird::Serial)?;
/// let mut cubes = bake.blank_cubes();
/// for mut row in face_rows(&bake, &mut cubes) {
///     bake.compute_row(&mut row); // on any thread, in any order
/// }
/// let payload = serialise_payload(&cubes[0], &cubes[1..])?;
/// # assert_eq!(payload, bake_payload(&source, &settings, &ovenbird::Threads)?);
/// # Ok::<(), EnvError>(())
/// ```
pub struct CubeBake<'a> {
    recipe: Recipe,
    /// One for each level.
    fillers: Vec<Filler<'a>>,
}

enum Filler<'a> {
    Resample(Box<Resampler<'a>>),
    Sampled(Arc<Lookup>, Vec<Sample>),
    Tree(Arc<Tree>, Lobe),
}

impl<'a> CubeBake<'a> {
    /// Prepares the source, on the threads of `scheduler`.
    pub fn new(
        source: &'a HdrImage,
        settings: &Settings,
        scheduler: &dyn RowScheduler,
    ) -> Result<Self, EnvError> {
        let recipe = Recipe::new(settings)?.tilted(source.tilt());
        Ok(Self::prepare(source, recipe, &Rows::new(scheduler, &Unwatched, 0))?)
    }

    /// The cubes to fill: the irradiance, then the mips.
    pub fn blank_cubes(&self) -> Vec<Cube> {
        self.recipe.levels.iter().map(|level| Cube::new(level.size)).collect()
    }

    /// Fills one row.
    ///
    /// # Panics
    /// If the row came from a bake with other settings.
    pub fn compute_row(&self, row: &mut FaceRow<'_>) {
        assert_eq!(row.size, self.recipe.levels[row.cube].size, "the row belongs to another bake");
        match &self.fillers[row.cube] {
            Filler::Resample(resampler) => resampler.fill(row),
            Filler::Sampled(lookup, samples) => lookup.fill(samples, row),
            Filler::Tree(tree, lobe) => tree.fill(lobe, self.recipe.faces[row.face()], row),
        }
    }

    pub(super) fn prepare(
        source: &'a HdrImage,
        recipe: Recipe,
        rows: &Rows<'_>,
    ) -> Result<Self, RunError> {
        let mut fillers = BTreeMap::new();
        for clamp in recipe.clamps() {
            let image = fitted(source, &recipe, clamp, rows)?;
            let (mirror, convolved) = recipe.with_clamp(clamp);
            match recipe.method {
                _ if convolved.is_empty() => {}
                Method::Tree => {
                    let tree = Arc::new(Tree::new(&image, recipe.sharpest, clamp, rows)?);
                    fillers.extend(convolved.into_iter().map(|(cube, level)| {
                        (cube, Filler::Tree(tree.clone(), Lobe::new(level.filter)))
                    }));
                }
                Method::Sampled => {
                    let resampler = Resampler::new(Cow::Borrowed(&image), &recipe, clamp, rows)?;
                    let lookup = Arc::new(Lookup::new(&resampler, rows)?);
                    fillers.extend(convolved.into_iter().map(|(cube, level)| {
                        (
                            cube,
                            Filler::Sampled(lookup.clone(), samples(level.filter, recipe.samples)),
                        )
                    }));
                }
            }
            if let Some(cube) = mirror {
                let resampler = Resampler::new(image, &recipe, clamp, rows)?;
                fillers.insert(cube, Filler::Resample(resampler.into()));
            }
        }
        Ok(Self { recipe, fillers: fillers.into_values().collect() })
    }

    pub(super) fn compute_all(
        &self,
        outputs: Vec<&mut [Texel]>,
        rows: &Rows<'_>,
    ) -> Result<(), RunError> {
        rows.bake(self.rows(outputs), |mut row| {
            self.compute_row(&mut row);
            row.texels.len() as Cost * self.texel_cost(row.cube)
        })
    }

    fn texel_cost(&self, cube: usize) -> Cost {
        match &self.fillers[cube] {
            Filler::Resample(resampler) => resampler.texel_cost(),
            Filler::Sampled(_, samples) => cost::of_sampled_texel(samples.len()),
            Filler::Tree(..) => cost::TREE_TEXEL,
        }
    }

    fn rows<'t>(&self, outputs: Vec<&'t mut [Texel]>) -> Vec<FaceRow<'t>> {
        let levels = self.recipe.levels.iter().zip(outputs).enumerate();
        let rows = levels.flat_map(|(cube, (&Level { size, .. }, texels))| {
            assert_eq!(texels.len(), texel_count(size), "cube {cube} belongs to another bake");
            let band = match self.fillers[cube] {
                Filler::Tree(..) => trunk_band(size),
                _ => band_texels(size, self.texel_cost(cube), cost::ROW_BUDGET),
            };
            FaceRow::split(cube, size, band, texels)
        });
        rows.collect()
    }
}

/// Cuts the [`blank_cubes`](CubeBake::blank_cubes) of a bake into its independent rows.
///
/// # Panics
/// If a cube has another size than the bake gave it.
pub fn face_rows<'a>(bake: &CubeBake<'_>, cubes: &'a mut [Cube]) -> Vec<FaceRow<'a>> {
    bake.rows(cubes.iter_mut().map(Cube::texels_mut).collect())
}
