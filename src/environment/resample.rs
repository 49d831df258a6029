//! Mip 0: the twin of `resample.wgsl`, and the plan that both follow.
//!
//! A texel is the solid-angle-weighted mean of a grid of bilinear taps at most a pixel apart. The taps
//! read the source up to a ceiling, and [`Highlights`] adds the light above it.

use std::borrow::Cow;
use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec3A, Vec4};

use super::cube::{FACES, Footprint, face_directions, locate_on_cube, texel_corners, texel_count};
use super::face_row::band_texels;
use super::highlights::Highlights;
use super::image::{Shape, clamp_scale};
use super::recipe::Recipe;
use super::{FaceRow, HdrImage, Projection, Texel, cost};
use crate::schedule::Rows;
use crate::schedule::lanes::*;
use crate::schedule::pages::Pages;
use crate::{Cost, RunError};

/// More taps across a texel than this would make one shader invocation too long.
const MOST_TAPS: u32 = 16;
/// Taps across a pixel where the highlights cannot be found beforehand. So many integrate its bilinear
/// tent within 0.3%.
const DENSE_TAPS: f32 = 10.0;

/// Added to the square of the distance from a pole, in rows, this gives each row's tent that row's solid
/// angle. Without it a pole gains 8%.
pub(super) const POLE_WARP: f32 = 1.0 / 12.0;

/// One pass from an image to a cube.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub source: Shape,
    pub size: u32,
    /// Across a texel, and down it.
    pub taps: u32,
}

impl Step {
    /// One step, or two by way of a larger cube where a texel covers very many pixels.
    pub fn plan(source: Shape, size: u32) -> Vec<Self> {
        let step = |source, size| Self {
            source,
            size,
            taps: pixels_per_texel(source, size).ceil() as u32,
        };
        match step(source, size).taps.div_ceil(MOST_TAPS).next_power_of_two() {
            1 => vec![step(source, size)],
            factor => vec![step(source, size * factor), step(Shape::cube(size * factor), size)],
        }
    }
}

fn pixels_per_texel(source: Shape, size: u32) -> f32 {
    let [across, down] = source.pixel_angles();
    // Rounding must not add a tap to a cube that divides exactly.
    2.0 / size as f32 / across.min(down) * (1.0 - 1e-6)
}

/// A step with all that it needs but the pixels.
pub(super) struct Pass {
    pub step: Step,
    pub faces: [Mat3; 6],
    pub clamp: f32,
    /// See [`Highlights::ceiling`].
    pub ceiling: f32,
    /// What is added to the result. Only the last pass has any.
    pub highlights: Highlights,
}

/// The pass that reads the image, and the one that shrinks its result if there is one.
pub(super) type Passes = (Pass, Option<Pass>);

impl Pass {
    pub fn texel_cost(&self) -> Cost {
        cost::of_resampled_texel(&self.step)
    }

    pub fn plan(
        image: &HdrImage,
        recipe: &Recipe,
        clamp: f32,
        rows: &Rows<'_>,
    ) -> Result<Passes, RunError> {
        let (mut first, mut second) = Self::plain(image.shape, recipe, clamp);
        if !first.taps_hit_pixels() {
            let highlights =
                Highlights::find(image, clamp, &recipe.faces, recipe.mirror_size, rows)?;
            first.ceiling = highlights.ceiling;
            second.as_mut().unwrap_or(&mut first).highlights = highlights;
        }
        Ok((first, second))
    }

    /// For pixels that are not known yet, any of which may be a highlight.
    pub fn for_shape(shape: Shape, recipe: &Recipe, clamp: f32) -> Passes {
        let (mut first, second) = Self::plain(shape, recipe, clamp);
        if !first.taps_hit_pixels() {
            first.step.taps = (DENSE_TAPS * pixels_per_texel(shape, first.step.size)).ceil() as u32;
        }
        (first, second)
    }

    fn plain(shape: Shape, recipe: &Recipe, clamp: f32) -> Passes {
        let steps = Step::plan(shape, recipe.mirror_size);
        let pass = |step| Self {
            step,
            faces: FACES,
            clamp: 0.0,
            ceiling: f32::MAX,
            highlights: Highlights::none(),
        };
        (Self { faces: recipe.faces, clamp, ..pass(steps[0]) }, steps.get(1).copied().map(pass))
    }

    /// Whether each tap falls on the centre of one pixel, so that every pixel counts exactly once.
    fn taps_hit_pixels(&self) -> bool {
        self.step.source == Shape::cube(self.step.size * self.step.taps)
            && self.faces[0].to_cols_array().iter().all(|entry| entry.fract() == 0.0)
    }
}

/// Fills rows of mip 0.
pub(super) struct Resampler<'a> {
    pass: Pass,
    image: Cow<'a, HdrImage>,
}

impl<'a> Resampler<'a> {
    pub fn new(
        image: Cow<'a, HdrImage>,
        recipe: &Recipe,
        clamp: f32,
        rows: &Rows<'_>,
    ) -> Result<Self, RunError> {
        let (pass, shrink) = Pass::plan(&image, recipe, clamp, rows)?;
        let first = Self { pass, image };
        let Some(pass) = shrink else { return Ok(first) };
        let larger: Vec<_> =
            first.whole_cube(rows)?.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        Ok(Self { image: Cow::Owned(HdrImage::new(pass.step.source, larger)), pass })
    }

    pub fn size(&self) -> u32 {
        self.pass.step.size
    }

    pub fn texel_cost(&self) -> Cost {
        self.pass.texel_cost()
    }

