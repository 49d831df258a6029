//! The numbers that both forms of the noise builder read.
//!
//! Each octave's noise is added, with its own weight, to three sums: continents, ridges and dryness.
//! [`Shaping`] turns the first two into a height, and [`COLOR_LAYERS`] colours the result. Unless a
//! comment gives a reason, a value in this file is an artistic choice.

use glam::{DVec3, Vec3, vec3};

use super::provider::{LACUNARITY, NoiseProvider};
use crate::gpu::shared_struct;
use crate::noise::{hash, split_point};
use crate::terrain::builders::texels::Origin;

/// From this octave on, a chunk leaves out what its texels are too coarse for. Together those octaves
/// are under a ten-thousandth of a peak, and a coarse chunk has too few digits to place them.
const FIRST_DETAIL: i32 = 16;

/// How far an octave's lattice may be moved from the planet's centre along each axis, in cells.
const LARGEST_SHIFT: f32 = 4.0;

/// The weights of the octaves in one sum: a geometric series.
struct Spectrum {
    first_octave: i32,
    first_weight: f32,
    /// The ratio of one octave's weight to the last.
    gain: f32,
}

const CONTINENTS: Spectrum = Spectrum { first_octave: 0, first_weight: 0.8, gain: 0.52 };
const RIDGES: Spectrum = Spectrum { first_octave: 3, first_weight: 0.6, gain: 0.47 };
/// The signs alternate, so that dryness is not just a copy of the continents.
const DRYNESS: Spectrum = Spectrum { first_octave: 1, first_weight: 0.55, gain: -0.66 };

impl Spectrum {
    fn weight(&self, octave: i32) -> f32 {
        if octave < self.first_octave {
            return 0.0;
        }
        self.first_weight * self.gain.powi(octave - self.first_octave)
    }
}

shared_struct! {
    /// One evaluation of the noise, and its weight in each of the three sums.
    pub(super) struct Octave {
        pub frequency: f32,
        /// 1 if the octave leaves the height too where a texel is too coarse for it, and 0 if not.
        pub is_detail: u32,
        pub continent: f32,
        pub ridge: f32,
        pub dryness: f32,
        pub seed: u32,
    }
}

impl Octave {
    fn new(provider: &NoiseProvider, index: u32) -> Self {
        let seed = hash(hash(provider.seed).wrapping_add(index));
        // A peak's height is the square of the ridges' sum, so the root makes `mountains` linear.
        let ridges =
            Spectrum { first_weight: RIDGES.first_weight * provider.mountains.sqrt(), ..RIDGES };
        let index = index as i32;
        Self {
            is_detail: (index >= FIRST_DETAIL).into(),
            frequency: provider.frequency * LACUNARITY.powi(index),
            continent: CONTINENTS.weight(index),
            ridge: ridges.weight(index),
            dryness: DRYNESS.weight(index),
            seed,
        }
    }

    /// Where a unit direction lies on this octave's lattice.
    pub fn origin(&self, direction: DVec3) -> Origin {
        let [x, y, z, _] = self.seed.to_le_bytes().map(|byte| f32::from(byte) / 256.0);
        let shift = vec3(x, y, z) * LARGEST_SHIFT;
        let (cell, inside) = split_point(direction * f64::from(self.frequency) + shift.as_dvec3());
        Origin { whole: cell.extend(0), part: inside.extend(0.0) }
    }
}

shared_struct! {
    /// How the sums become a height and a climate. "Inland" is measured in the continents' sum,
    /// which is 0 at the coast.
    pub(super) struct Shaping {
        pub sea_level: f32,
        /// An octave is in the gradient and the dryness in full up to this many cells a texel.
        pub fade_start: f32,
        /// From this many cells a texel it would alias, and is left out of them.
        pub fade_end: f32,
        /// How far inland the ground takes to curve up from the sea.
        pub shore: f32,
        /// How far inland the ridges reach their full height.
        pub foothills: f32,
        /// The height that the land under the ridges gains for each unit inland.
        pub plateau: f32,
        /// Rounds the crests, so that the gradient is continuous across them.
        pub crest: f32,
        /// About the mean of a ridge. Detail is measured from it, so that chunks with and without it meet.
        pub mean_ridge: f32,
        /// How far inland the sea's colour gives way to the land's.
        pub waterline: f32,
        /// The dryness added at the equator. It falls by 1 towards the poles.
        pub equator_dryness: f32,
        /// The cold added by a unit of height. At sea level the equator has 0 and the poles 1.
        pub lapse_rate: f32,
        /// The share of the dryness that is added to the cold, to roughen the ice caps' edges.
        pub polar_roughness: f32,
        /// How much a unit of the ridges' gradient counts as a cliff, which shows bare rock.
        pub bareness: f32,
        /// The cold that a unit of cliff takes away, since snow does not lie on it.
        pub snow_shedding: f32,
        /// Octaves from this frequency on make no cliffs. The snow line would magnify their
        /// rounding errors into speckle.
        pub finest_cliff: f32,
    }
}

