//! Seeded continents and ridges, from simplex noise.

mod cpu;
mod gpu;
mod provider;
mod tables;

pub use provider::NoiseProvider;
use tables::Tables;

use super::builder::{Builder, Terrain};
use super::cpu::CpuForm;
use super::gpu::GpuForm;
use super::site::Site;
use super::texels::Origin;
use crate::terrain::TerrainError;
use crate::{Cost, Gpu, RunError};

impl From<NoiseProvider> for Builder {
    fn from(noise: NoiseProvider) -> Self {
        Self::new(Tables::new(&noise), NoiseProvider::HEIGHT_SCALE)
    }
}

impl Terrain for Tables {
    fn check(&self) -> Result<(), TerrainError> {
        self.provider.check_ranges()
    }

    /// One for each octave, and an estimated two for colouring and packing.
    fn texel_cost(&self) -> Cost {
        self.octaves.len() as Cost + 2
    }

    /// One for each octave.
    fn origins(&self, site: &Site) -> Vec<Origin> {
        self.octaves.iter().map(|octave| octave.origin(site.corner)).collect()
    }

    fn cpu_form(&self) -> Option<Box<dyn CpuForm + '_>> {
        Some(Box::new(self))
    }

    fn gpu_form(&self, gpu: &Gpu) -> Result<GpuForm, RunError> {
        gpu::form(gpu, self)
    }
}
