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
use crate::terrain::TerrainError;
use crate::{Cost, Gpu, RunError};

impl From<NoiseProvider> for Builder {
    fn from(noise: NoiseProvider) -> Self {
        Self::new(noise, NoiseProvider::HEIGHT_SCALE)
    }
}

impl Terrain for NoiseProvider {
    fn check(&self) -> Result<(), TerrainError> {
        self.check_ranges()
    }

    /// One for each octave, and an estimated two for colouring and packing.
    fn texel_cost(&self) -> Cost {
        Cost::from(self.octaves) + 2
    }

    fn cpu_form(&self) -> Option<Box<dyn CpuForm + '_>> {
        Some(Box::new(Tables::new(self)))
    }

    fn gpu_form(&self, gpu: &Gpu) -> Result<GpuForm, RunError> {
        gpu::form(gpu, &Tables::new(self))
    }
}
