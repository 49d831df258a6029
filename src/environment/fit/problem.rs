//! The sum of squares that a fit makes least: what the sampler reads, less the integral, over the integral.

use std::ops::Range;

use glam::{DVec4, Vec4};

use super::faces::{Border, Taps};
use super::samples::{Truth, is_fitted};
use crate::RunError;
use crate::environment::geometry::faces::{Texel, face_solid_angles, texel_count};
use crate::environment::options::ladder::Rung;
use crate::schedule::Rows;

/// A direction darker than this share of the mean light is weighted as if it were that bright.
const BLACK: f32 = 1e-3;
/// A level that counts for less in a blend is not read.
const LEAST_SHARE: f32 = 1e-3;

/// The unknowns are the texels of the fitted levels, one level after another.
pub(super) struct Problem<'a> {
    levels: Vec<Level>,
    comparisons: Vec<Comparison<'a>>,
    /// Colours are in units of this light, which keeps their squares within the range of floats.
    unit: f32,
}

struct Level {
    /// Where it is among the unknowns.
    texels: Range<usize>,
    border: Border,
    solid_angles: Vec<f32>,
}

/// How one sample reads the chain.
struct Comparison<'a> {
    truth: &'a Truth<'a>,
    /// The fitted levels that it blends, each with its index.
    taps: Vec<(usize, Taps)>,
    /// A level that it blends too, but that stays as it is.
    fixed: Option<(&'a [Vec4], Border, Taps)>,
    solid_angles: Vec<f32>,
}

/// The working memory for one face. Faces are independent until their sums are folded together.
pub(super) struct Face {
    index: usize,
    /// For each level, what is read and what is summed, with their borders.
    padded: Vec<Vec<Vec4>>,
    sums: Vec<Vec<Vec4>>,
    /// For each comparison, the weight of each of its directions.
    weights: Vec<Vec<f32>>,
}

