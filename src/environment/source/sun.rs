//! Takes a sun out of a source, as a directional light. The sun is the compact light with the most energy.

use std::f32::consts::PI;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::image::{HdrImage, LUMINANCE};
use crate::environment::geometry::faces::{texel_count, texel_towards};
use crate::environment::geometry::pixel_grid::PixelGrid;
use crate::environment::geometry::shape::Projection;

/// A sun and its glare lie within this angle of its centre: 4°.
const REACH: f32 = 0.07;
/// The sky is measured from there out to this many times as far.
const SKY_REACH: f32 = 1.5;
/// Light above this many times that sky's luminance is the sun's.
const ABOVE_SKY: f32 = 2.0;
/// A sun has at least this share of all the light. A setting one has about 2.5%.
const LEAST_SHARE: f32 = 0.01;
/// Its brightest pixel is at least this many times that sky, which a bright cloud's is not.
const LEAST_CONTRAST: f32 = 50.0;
/// The sky around a light is cut into this many rings. A soft box or a strip light runs through all of
/// them, where a neighbouring lamp lies in two at most.
const RINGS: usize = 3;
/// A light is compact if some ring holds less than this share of it. A strip light's hold a sixth.
const LARGEST_SPILL: f64 = 0.1;
/// All other compact lights together have less than this share of a sun's light, so one lamp of
/// several is no sun.
const RIVALS: f64 = 0.8;
/// Bright pixels are first added up in the texels of a cube of this size, each at most 3.6° across.
const SEARCH_SIZE: u32 = 32;
/// [`LEAST_SHARE`] within [`REACH`], which is 0.12% of the sphere, needs pixels this many times the mean.
const BRIGHT: f64 = 8.0;
/// A texel of that cube is looked at if it holds this share of all the light: a tenth of the least sun.
const LEAST_CANDIDATE: f64 = 1e-3;
/// No more are looked at than this, the brightest first. A sky with more has no one light that dominates.
const MOST_CANDIDATES: usize = 64;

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

/// What a compact light adds to the sky around it.
#[derive(Default)]
struct Light {
    /// Radiance times solid angle.
    energy: DVec3,
    /// The sum of its pixels' directions in the world, each weighted by its R + G + B of that.
    moment: DVec3,
    /// The integral of the square of R + G + B, which tells how concentrated it is.
    squares: f64,
    /// Its pixels in order, each as it would be without the light.
    dimmed: Vec<(usize, [f32; 3])>,
}

impl Light {
    fn strength(&self) -> f64 {
        self.energy.element_sum()
    }

    /// Whether it lies straight below `sun` and under the horizon, as its glitter on water does.
    fn mirrors(&self, sun: &Self) -> bool {
        let [own, suns] = [self, sun].map(|light| light.moment.normalize());
        // How far it is from the sun's meridian. The sun's own glitter may be wider than the sun.
        let aside = own.xz().perp_dot(suns.xz().normalize_or_zero()).abs();
        suns.y > 0.0 && own.y < 0.0 && own.xz().dot(suns.xz()) >= -1e-3 && aside < REACH.into()
    }
}

/// A pixel near a light.
struct Nearby {
    index: usize,
    color: Vec3,
    direction: Vec3,
    solid_angle: f32,
    /// From the light's centre, in units of its reach.
    distance: f32,
}

impl HdrImage {
    /// Removes the compact light with the most energy, if it dominates, and returns it. A moon or a lone
    /// lamp counts; an overcast sky, a soft box and a street of like lamps do not.
    pub fn extract_sun(&mut self) -> Option<Sun> {
        let search = Search::new(self);
        let total = search.total_light();
        let mut lights: Vec<_> =
            search.candidates(total).filter_map(|centre| search.compact_light(centre)).collect();
        lights.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
        // A photograph may clip the sun and not its wider reflection.
        let strongest = lights.first()?;
        let mirrored = |light: &Light| {
            strongest.mirrors(light) && light.strength() > LEAST_SHARE as f64 * total
        };
        let sun = lights.remove(lights.iter().position(mirrored).unwrap_or(0));
        let rivals: f64 =
            lights.iter().filter(|light| !light.mirrors(&sun)).map(Light::strength).sum();
        let share = (sun.strength() / total) as f32;
        if share < LEAST_SHARE || rivals > RIVALS * sun.strength() {
            return None;
        }

        self.replace_pixels(&sun.dimmed);
        let solid_angle = (sun.strength().powi(2) / sun.squares) as f32;
        Some(Sun {
            direction: sun.moment.normalize().as_vec3(),
            color: (sun.energy / sun.energy.max_element()).as_vec3(),
            irradiance: (sun.energy.max_element() * sun.moment.length() / sun.strength()) as f32,
            angular_diameter_degrees: 2.0 * (solid_angle / PI).sqrt().to_degrees(),
            share: share.min(1.0),
        })
    }
}

struct Search<'a> {
    image: &'a HdrImage,
    grid: PixelGrid,
    /// [`REACH`], or two pixels if that is more.
    reach: f32,
}

impl<'a> Search<'a> {
    fn new(image: &'a HdrImage) -> Self {
        let [across, down] = image.shape.pixel_angles();
        Self {
            image,
            grid: PixelGrid::unsplit(image.shape),
            reach: REACH.max(2.0 * across.max(down)),
        }
    }

