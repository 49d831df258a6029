//! The settings that a user chooses.

use crate::terrain::TerrainError;
use crate::terrain::checks::check_range;

/// The ratio of one octave's frequency to the last. At exactly 2, their lattices would line up.
pub(super) const LACUNARITY: f32 = 2.03;

/// An Earth-like planet from simplex noise. Its sea is flat, at height 0, and its peaks reach about 1.
///
/// The first sixteen octaves are in the heights at every depth. Finer ones, and all those of the
/// normals, are left out where a texel is too coarse for them, so nothing sparkles from orbit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NoiseProvider {
    /// Picks the planet.
    pub seed: u32,
    /// From 1 to 30; each doubles the detail. The default is 12.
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

impl NoiseProvider {
    /// The height scale of a [`Builder`](crate::terrain::Builder) made from one. It is an artistic choice:
    /// the Earth's mountains, at about 0.001, would not show from orbit.
    pub const HEIGHT_SCALE: f32 = 0.035;

    /// The finest of this many is about a centimetre long on the Earth.
    pub const MOST_OCTAVES: u32 = 30;

    /// The same planet, with the octaves added that keep its finest relief as long, in metres, as it is
    /// at a radius of 1 km.
    pub fn with_detail_for(self, radius: f64) -> Self {
        let added = (radius / 1000.0).log(LACUNARITY.into()).round() as u32;
        let most = Self::MOST_OCTAVES.max(self.octaves);
        Self { octaves: self.octaves.saturating_add(added).min(most), ..self }
    }

    pub(super) fn check_ranges(&self) -> Result<(), TerrainError> {
        check_range("octaves", self.octaves, 1.0, Self::MOST_OCTAVES.into())?;
        check_range("frequency", self.frequency, 0.1, 8.0)?;
        check_range("sea_level", self.sea_level, -2.0, 2.0)?;
        check_range("mountains", self.mountains, 0.0, 4.0)
    }
}
