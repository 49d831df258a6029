//! A bake as a list of cubes to fill.

use glam::Mat3;

use super::cube::{FACES, texel_count};
use super::{Convention, EnvError, Method, Settings, Texel};

/// What a texel holds of the source around its direction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Filter {
    /// The source itself.
    Mirror,
    /// Its mean under the GGX lobe with this α.
    Ggx(f32),
    /// Its integral under the cosine lobe.
    Cosine,
}

impl Filter {
    pub fn for_roughness(roughness: f32) -> Self {
        if roughness > 0.0 { Self::Ggx(roughness * roughness) } else { Self::Mirror }
    }
}

/// One cube of a bake.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Level {
    pub size: u32,
    pub filter: Filter,
    pub clamp: f32,
}

/// Checked settings. A recipe cut down to some of its levels still gives the same bytes for them.
#[derive(Debug, Clone)]
pub(crate) struct Recipe {
    /// In the payload's order.
    pub levels: Vec<Level>,
    pub method: Method,
    pub samples: u32,
    /// The edge of mip 0, which `sampled` looks the source up in.
    pub mirror_size: u32,
    /// The α of the narrowest lobe, which sets the size of the tree's leaves.
    pub sharpest: f32,
    /// For each face of the output, `(u, v, 1)` to a direction in the source.
    pub faces: [Mat3; 6],
}

impl Recipe {
    pub fn new(settings: &Settings) -> Result<Self, EnvError> {
        Self::under(settings, &Convention::ENVM)
    }

    pub fn under(settings: &Settings, convention: &Convention) -> Result<Self, EnvError> {
        settings.check()?;
        let count = settings.mip_count();
        let irradiance =
            Level { size: settings.irradiance_size, filter: Filter::Cosine, clamp: 0.0 };
        let mips = (0..count).map(|mip| Level {
            size: settings.size >> mip,
            filter: Filter::for_roughness(convention.curve.roughness(mip, count)),
            clamp: if mip > 0 || settings.clamp_mip0 { settings.clamp } else { 0.0 },
        });
        let turn = convention.source_to_world(settings.rotation_degrees).transpose()
            * Mat3::from_diagonal(convention.lookup);
        Ok(Self {
            levels: [irradiance].into_iter().chain(mips).collect(),
            method: settings.method,
            samples: settings.samples,
            mirror_size: settings.size,
            sharpest: convention.curve.roughness(1, count.max(2)).powi(2),
            faces: FACES.map(|face| turn * face),
        })
    }

    /// The same bake of a source with this [`tilt`](super::HdrImage::tilt).
    pub fn tilted(self, tilt: Mat3) -> Self {
        Self { faces: self.faces.map(|face| tilt.transpose() * face), ..self }
    }

    /// The distinct clamps among the levels. Levels with the same one share their preparation.
    pub fn clamps(&self) -> Vec<f32> {
        let mut clamps: Vec<_> = self.levels.iter().map(|level| level.clamp).collect();
        clamps.sort_by(f32::total_cmp);
        clamps.dedup();
        clamps
    }

    /// The levels with this clamp, by their places: mip 0 if it is one, and those that are convolved.
    pub fn with_clamp(&self, clamp: f32) -> (Option<usize>, Vec<(usize, Level)>) {
        let mut levels: Vec<_> = self.levels.iter().copied().enumerate().collect();
        levels.retain(|(_, level)| level.clamp == clamp);
        let mirror = levels.extract_if(.., |(_, level)| level.filter == Filter::Mirror).next();
        (mirror.map(|(place, _)| place), levels)
    }

    /// Cuts texels in the payload's order into a slice for each level.
    pub fn split<'a>(&self, mut texels: &'a mut [Texel]) -> Vec<&'a mut [Texel]> {
        self.levels
            .iter()
            .filter_map(|level| texels.split_off_mut(..texel_count(level.size)))
            .collect()
    }
}
