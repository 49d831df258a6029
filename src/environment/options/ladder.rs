//! The levels of a chain, and where among them a renderer reads each roughness.

use super::convention::RoughnessCurve;
use super::settings::Settings;

/// The roughnesses at which three.js reads the seven levels of CubeUV that have 16 x 16 tiles.
const CUBE_UV_ROUGHNESS: [f32; 7] = [0.21, 0.305, 0.4, 1.6 / 3.0, 2.0 / 3.0, 0.8, 1.0];
/// The edge of those tiles.
pub(crate) const CUBE_UV_LEAST_TILE: u32 = 16;
/// three.js reads a larger tile at a roughness of 1 / (this times the root of its edge).
const CUBE_UV_FACTOR: f32 = 1.16;
/// What Babylon.js adds to the square of a roughness.
const BABYLON_LEAST_ALPHA: f32 = 0.0005;

/// How a renderer lays roughness out over a chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sampler {
    /// Mips, along a curve.
    Mips(RoughnessCurve),
    /// three.js's atlas. Each face is a tile less its border, and the last levels are all one size.
    CubeUv,
    /// Mips at equal steps of log α.
    Babylon,
}

/// One cube of a chain.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rung {
    pub size: u32,
    /// 0 is the source itself.
    pub roughness: f32,
}

/// A chain's shape. Levels count from 0, which is the sharpest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ladder {
    pub sampler: Sampler,
    /// The edge of level 0, or of its tile.
    pub size: u32,
    pub levels: u32,
}

impl Ladder {
    /// The plain mips that these settings bake.
    pub fn of(settings: &Settings) -> Self {
        let sampler = Sampler::Mips(settings.convention.curve);
        Self { sampler, size: settings.size, levels: settings.mip_count() }
    }

    /// three.js decides the number of levels by the size.
    pub fn cube_uv(size: u32) -> Self {
        let larger_tiles = (size / CUBE_UV_LEAST_TILE).max(1).ilog2();
        let levels = larger_tiles + CUBE_UV_ROUGHNESS.len() as u32;
        Self { sampler: Sampler::CubeUv, size, levels }
    }

    /// What each level holds.
    pub fn rungs(self) -> impl Iterator<Item = Rung> {
        (0..self.levels).map(move |level| Rung {
            size: match self.sampler {
                Sampler::CubeUv => (self.size >> level).max(CUBE_UV_LEAST_TILE) - 2,
                _ => self.size >> level,
            },
            // Level 0 is also the backdrop and the mirror, so it is never blurred.
            roughness: if level == 0 { 0.0 } else { self.roughness_of(level) },
        })
    }

    /// The level, with its fraction, that is read for a roughness.
    pub fn level_at(self, roughness: f32) -> f32 {
        let last = (self.levels - 1) as f32;
        let level = match self.sampler {
            Sampler::Mips(curve) => curve.along(roughness.clamp(0.0, 1.0)) * last,
            Sampler::Babylon => {
                let alpha = roughness * roughness + BABYLON_LEAST_ALPHA;
                self.lod_scale() * (self.size as f32 * alpha).log2()
            }
            Sampler::CubeUv if roughness < CUBE_UV_ROUGHNESS[0] => {
                (self.size as f32 * (CUBE_UV_FACTOR * roughness).powi(2)).log2()
            }
            Sampler::CubeUv => {
                let share =
                    |&[low, high]: &[f32; 2]| ((high - roughness) / (high - low)).clamp(0.0, 1.0);
                last - CUBE_UV_ROUGHNESS.array_windows().map(share).sum::<f32>()
            }
        };
        // `max` also turns a NaN into 0.
        level.max(0.0).min(last)
    }

    /// Babylon's `lodGenerationScale`, which puts α = 1 at the last level.
    pub fn lod_scale(self) -> f32 {
        (self.levels - 1) as f32 / self.size.ilog2() as f32
    }

    /// The roughness at which a level is read alone.
    fn roughness_of(self, level: u32) -> f32 {
        match self.sampler {
            Sampler::Mips(curve) => curve.roughness(level, self.levels),
            Sampler::Babylon if level == self.levels - 1 => 1.0,
            Sampler::Babylon => {
                let alpha = (level as f32 / self.lod_scale()).exp2() / self.size as f32;
                (alpha - BABYLON_LEAST_ALPHA).sqrt()
            }
            Sampler::CubeUv => {
                let larger_tiles = self.levels - CUBE_UV_ROUGHNESS.len() as u32;
                match level.checked_sub(larger_tiles) {
                    Some(index) => CUBE_UV_ROUGHNESS[index as usize],
                    None => 1.0 / (CUBE_UV_FACTOR * ((self.size >> level) as f32).sqrt()),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rough_level_is_read_at_its_own_roughness() {
        for size in (4..=11).map(|log2| 1u32 << log2) {
            let mips = |sampler| Ladder { sampler, size, levels: size.ilog2() - 2 };
            let curves = [RoughnessCurve::Linear, RoughnessCurve::Quadratic].map(Sampler::Mips);
            for ladder in
                [mips(curves[0]), mips(curves[1]), mips(Sampler::Babylon), Ladder::cube_uv(size)]
            {
                for (level, rung) in ladder.rungs().enumerate().skip(1) {
                    let read_at = ladder.level_at(rung.roughness);
                    assert!(
                        (read_at - level as f32).abs() < 1e-3,
                        "{ladder:?}, {level}: {read_at}"
                    );
                }
            }
        }
    }
}
