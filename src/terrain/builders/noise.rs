//! Seeded continents and ridges: the twin of `noise.wgsl`, and the tables of both.

use glam::{Vec3, vec3};

use super::kernel::{Ground, Program, Terrain};
use crate::RunError;
use crate::gpu::{Job, Shader, shader, shared_struct};
use crate::noise::{NOISE_GAIN, SCATTER, hash, simplex};
use crate::schedule::lanes::*;
use crate::terrain::TerrainError;
use crate::terrain::error::check_range;

pub(crate) const NOISE: Shader = shader!("terrain/noise", uses ["terrain/chunk", "terrain/surface", "terrain/simplex"], overrides [&[
    ("NOISE_GAIN", NOISE_GAIN as f64),
    ("SCATTER_X", SCATTER[0] as f64),
    ("SCATTER_Y", SCATTER[1] as f64),
    ("SCATTER_Z", SCATTER[2] as f64),
    ("SCATTER_MIX", SCATTER[3] as f64),
]]);

/// An Earth-like planet from simplex noise. Its sea is flat, at height 0, and its peaks reach about 1.
///
/// Heights are the same at every depth. Normals come from the analytic gradient, less the octaves
/// that a texel is too coarse for, so they neither sparkle from orbit nor break up at depth 20.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NoiseProvider {
    /// Picks the planet.
    pub seed: u32,
    /// From 1 to 16; each doubles the detail. The default is 12.
    pub octaves: u32,
    /// From 0.1 to 8: more gives smaller continents. The default is 0.9.
    pub frequency: f32,
    /// From -2 (no sea) to 2 (no land). The default is 0.1.
    pub sea_level: f32,
    /// The height of the ridges, from 0 to 4. The default is 1.
    pub mountains: f32,
}

impl Default for NoiseProvider {
    fn default() -> Self {
        Self { seed: 0, octaves: 12, frequency: 0.9, sea_level: 0.1, mountains: 1.0 }
    }
}

shared_struct! {
    pub(crate) struct Octave {
        shift: Vec3,
        frequency: f32,
        /// Its weights in three fields, which so cost one noise between them.
        continent: f32,
        ridge: f32,
        moisture: f32,
        seed: u32,
    }
}

/// What the colour depends on. A [`Coat`] names one by its number.
#[derive(Clone, Copy)]
enum Field {
    /// Negative under the sea.
    Continent,
    /// With steepness added.
    Height,
    Dryness,
    Cold,
}

shared_struct! {
    /// A colour painted over what is there, as a field goes from `start` to `end`.
    pub(crate) struct Coat {
        color: Vec3,
        field: u32,
        start: f32,
        end: f32,
        /// 1 if the sea covers it.
        land_only: f32,
        padding: u32,
    }
}

shared_struct! {
    pub(crate) struct Shaping {
        sea_level: f32,
        /// How far inland, in the continent field, the shore is rounded and the ridges take to rise.
        shore: f32,
        foothills: f32,
        plateau: f32,
        /// Rounds the crests, so that the gradient is continuous.
        crest: f32,
        /// How much colder a unit of height is than the equator's sea, the poles being 1.
        lapse: f32,
        polar_roughness: f32,
        /// How much a unit of gradient bares rock. It sheds snow half as fast.
        bareness: f32,
        /// Finer octaves bare none: the snow line would magnify their rounding into speckle.
        finest_crag: f32,
    }
}

const fn coat(color: Vec3, field: Field, start: f32, end: f32, land_only: bool) -> Coat {
    Coat { color, field: field as u32, start, end, land_only: land_only as u8 as f32, padding: 0 }
}

const COATS: [Coat; 9] = [
    coat(vec3(0.008, 0.028, 0.11), Field::Continent, -101.0, -100.0, false),
    coat(vec3(0.016, 0.075, 0.2), Field::Continent, -0.45, -0.04, false),
    coat(vec3(0.04, 0.22, 0.3), Field::Continent, -0.07, 0.0, false),
    coat(vec3(0.12, 0.2, 0.05), Field::Continent, -101.0, -100.0, true),
    coat(vec3(0.028, 0.085, 0.028), Field::Dryness, -0.1, -0.55, true),
    coat(vec3(0.45, 0.33, 0.16), Field::Dryness, 0.05, 0.6, true),
    coat(vec3(0.5, 0.44, 0.28), Field::Continent, 0.016, 0.006, true),
    coat(vec3(0.18, 0.15, 0.125), Field::Height, 0.3, 0.55, true),
    coat(vec3(0.85, 0.88, 0.92), Field::Cold, 0.82, 0.98, false),
];

pub(super) struct Recipe {
    shaping: Shaping,
    octaves: Vec<Octave>,
}

impl NoiseProvider {
    /// The height scale of a [`Builder`](super::Builder) made from one.
    pub const HEIGHT_SCALE: f32 = 0.035;

    pub(super) fn check(&self) -> Result<(), TerrainError> {
        check_range("octaves", self.octaves, 1.0, 16.0)?;
        check_range("frequency", self.frequency, 0.1, 8.0)?;
        check_range("sea_level", self.sea_level, -2.0, 2.0)?;
        check_range("mountains", self.mountains, 0.0, 4.0)
    }