/// The quantities that colour depends on, in the order of the array that both forms make of them.
#[derive(Clone, Copy)]
enum Field {
    /// Negative under the sea.
    Continent,
    /// Height, plus cliffs.
    Rockiness,
    Dryness,
    Cold,
}

shared_struct! {
    /// A colour blended over the layers before it. Its opacity goes from 0 to 1 as one [`Field`]
    /// goes from `start` to `end`.
    pub(super) struct ColorLayer {
        pub color: Vec3,
        pub field: u32,
        pub start: f32,
        pub end: f32,
        /// 1 if the layer is left off the sea, and 0 if not.
        pub land_only: u32,
        /// WGSL spaces an array of these by a multiple of 16 bytes.
        pub padding: u32,
    }
}

impl ColorLayer {
    const fn new(color: Vec3, field: Field, start: f32, end: f32) -> Self {
        Self { color, field: field as u32, start, end, land_only: 0, padding: 0 }
    }

    /// A layer that is opaque everywhere: its ramp ends far below any value of the field.
    const fn opaque(color: Vec3) -> Self {
        Self::new(color, Field::Continent, -101.0, -100.0)
    }

    const fn on_land(self) -> Self {
        Self { land_only: 1, ..self }
    }
}

/// Linear colours, from the bottom layer to the top.
#[rustfmt::skip]
pub(super) const COLOR_LAYERS: [ColorLayer; 9] = [
    ColorLayer::opaque(vec3(0.008, 0.028, 0.11)),                                      // deep sea
    ColorLayer::new(vec3(0.016, 0.075, 0.2), Field::Continent, -0.45, -0.04),          // open sea
    ColorLayer::new(vec3(0.04, 0.22, 0.3), Field::Continent, -0.07, 0.0),              // shallows
    ColorLayer::opaque(vec3(0.12, 0.2, 0.05)).on_land(),                               // grass
    ColorLayer::new(vec3(0.028, 0.085, 0.028), Field::Dryness, -0.1, -0.55).on_land(), // forest
    ColorLayer::new(vec3(0.45, 0.33, 0.16), Field::Dryness, 0.05, 0.6).on_land(),      // desert
    ColorLayer::new(vec3(0.5, 0.44, 0.28), Field::Continent, 0.016, 0.006).on_land(),  // beach
    ColorLayer::new(vec3(0.18, 0.15, 0.125), Field::Rockiness, 0.3, 0.55).on_land(),   // rock
    ColorLayer::new(vec3(0.85, 0.88, 0.92), Field::Cold, 0.82, 0.98),                  // snow, ice
];

/// The tables that depend on the user's settings.
#[derive(Debug)]
pub(super) struct Tables {
    pub provider: NoiseProvider,
    pub shaping: Shaping,
    pub octaves: Vec<Octave>,
}

impl Tables {
    pub fn new(provider: &NoiseProvider) -> Self {
        let shaping = Shaping {
            sea_level: provider.sea_level,
            fade_start: 1.0 / 8.0,
            // Two texels a cell is the Nyquist limit.
            fade_end: 1.0 / 2.0,
            shore: 0.05,
            foothills: 0.5,
            plateau: 0.2,
            crest: 0.012,
            mean_ridge: 0.53,
            waterline: 1e-3,
            equator_dryness: 0.15,
            lapse_rate: 1.15,
            polar_roughness: 0.1,
            bareness: 0.01,
            snow_shedding: 0.5,
            finest_cliff: 300.0,
        };
        let octaves = (0..provider.octaves.min(NoiseProvider::MOST_OCTAVES))
            .map(|index| Octave::new(provider, index))
            .collect();
        Self { provider: *provider, shaping, octaves }
    }
}
