//! What a user chooses about a bake, and the limits on it.

use std::ops::RangeInclusive;

use super::convention::Convention;
use super::method::Method;
use crate::environment::error::EnvError;

/// At 2048, the floats of mip 0 take 400 MB.
pub(crate) const PREFILTER_SIZES: RangeInclusive<u32> = 16..=2048;
/// Irradiance is so smooth that more than 128 shows nothing.
const IRRADIANCE_SIZES: RangeInclusive<u32> = 8..=128;
/// A smaller face cannot show even the cosine lobe.
const SMALLEST_MIP: u32 = 4;
/// A default chain ends here. A 4 x 4 mip gives a rough sphere an angular shadow.
const SMALLEST_DEFAULT_MIP: u32 = 8;
/// A shader loops over them, and Mesa 22's lavapipe ends any loop at 65,535 turns.
const MOST_SAMPLES: u32 = 32_768;

/// The settings of a bake.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    /// The edge of mip 0: a power of two from 16 to 2048. The default is 512.
    pub size: u32,
    /// The edge of the irradiance cube: a power of two from 8 to 128. The default is 32.
    pub irradiance_size: u32,
    /// The length of the chain. `None`, the default, ends it at 8 x 8. The most is [`max_mip_count`] of `size`.
    pub mips: Option<u32>,
    /// How the convolutions are computed.
    pub method: Method,
    /// GGX samples a texel for [`Method::Sampled`], up to 32,768. The default is 1024.
    pub samples: u32,
    /// In the rough mips, a source colour whose luminance exceeds this is scaled down to it. This
    /// discards real light, so the default is 0, which turns it off. Irradiance is never clamped.
    pub clamp: f32,
    /// Clamps mip 0 too, which suits a reflection probe but not a backdrop.
    pub clamp_mip0: bool,
    /// Turns the source about +Y by this many degrees, anticlockwise seen from above.
    pub rotation_degrees: f32,
    /// How the renderer will read the cubes. The default is [`Convention::ENVM`].
    pub convention: Convention,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: 512,
            irradiance_size: 32,
            mips: None,
            method: Method::Tree,
            samples: 1024,
            clamp: 0.0,
            clamp_mip0: false,
            rotation_degrees: 0.0,
            convention: Convention::ENVM,
        }
    }
}

impl Settings {
    /// The length of the chain that these settings bake.
    pub fn mip_count(&self) -> u32 {
        self.mips.unwrap_or(chain_length(self.size, SMALLEST_DEFAULT_MIP))
    }

    /// Refuses what every bake would refuse, without a source.
    pub fn check(&self) -> Result<(), EnvError> {
        check_sizes(self.size, self.irradiance_size, self.clamp)?;
        check_mip_count(self.size, self.mip_count())?;
        if !(1..=MOST_SAMPLES).contains(&self.samples) {
            return Err(EnvError::Samples { samples: self.samples, most: MOST_SAMPLES });
        }
        let turns = [self.rotation_degrees, self.convention.turn_degrees];
        if let Some(turn) = turns.into_iter().find(|turn| !turn.is_finite()) {
            return Err(EnvError::Rotation(turn));
        }
        if self.convention.lookup.abs() != glam::Vec3::ONE {
            return Err(EnvError::Lookup(self.convention.lookup.to_array()));
        }
        Ok(())
    }
}

/// Checks that the prefilter edge is a power of two from 16 to 2048, that the irradiance edge is
/// one from 8 to 128, and that the clamp is finite and not negative.
pub fn check_sizes(prefilter_face: u32, irradiance_face: u32, clamp: f32) -> Result<(), EnvError> {
    let cubes = [
        ("prefilter", prefilter_face, PREFILTER_SIZES),
        ("irradiance", irradiance_face, IRRADIANCE_SIZES),
    ];
    for (cube, size, range) in cubes {
        if !size.is_power_of_two() || !range.contains(&size) {
            return Err(EnvError::Size { cube, size, range });
        }
    }
    if clamp.is_finite() && clamp >= 0.0 { Ok(()) } else { Err(EnvError::Clamp(clamp)) }
}

pub(crate) fn check_mip_count(size: u32, mips: u32) -> Result<(), EnvError> {
    let most = max_mip_count(size);
    if (1..=most).contains(&mips) { Ok(()) } else { Err(EnvError::MipCount { mips, size, most }) }
}

/// The length of the chain that runs from `face_size` down to 4 x 4, and at least 1.
///
/// ```
/// assert_eq!(ovenbird::environment::max_mip_count(512), 8);
/// ```
pub fn max_mip_count(face_size: u32) -> u32 {
    chain_length(face_size, SMALLEST_MIP)
}

pub(crate) fn chain_length(first_edge: u32, last_edge: u32) -> u32 {
    (first_edge / last_edge).max(1).ilog2() + 1
}