    pub(super) fn recipe(&self) -> Recipe {
        let octave = |index: u32| {
            let (seed, level) = (hash(hash(self.seed).wrapping_add(index)), index as i32);
            let from = |first: i32, weight: f32, gain: f32| {
                if level >= first { weight * gain.powi(level - first) } else { 0.0 }
            };
            Octave {
                shift: Vec3::from([0, 8, 16].map(|bits| (seed >> bits & 255) as f32 / 64.0)),
                frequency: self.frequency * 2.03f32.powi(level),
                continent: from(0, 0.8, 0.52),
                ridge: from(3, 0.6 * self.mountains.sqrt(), 0.47),
                moisture: from(1, 0.55, -0.66),
                seed,
            }
        };
        let shaping = Shaping {
            sea_level: self.sea_level,
            shore: 0.05,
            foothills: 0.5,
            plateau: 0.2,
            crest: 0.012,
            lapse: 1.15,
            polar_roughness: 0.1,
            bareness: 0.01,
            finest_crag: 300.0,
        };
        Recipe { shaping, octaves: (0..self.octaves).map(octave).collect() }
    }
}

impl Recipe {
    pub fn program(&self, job: &Job<'_>) -> Result<Program, RunError> {
        let buffers = vec![
            job.gpu().upload("shaping", &[self.shaping]),
            job.gpu().upload("octaves", &self.octaves),
            job.gpu().upload("coats", &COATS),
        ];
        Ok(Program { pipeline: job.gpu().pipeline(&NOISE)?, buffers, textures: Vec::new() })
    }
}

#[inline(always)]
fn ramp<S: Simd>(value: Floats<S>, start: f32, end: f32) -> Floats<S> {
    ((value - start) * (1.0 / (end - start))).max(0.0).min(1.0)
}

impl Terrain for Recipe {
    #[inline(always)]
    fn ground<S: Simd>(&self, direction: Vectors<S>, texel_angle: f32) -> Ground<S> {
        let (simd, shaping) = (direction.x.simd, &self.shaping);
        let (zero, zeros) = (Floats::splat(simd, 0.0), Vectors::splat(simd, Vec3::ZERO));
        let (mut continent, mut ridges, mut dryness) = (zero - shaping.sea_level, zero, zero);
        let (mut continent_gradient, mut ridge_gradient, mut crag_gradient) = (zeros, zeros, zeros);
        for octave in &self.octaves {
            let (value, gradient) = simplex(
                direction.mul_add(octave.frequency, Vectors::splat(simd, octave.shift)),
                octave.seed,
            );
            // An octave fades out between eight texels a cell and two.
            let resolved = ((0.5 - octave.frequency * texel_angle) / 0.375).clamp(0.0, 1.0);
            let fold = value.mul_add(value, shaping.crest).sqrt();
            continent = value.mul_add(octave.continent, continent);
            ridges = (1.0 - fold).mul_add((1.0 - fold) * octave.ridge, ridges);
            dryness = value.mul_add(octave.moisture * resolved, dryness);
            let steepness = octave.frequency * resolved;
            continent_gradient = gradient.mul_add(octave.continent * steepness, continent_gradient);
            ridge_gradient = gradient.mul_add(
                (fold - 1.0) * value / fold * (2.0 * octave.ridge * steepness),
                ridge_gradient,
            );
            if octave.frequency < shaping.finest_crag {
                crag_gradient = ridge_gradient;
            }
        }

        // Both ramps leave the sea with a slope of 0.
        let inland = continent.max(0.0);
        let shore = inland / (inland + shaping.shore);
        let rise = ramp(inland, 0.0, shaping.foothills);
        let mask = rise * rise * rise.mul_add(-2.0, 3.0);
        // Squaring sharpens the peaks and smooths the valleys.
        let peaks = ridges * ridges;
        let height = (inland * shore).mul_add(shaping.plateau, mask * peaks);
        let steepness = shore * (2.0 - shore) * shaping.plateau
            + rise * (1.0 - rise) * peaks * (6.0 / shaping.foothills);
        let gradient =
            continent_gradient.mul_add(steepness, ridge_gradient * (mask * ridges * 2.0));

        let (polar, cliff) = (
            direction.y * direction.y,
            crag_gradient.dot(crag_gradient).sqrt() * mask * ridges * (2.0 * shaping.bareness),
        );
        let fields = [
            continent,
            height + cliff,
            dryness + 0.15 - polar,
            polar + height * shaping.lapse + dryness * shaping.polar_roughness - cliff * 0.5,
        ];
        let (mut color, land) = (zeros, ramp(continent, 0.0, 1e-3));
        for coat in &COATS {
            let cover = ramp(fields[coat.field as usize], coat.start, coat.end)
                * (land - 1.0).mul_add(coat.land_only, 1.0);
            color = (Vectors::splat(simd, coat.color) - color).mul_add(cover, color);
        }
        Ground { height, gradient, color }
    }
}