    /// The integral of R + G + B over the sphere.
    fn total_light(&self) -> f64 {
        match self.image.projection() {
            Projection::Panorama => {
                let rows = self.grid.rows.iter().zip(self.image.rows());
                rows.map(|(row, sums)| f64::from(row.area * sums.sum)).sum()
            }
            Projection::Cube => {
                let light = |(index, pixel): (usize, &[f32; 3])| {
                    f64::from(pixel.iter().sum::<f32>() * self.grid.pixel(index).1)
                };
                self.image.pixels().iter().enumerate().map(light).sum()
            }
        }
    }

    /// The centres of the clusters of bright pixels, those with the most light first.
    fn candidates(&self, total: f64) -> impl Iterator<Item = Vec3> {
        let bright = (BRIGHT * total / (4.0 * std::f64::consts::PI)) as f32;
        let width = self.image.width() as usize;
        // Each is a sum of directions times energies, so its length is about its energy.
        let mut cells = vec![DVec3::ZERO; texel_count(SEARCH_SIZE)];
        let rows = self.image.rows().iter().enumerate();
        for (y, _) in rows.filter(|(_, row)| row.brightest.element_sum() > bright) {
            for index in y * width..(y + 1) * width {
                let brightness: f32 = self.image.pixels()[index].iter().sum();
                if brightness > bright {
                    let (direction, solid_angle) = self.grid.pixel(index);
                    cells[texel_towards(direction, SEARCH_SIZE)] +=
                        direction.as_dvec3() * f64::from(brightness * solid_angle);
                }
            }
        }
        cells.retain(|cell| cell.length() > LEAST_CANDIDATE * total);
        cells.sort_by(|a, b| b.length().total_cmp(&a.length()));

        let reach = f64::from(self.reach);
        let is_near = move |cell: &DVec3, centre: DVec3| cell.normalize().distance(centre) < reach;
        let next = move || {
            let seed = cells.first()?.normalize();
            let centre = cells.iter().filter(|cell| is_near(cell, seed)).sum::<DVec3>().normalize();
            cells.retain(|cell| !is_near(cell, seed) && !is_near(cell, centre));
            Some(centre.as_vec3())
        };
        std::iter::from_fn(next).take(MOST_CANDIDATES)
    }

    /// The light at `centre`, if it is small and stands well above the sky around it.
    fn compact_light(&self, centre: Vec3) -> Option<Light> {
        let (core, around): (Vec<_>, Vec<_>) =
            self.nearby(centre).into_iter().partition(|pixel| pixel.distance < 1.0);
        let luminance = |pixel: &Nearby| pixel.color.dot(LUMINANCE);
        // A median, so that a lamp or a branch beside the sun does not count.
        let mut sky: Vec<_> = around.iter().map(luminance).collect();
        sky.sort_by(f32::total_cmp);
        let sky = *sky.get(sky.len() / 2)?;
        if core.iter().map(luminance).fold(0.0, f32::max) < LEAST_CONTRAST * sky {
            return None;
        }
        let ceiling = ABOVE_SKY * sky;
        let is_above = |pixel: &&Nearby| luminance(pixel) > ceiling;
        let kept = |pixel: &Nearby| pixel.color * (ceiling / luminance(pixel));

        let mut light = Light::default();
        for pixel in core.iter().filter(is_above) {
            let taken = (pixel.color - kept(pixel)).as_dvec3();
            let solid_angle = f64::from(pixel.solid_angle);
            light.energy += taken * solid_angle;
            light.moment += (self.image.tilt() * pixel.direction).as_dvec3()
                * taken.element_sum()
                * solid_angle;
            light.squares += taken.element_sum().powi(2) * solid_angle;
            light.dimmed.push((pixel.index, kept(pixel).to_array()));
        }
        let mut spills = [0.0; RINGS];
        for pixel in around.iter().filter(is_above) {
            let ring = ((pixel.distance - 1.0) / (SKY_REACH - 1.0) * RINGS as f32) as usize;
            spills[ring.min(RINGS - 1)] +=
                f64::from((pixel.color - kept(pixel)).element_sum() * pixel.solid_angle);
        }
        spills.iter().any(|&spill| spill < LARGEST_SPILL * light.strength()).then_some(light)
    }

    /// The pixels of a light at `centre` and of the sky around it, in order.
    fn nearby(&self, centre: Vec3) -> Vec<Nearby> {
        let width = self.image.width() as usize;
        let [across, _] = self.image.shape.pixel_angles();
        let farthest = SKY_REACH * self.reach;
        // Most pixels are ruled out a run at a time.
        let run = width.div_ceil(64);
        let rows = (0..self.image.shape.len()).step_by(width);
        let runs = rows.flat_map(|row| {
            (row..row + width).step_by(run).map(move |first| first..(first + run).min(row + width))
        });
        let may_be_near = |run: &std::ops::Range<usize>| {
            self.grid.pixel(run.start).0.distance(centre) < farthest + run.len() as f32 * across
        };
        let nearby = |index: usize| {
            let (direction, solid_angle) = self.grid.pixel(index);
            let distance = direction.distance(centre) / self.reach;
            let color = self.image.pixels()[index].into();
            (distance < SKY_REACH).then_some(Nearby {
                index,
                color,
                direction,
                solid_angle,
                distance,
            })
        };
        runs.filter(may_be_near).flatten().filter_map(nearby).collect()
    }
}
