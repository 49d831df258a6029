//! Takes a dominant sun out of a source, as a directional light.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};

use super::HdrImage;
use super::image::LUMINANCE;
use super::tree::pixel_grid::PixelGrid;

/// A sun and its glare lie within this angle of its brightest pixel: 4°.
const REACH: f32 = 0.07;
/// The sky is measured from there out to this many times as far.
const SKY_REACH: f32 = 1.5;
/// Light above this many times that sky's luminance is the sun's.
const ABOVE_SKY: f32 = 2.0;
/// A sun has at least this share of all the light. A setting one has about 2.5%.
const LEAST_SHARE: f32 = 0.01;
/// Its brightest pixel is at least this many times that sky, which a soft box's is not.
const LEAST_CONTRAST: f32 = 50.0;
/// Every pixel beyond its reach is below this share of its brightest.
const RIVAL: f32 = 0.5;

/// A directional light.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sun {
    /// The unit direction towards it.
    pub direction: Vec3,
    /// Linear RGB whose largest channel is 1.
    pub color: Vec3,
    /// `color` times this falls on a surface that faces it.
    pub irradiance: f32,
    /// The diameter of an even disc as concentrated as it is. It is never below a source pixel.
    pub angular_diameter_degrees: f32,
    /// Its share of all the source's light.
    pub share: f32,
}

/// A pixel near the brightest one.
struct Nearby {
    index: usize,
    direction: Vec3,
    solid_angle: f32,
    within_reach: bool,
}

impl HdrImage {
    /// Removes the one small light that dominates the image, if there is one, and returns it. A moon or
    /// a lone lamp counts; an overcast sky, a soft box and a street of like lamps do not.
    pub fn extract_sun(&mut self) -> Option<Sun> {
        let (peak, brightest) = self.brightest_pixel(|_| true)?;
        let (near, around): (Vec<_>, Vec<_>) =
            self.around(peak).into_iter().partition(|pixel| pixel.within_reach);
        let luminance = |pixel: &Nearby| Vec3::from(self.pixels()[pixel.index]).dot(LUMINANCE);
        // A median, so that a lamp or a branch beside the sun does not count.
        let mut sky: Vec<_> = around.iter().map(luminance).collect();
        sky.sort_by(f32::total_cmp);
        let sky = *sky.get(sky.len() / 2)?;
        if Vec3::from(self.pixels()[peak]).dot(LUMINANCE) < LEAST_CONTRAST * sky {
            return None;
        }
        let ceiling = ABOVE_SKY * sky;

        let (mut energy, mut moment, mut squares) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        let mut dimmed = Vec::new();
        for pixel in near.iter().filter(|pixel| luminance(pixel) > ceiling) {
            let colour = Vec3::from(self.pixels()[pixel.index]);
            let kept = colour * (ceiling / luminance(pixel));
            let (taken, solid_angle) = ((colour - kept).as_dvec3(), f64::from(pixel.solid_angle));
            energy += taken * solid_angle;
            moment += pixel.direction.as_dvec3() * taken.element_sum() * solid_angle;
            squares += taken.element_sum().powi(2) * solid_angle;
            dimmed.push((pixel.index, kept.to_array()));
        }

        let share = (energy.element_sum() / self.total_light()) as f32;
        let is_far = |index| near.binary_search_by_key(&index, |pixel| pixel.index).is_err();
        let rival = self.brightest_pixel(is_far).map_or(0.0, |(_, brightness)| brightness);
        if dimmed.is_empty() || share < LEAST_SHARE || rival > RIVAL * brightest {
            return None;
        }
        self.replace_pixels(&dimmed);
        let solid_angle = (energy.element_sum().powi(2) / squares) as f32;
        Some(Sun {
            direction: self.tilt() * moment.normalize().as_vec3(),
            color: (energy / energy.max_element()).as_vec3(),
            irradiance: (energy.max_element() * moment.length() / energy.element_sum()) as f32,
            angular_diameter_degrees: 2.0 * (solid_angle / PI).sqrt().to_degrees(),
            share: share.min(1.0),
        })
    }

    /// The index and the R + G + B of the brightest pixel that `counts` and is not black.
    fn brightest_pixel(&self, counts: impl Fn(usize) -> bool) -> Option<(usize, f32)> {
        let width = self.width() as usize;
        let mut rows: Vec<_> =
            self.rows().iter().map(|row| row.brightest.element_sum()).enumerate().collect();
        rows.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut best = (0, 0.0);
        for (row, bound) in rows {
            if bound <= best.1 {
                break;
            }
            for index in row * width..(row + 1) * width {
                let brightness = self.pixels()[index].iter().sum();
                if brightness > best.1 && counts(index) {
                    best = (index, brightness);
                }
            }
        }
        (best.1 > 0.0).then_some(best)
    }

    /// The pixels of a sun at `peak` and of the sky around it, in order.
    fn around(&self, peak: usize) -> Vec<Nearby> {
        let (grid, width) = (PixelGrid::unsplit(self.shape), self.width() as usize);
        let [across, down] = self.shape.pixel_angles();
        let (centre, reach) = (grid.pixel(peak).0, REACH.max(2.0 * across.max(down)));
        let run = width.div_ceil(64);
        let rows = (0..self.shape.len()).step_by(width);
        let runs = rows.flat_map(|row| {
            (row..row + width).step_by(run).map(move |first| first..(first + run).min(row + width))
        });
        let may_be_near = |run: &std::ops::Range<usize>| {
            grid.pixel(run.start).0.distance(centre) < SKY_REACH * reach + run.len() as f32 * across
        };
        let nearby = |index| {
            let (direction, solid_angle) = grid.pixel(index);
            let distance = direction.distance(centre);
            let pixel = Nearby { index, direction, solid_angle, within_reach: distance < reach };
            (distance < SKY_REACH * reach).then_some(pixel)
        };
        runs.filter(may_be_near).flatten().filter_map(nearby).collect()
    }

    /// The integral of R + G + B over the sphere.
    fn total_light(&self) -> f64 {
        let grid = PixelGrid::unsplit(self.shape);
        match self.projection() {
            super::Projection::Panorama => grid
                .rows
                .iter()
                .zip(self.rows())
                .map(|(row, sums)| f64::from(row.area * sums.sum))
                .sum(),
            super::Projection::Cube => {
                let light = |(index, pixel): (usize, &[f32; 3])| {
                    f64::from(pixel.iter().sum::<f32>() * grid.pixel(index).1)
                };
                self.pixels().iter().enumerate().map(light).sum()
            }
        }
    }
}
