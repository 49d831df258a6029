//! Carries a plan out on the CPU. Stages that make values run up front. Those that fill outputs become
//! independent rows.

use std::borrow::Cow;
use std::collections::BTreeMap;

use glam::Mat3;

use super::values::Values;
use crate::environment::error::EnvError;
use crate::environment::geometry::faces::{Texel, texel_count};
use crate::environment::geometry::shape::Shape;
use crate::environment::kernels::face_row::{FaceRow, band_texels};
use crate::environment::kernels::resample::cpu::Resampler;
use crate::environment::kernels::resample::highlights::Highlights;
use crate::environment::kernels::sampled::cpu::Lookup;
use crate::environment::kernels::shrink::shrunk;
use crate::environment::kernels::tree::cpu::Tree;
use crate::environment::kernels::tree::lobe::Lobe;
use crate::environment::kernels::tree::patches::trunk_band;
use crate::environment::options::settings::Settings;
use crate::environment::output::cube::Cube;
use crate::environment::plan::samples::{Sample, samples};
use crate::environment::plan::{Output, Plan, Resample, Stage, StageId, Target, cost};
use crate::environment::source::image::HdrImage;
use crate::schedule::Rows;
use crate::schedule::pages::Pages;
use crate::{Cost, RowScheduler, RunError, Unwatched};

/// What the rows of one bake share, for a caller who drives them on threads of their own. The
/// result has the same bytes as [`bake_payload`](crate::environment::bake_payload) on any CPU scheduler.
///
/// ```
/// use ovenbird::environment::*;
///
/// let source = sky(128)?;
/// let settings = Settings { size: 32, ..Settings::default() };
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
    /// Each output and its edge, in the payload's order.
    outputs: Vec<(Output, u32)>,
    fillers: BTreeMap<Output, Filler>,
    images: Values<Cow<'a, HdrImage>>,
    highlights: Values<Highlights>,
    trees: Values<Tree>,
    lookups: Values<Lookup>,
}

/// How the rows of one output are filled.
enum Filler {
    Resample(Resample),
    Gather { tree: StageId, faces: [Mat3; 6], span: u32, lobe: Lobe },
    Sample { lookup: StageId, span: u32, samples: Vec<Sample> },
}

impl<'a> CubeBake<'a> {
    /// Prepares the source, on the threads of `scheduler`.
    pub fn new(
        source: &'a HdrImage,
        settings: &Settings,
        scheduler: &dyn RowScheduler,
    ) -> Result<Self, EnvError> {
        let plan = Plan::for_image(source, settings, |_| true)?;
        Ok(Self::prepare(source, plan, &Rows::new(scheduler, &Unwatched, 0))?)
    }

    /// The cubes to fill: the irradiance, then the mips.
    pub fn blank_cubes(&self) -> Vec<Cube> {
        self.outputs.iter().map(|&(_, size)| Cube::new(size)).collect()
    }

    /// Fills one row.
    ///
    /// # Panics
    /// If the row came from a bake with other settings.
    pub fn compute_row(&self, row: &mut FaceRow<'_>) {
        let (output, size) = self.outputs[row.cube];
        assert_eq!(row.size, size, "the row belongs to another bake");
        match &self.fillers[&output] {
            Filler::Resample(stage) => self.resampler(stage).fill(row),
            Filler::Gather { tree, faces, span, lobe } => {
                self.trees[*tree].fill(lobe, faces[row.face()], *span, row)
            }
            Filler::Sample { lookup, span, samples } => {
                self.lookups[*lookup].fill(samples, *span, row)
            }
        }
    }