    pub fn whole_cube(&self, rows: &Rows<'_>) -> Result<Pages<Texel>, RunError> {
        let mut texels = Pages::zeroed(texel_count(self.size()))?;
        let band = band_texels(self.size(), self.texel_cost(), cost::ROW_BUDGET);
        rows.bake(FaceRow::split(0, self.size(), band, &mut texels), |mut row| {
            self.fill(&mut row);
            band as Cost * self.texel_cost()
        })?;
        Ok(texels)
    }

    pub fn fill(&self, row: &mut FaceRow<'_>) {
        vectorised!(simd => self.resample(simd, row));
        for splat in self.pass.highlights.within(row.first, row.texels.len()) {
            let texel = &mut row.texels[splat.texel as usize - row.first];
            *texel = (Vec4::from(*texel) + splat.color.extend(0.0)).to_array();
        }
    }

    #[inline(always)]
    fn resample<S: Simd>(&self, simd: S, row: &mut FaceRow<'_>) {
        let Step { size, taps, .. } = self.pass.step;
        let face = self.pass.faces[row.face()];
        let tap_edge = 2.0 / (size * taps) as f32;
        let pixels = self.image.pixels();
        let clamp = self.pass.clamp;
        let ceiling = Vec4::splat(self.pass.ceiling);
        for (block, texels) in row.texels.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let (x, y) = texel_corners(simd, size, row.first + block * LANES);
            let mut sums = [Vec4::ZERO; LANES];
            let mut weights = Floats::splat(simd, 0.0);
            for tap in 0..taps * taps {
                let u = x.mul_add(taps as f32, (tap % taps) as f32 + 0.5).mul_add(tap_edge, -1.0);
                let v = y.mul_add(taps as f32, (tap / taps) as f32 + 0.5).mul_add(tap_edge, -1.0);
                let squared = u.mul_add(u, v.mul_add(v, 1.0));
                // A lone tap needs no weight, and without one a cube of the same size is copied exactly.
                let solid_angle = if taps == 1 {
                    Floats::splat(simd, 1.0)
                } else {
                    1.0 / (squared * squared.sqrt())
                };
                let footprint = self.locate(face_directions(face, u, v));
                weights += solid_angle;
                // Two loops, so that the usual one has no branch.
                if clamp == 0.0 {
                    for (lane, sum) in sums.iter_mut().enumerate() {
                        *sum += footprint
                            .blend(lane, |index| pixel(pixels, index, 0.0).min(ceiling))
                            * solid_angle[lane];
                    }
                } else {
                    for (lane, sum) in sums.iter_mut().enumerate() {
                        *sum += footprint
                            .blend(lane, |index| pixel(pixels, index, clamp).min(ceiling))
                            * solid_angle[lane];
                    }
                }
            }
            for (lane, (texel, sum)) in texels.iter_mut().zip(sums).enumerate() {
                *texel = (sum / weights[lane]).with_w(1.0).to_array();
            }
        }
    }

    #[inline(always)]
    fn locate<S: Simd>(&self, direction: Vectors<S>) -> Footprint<S> {
        let source = self.pass.step.source;
        match source.projection {
            Projection::Panorama => locate_on_panorama(direction, source),
            Projection::Cube => locate_on_cube(direction, source.width),
        }
    }
}

/// A source pixel after the clamp. Its fourth component means nothing: one wide load is the quickest.
#[inline(always)]
fn pixel(pixels: &[[f32; 3]], index: usize, clamp: f32) -> Vec4 {
    let colour = match pixels.as_flattened().get(3 * index..3 * index + 4) {
        Some(wide) => Vec4::from_slice(wide),
        None => last_pixel(pixels),
    };
    if clamp > 0.0 { colour * clamp_scale(Vec3A::from_vec4(colour), clamp) } else { colour }
}

#[cold]
fn last_pixel(pixels: &[[f32; 3]]) -> Vec4 {
    Vec3A::from(pixels[pixels.len() - 1]).extend(0.0)
}

/// The column and the row of some directions, from the centre of the first pixel.
#[inline(always)]
pub(super) fn panorama_position<S: Simd>(direction: Vectors<S>, source: Shape) -> [Floats<S>; 2] {
    let Vectors { x, y, z } = direction;
    let width = source.width as f32;
    let height = source.height as f32;
    let column = angle_of(z, x).mul_add(width / TAU, width / 2.0 - 0.5);
    let from_pole = angle_of(x.mul_add(x, z * z).sqrt(), y.abs()) * (height / PI);
    let from_pole = from_pole.mul_add(from_pole, POLE_WARP).sqrt();
    let row = y.simd_gt(0.0).select(from_pole, height - from_pole) - 0.5;
    [column, row.max(0.0).min(height - 1.0)]
}

#[inline(always)]
fn locate_on_panorama<S: Simd>(direction: Vectors<S>, source: Shape) -> Footprint<S> {
    let [column, row] = panorama_position(direction, source);
    let (width, last_row) = (source.width as i32, source.height as i32 - 1);
    let (left, top): (Ints<S>, Ints<S>) = (column.floor().to_int(), row.to_int());
    let right = (left + 1).simd_ge(width).select(Ints::splat(column.simd, 0), left + 1);
    let left = left.simd_lt(0).select(left + width, left);
    let (upper, lower) = (top * width, (top + 1).min(last_row) * width);
    Footprint {
        pixels: [upper + left, upper + right, lower + left, lower + right],
        across: column - column.floor(),
        down: row - row.floor(),
    }
}
