//! A volume as a texture, for a shader that lights each pixel.

use glam::Vec3;
use half::f16;

use super::sight::{EDGE, SAMPLES, sample_direction};
use super::volume::ProbeVolume;

/// A texture with a tile for each probe, row by row.
///
/// A tile is a cube's six faces side by side, whose outer texels lie on the faces' borders, so one
/// bilinear fetch reads it. Red, green and blue are E / π at that normal. Alpha is one over the depth
/// that the probe sees along the face's axis, or -1 if the probe is buried.
#[derive(Debug, Clone, PartialEq)]
pub struct Tiles {
    /// Rows of [`WIDTH`](Self::WIDTH).
    pub texels: Vec<[f16; 4]>,
}

impl Tiles {
    /// The edge of a tile's face, in texels.
    pub const EDGE: usize = EDGE;
    /// The tiles in a row: as many as fit in 4096 texels.
    pub const ACROSS: usize = 4096 / (6 * EDGE);
    /// In texels. It is the same for every volume, so that several can be stacked in one texture.
    pub const WIDTH: usize = Self::ACROSS * 6 * EDGE;

    /// In texels.
    pub fn height(&self) -> usize {
        self.texels.len() / Self::WIDTH
    }
}

impl ProbeVolume {
    /// The volume as a texture.
    pub fn tiles(&self) -> Tiles {
        let rows = self.grid.count().div_ceil(Tiles::ACROSS);
        let mut texels = vec![[f16::ZERO; 4]; rows * EDGE * Tiles::WIDTH];
        let directions: [Vec3; SAMPLES] = std::array::from_fn(sample_direction);
        for probe in 0..self.grid.count() {
            let left = probe % Tiles::ACROSS * 6 * EDGE;
            let top = probe / Tiles::ACROSS * EDGE;
            for (sample, &normal) in directions.iter().enumerate() {
                let light = self.light[probe].diffuse(normal);
                let light = light.clamp(Vec3::ZERO, Vec3::splat(f16::MAX.to_f32()));
                let nearness =
                    if self.is_buried[probe] { -1.0 } else { self.sights[probe].0[sample] };
                let x = left + sample / (EDGE * EDGE) * EDGE + sample % EDGE;
                let y = top + sample / EDGE % EDGE;
                texels[y * Tiles::WIDTH + x] = light.extend(nearness).to_array().map(f16::from_f32);
            }
        }
        Tiles { texels }
    }
}