    pub(super) fn prepare(
        source: &'a HdrImage,
        plan: Plan,
        rows: &Rows<'_>,
    ) -> Result<Self, RunError> {
        let mut bake = Self {
            outputs: plan.outputs.clone(),
            fillers: BTreeMap::new(),
            images: Values::default(),
            highlights: Values::default(),
            trees: Values::default(),
            lookups: Values::default(),
        };
        for (id, stage) in plan.stages() {
            match *stage {
                Stage::Source { shape, clamp } => {
                    bake.images.insert(id, shrunk(source, shape, clamp, rows)?)
                }
                Stage::Highlights { image, clamp, faces, span } => {
                    let highlights =
                        Highlights::find(&bake.images[image], clamp, &faces, span, rows)?;
                    bake.highlights.insert(id, highlights);
                }
                Stage::Resample(resample) => bake.add_resample(id, resample, rows)?,
                Stage::Tree { image, clamp, sharpest, .. } => {
                    bake.trees.insert(id, Tree::new(&bake.images[image], sharpest, clamp, rows)?);
                }
                Stage::Gather { tree, faces, ref levels } => {
                    for level in levels {
                        bake.fillers.insert(
                            level.output,
                            Filler::Gather {
                                tree,
                                faces,
                                span: level.span,
                                lobe: Lobe::new(level.filter),
                            },
                        );
                    }
                }
                Stage::Sample { lookup, level, samples: count } => {
                    bake.fillers.insert(
                        level.output,
                        Filler::Sample {
                            lookup,
                            span: level.span,
                            samples: samples(level.filter, count),
                        },
                    );
                }
            }
        }
        Ok(bake)
    }

    pub(super) fn compute_all(
        &self,
        outputs: Vec<&mut [Texel]>,
        rows: &Rows<'_>,
    ) -> Result<(), RunError> {
        rows.bake(self.rows(outputs), |mut row| {
            self.compute_row(&mut row);
            row.texels.len() as Cost * self.fillers[&self.outputs[row.cube].0].texel_cost()
        })
    }

    fn add_resample(
        &mut self,
        id: StageId,
        stage: Resample,
        rows: &Rows<'_>,
    ) -> Result<(), RunError> {
        if let Target::Output(output) = stage.target {
            self.fillers.insert(output, Filler::Resample(stage));
            return Ok(());
        }
        let size = stage.size;
        let texel_cost = cost::of_resampled_texel(&stage);
        let band = band_texels(size, texel_cost, cost::ROW_BUDGET);
        let mut texels = Pages::zeroed(texel_count(size))?;
        rows.bake(FaceRow::split(0, size, band, &mut texels), |mut row| {
            self.resampler(&stage).fill(&mut row);
            band as Cost * texel_cost
        })?;
        if stage.target == Target::Lookup {
            self.lookups.insert(id, Lookup { size, texels });
        } else {
            let pixels: Vec<_> = texels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
            self.images.insert(id, Cow::Owned(HdrImage::new(Shape::cube(size), pixels)));
        }
        Ok(())
    }

    fn resampler<'s>(&'s self, stage: &'s Resample) -> Resampler<'s> {
        Resampler {
            stage,
            image: &self.images[stage.image],
            ceiling: stage.ceiling.map_or(f32::MAX, |id| self.highlights[id].ceiling),
            splats: stage.splats.map(|id| &self.highlights[id]),
        }
    }

    fn rows<'t>(&self, cubes: Vec<&'t mut [Texel]>) -> Vec<FaceRow<'t>> {
        let cubes = self.outputs.iter().zip(cubes).enumerate();
        let rows = cubes.flat_map(|(cube, (&(output, size), texels))| {
            assert_eq!(texels.len(), texel_count(size), "cube {cube} belongs to another bake");
            let band = match &self.fillers[&output] {
                Filler::Gather { .. } => trunk_band(size),
                other => band_texels(size, other.texel_cost(), cost::ROW_BUDGET),
            };
            FaceRow::split(cube, size, band, texels)
        });
        rows.collect()
    }
}

impl Filler {
    fn texel_cost(&self) -> Cost {
        match self {
            Self::Resample(stage) => cost::of_resampled_texel(stage),
            Self::Gather { .. } => cost::GATHERED_TEXEL,
            Self::Sample { samples, .. } => cost::of_sampled_texel(samples.len()),
        }
    }
}

/// Cuts the [`blank_cubes`](CubeBake::blank_cubes) of a bake into its independent rows.
///
/// # Panics
/// If a cube has another size than the bake gave it.
pub fn face_rows<'a>(bake: &CubeBake<'_>, cubes: &'a mut [Cube]) -> Vec<FaceRow<'a>> {
    bake.rows(cubes.iter_mut().map(Cube::texels_mut).collect())
}