impl<'a> Problem<'a> {
    /// `fixed` is the last level that is not fitted.
    pub fn new(rungs: &[Rung], fixed: &'a [Texel], truths: &'a [Truth<'a>], unit: f32) -> Self {
        let first = rungs.iter().take_while(|&&rung| !is_fitted(rung)).count();
        let mut end = 0;
        let level = |rung: &Rung| {
            let start = end;
            end += texel_count(rung.size);
            Level {
                texels: start..end,
                border: Border::new(rung.size),
                solid_angles: face_solid_angles(rung.size),
            }
        };
        let comparison = |truth: &'a Truth<'a>| {
            let size = truth.cube.size();
            let taps_of = |level: usize, gain: f32| {
                let share = 1.0 - (truth.sample.level - level as f32).abs();
                (share > LEAST_SHARE).then(|| Taps::new(share * gain, rungs[level].size, size))
            };
            let border = || Border::new(rungs[first - 1].size);
            Comparison {
                truth,
                taps: (first..rungs.len())
                    .filter_map(|level| Some((level - first, taps_of(level, 1.0)?)))
                    .collect(),
                fixed: taps_of(first - 1, 1.0 / unit)
                    .map(|taps| (bytemuck::cast_slice(fixed), border(), taps)),
                solid_angles: face_solid_angles(size),
            }
        };
        Self {
            levels: rungs[first..].iter().map(level).collect(),
            comparisons: truths.iter().map(comparison).collect(),
            unit,
        }
    }

    pub fn faces(&self) -> [Face; 6] {
        let blank = || {
            self.levels.iter().map(|level| vec![Vec4::ZERO; level.border.padded_len()]).collect()
        };
        let weights =
            || self.comparisons.iter().map(|each| vec![0.0; each.solid_angles.len()]).collect();
        std::array::from_fn(|index| Face {
            index,
            padded: blank(),
            sums: blank(),
            weights: weights(),
        })
    }

    /// Weighs each direction anew, and returns the way downhill from `texels`. Its fourth lane is the
    /// total weight on each texel.
    ///
    /// A direction whose error is above `outlier`, as a share of its light, counts for that much less.
    /// Its error then counts in proportion, and not by its square.
    pub fn residual(
        &self,
        texels: &[Vec4],
        outlier: f32,
        faces: &mut [Face],
        rows: &Rows<'_>,
    ) -> Result<Vec<Vec4>, RunError> {
        self.sum_faces(texels, faces, rows, |face, scratch| {
            for (index, comparison) in self.comparisons.iter().enumerate() {
                let Comparison { truth, solid_angles, .. } = comparison;
                let size = truth.cube.size() as usize;
                let first = face.index * size * size;
                let fixed = comparison.fixed.as_ref().map(|(cube, border, taps)| {
                    let mut padded = vec![Vec4::ZERO; border.padded_len()];
                    border.pad(cube, face.index, &mut padded);
                    (padded, taps)
                });
                let mut fixed_scratch = Vec::new();
                face.pass(index, comparison, scratch, |y, line, weights| {
                    if let Some((padded, taps)) = &fixed {
                        taps.read(padded, y, line, &mut fixed_scratch);
                    }
                    for (at, (value, weight)) in (y * size..).zip(line.iter_mut().zip(weights)) {
                        let light =
                            Vec4::from(truth.cube.texel(first + at)).with_w(0.0) / self.unit;
                        let error = light - value.with_w(0.0);
                        let brightness = light.element_sum().max(BLACK);
                        let tolerated = brightness.max(error.abs().element_sum() / outlier);
                        *weight = truth.sample.weight * solid_angles[at] / (brightness * tolerated);
                        *value = error.with_w(1.0) * *weight;
                    }
                });
            }
        })
    }

    /// How the residual falls with a step along `direction`.
    pub fn response(
        &self,
        direction: &[Vec4],
        faces: &mut [Face],
        rows: &Rows<'_>,
    ) -> Result<Vec<Vec4>, RunError> {
        self.sum_faces(direction, faces, rows, |face, scratch| {
            for (index, comparison) in self.comparisons.iter().enumerate() {
                face.pass(index, comparison, scratch, |_, line, weights| {
                    line.iter_mut().zip(weights).for_each(|(value, weight)| *value *= *weight);
                });
            }
        })
    }

    /// Makes each level's light `total`, by changing most those texels that have the most `slack`.
    pub fn set_light(&self, texels: &mut [Vec4], slack: &[f32], total: Vec4) {
        for level in &self.levels {
            let texels = &mut texels[level.texels.clone()];
            let factors = level.solid_angles.iter().cycle().zip(&slack[level.texels.clone()]);
            let mut light = DVec4::ZERO;
            let mut reach = 0.0;
            for (texel, (&angle, &slack)) in texels.iter().zip(factors.clone()) {
                light += (texel * angle).as_dvec4();
                reach += f64::from(angle * angle * slack);
            }
            let missing = ((total.as_dvec4() - light) / reach).as_vec4();
            for (texel, (&angle, &slack)) in texels.iter_mut().zip(factors) {
                *texel += missing * (angle * slack);
            }
        }
    }

    /// Gives each face `texels` to read, runs `work` on it, and adds up what the faces summed.
    fn sum_faces(
        &self,
        texels: &[Vec4],
        faces: &mut [Face],
        rows: &Rows<'_>,
        work: impl Fn(&mut Face, &mut Vec<Vec4>) + Sync,
    ) -> Result<Vec<Vec4>, RunError> {
        rows.bake(faces.iter_mut(), |face| {
            for (level, padded) in self.levels.iter().zip(&mut face.padded) {
                level.border.pad(&texels[level.texels.clone()], face.index, padded);
            }
            face.sums.iter_mut().for_each(|sums| sums.fill(Vec4::ZERO));
            work(face, &mut Vec::new());
            0
        })?;
        let mut sums = vec![Vec4::ZERO; texels.len()];
        for face in faces {
            for (level, padded) in self.levels.iter().zip(&face.sums) {
                level.border.fold(padded, face.index, &mut sums[level.texels.clone()]);
            }
        }
        Ok(sums)
    }
}

impl Face {
    /// Reads each line of a comparison, lets `change` turn it into weighted errors, and hands those back
    /// to the texels that were read. `change` gets the line's number, its values and their weights.
    fn pass(
        &mut self,
        index: usize,
        comparison: &Comparison<'_>,
        scratch: &mut Vec<Vec4>,
        mut change: impl FnMut(usize, &mut [Vec4], &mut [f32]),
    ) {
        let size = comparison.truth.cube.size() as usize;
        let mut line = vec![Vec4::ZERO; size];
        for (y, weights) in self.weights[index].chunks_mut(size).enumerate() {
            line.fill(Vec4::ZERO);
            for (level, taps) in &comparison.taps {
                taps.read(&self.padded[*level], y, &mut line, scratch);
            }
            change(y, &mut line, weights);
            for (level, taps) in &comparison.taps {
                taps.scatter(&line, y, &mut self.sums[*level], scratch);
            }
        }
    }
}
