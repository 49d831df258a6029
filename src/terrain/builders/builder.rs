//! The trait that each source of terrain implements, and the public handle to one.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::cpu::CpuForm;
use super::gpu::GpuForm;
use super::site::Site;
use super::texels::Origin;
use crate::terrain::checks::{check_height_scale, check_radius};
use crate::terrain::edits::PlacedEdits;
use crate::terrain::{Edits, Surface, TerrainError};
use crate::{Cost, Gpu, RunError};

/// A source of terrain. It says what the ground is like in one direction, once in Rust and once in
/// WGSL. Placing texels, packing them and dividing the work are the same for every source.
pub(super) trait Terrain: Debug + Send + Sync + RefUnwindSafe + 'static {
    /// Refuses settings that cannot be baked.
    fn check(&self) -> Result<(), TerrainError> {
        Ok(())
    }

    /// Refuses a height scale that the user did not choose, if it does not suit the heights.
    fn check_default_scale(&self, _height_scale: f32) -> Result<(), TerrainError> {
        Ok(())
    }

    /// The estimated work for one texel. It decides how many texels a GPU is given at once.
    fn texel_cost(&self) -> Cost;

    /// Where a site lies on the source's own lattices. Every site has the same number of these.
    fn origins(&self, _site: &Site) -> Vec<Origin> {
        Vec::new()
    }

    /// The Rust form, set up for one bake. `None` if the source exists only as WGSL.
    fn cpu_form(&self) -> Option<Box<dyn CpuForm + '_>>;

    /// The WGSL form, compiled for `gpu` and with its data uploaded.
    fn gpu_form(&self, gpu: &Gpu) -> Result<GpuForm, RunError>;

    /// Looks over a surface after it is baked, and mends or refuses it.
    fn finish(&self, _surface: &mut Surface) -> Result<(), TerrainError> {
        Ok(())
    }
}

/// Makes heights, colours and normals from directions. Make one with `from` or `into`; clones are cheap.
#[derive(Debug, Clone)]
pub struct Builder {
    pub(super) terrain: Arc<dyn Terrain>,
    height_scale: f32,
    /// False while the scale is still the terrain's default.
    is_scale_chosen: bool,
    pub(in crate::terrain) edits: PlacedEdits,
}

impl Builder {
    pub(super) fn new(terrain: impl Terrain, default_height_scale: f32) -> Self {
        Self {
            terrain: Arc::new(terrain),
            height_scale: default_height_scale,
            is_scale_chosen: false,
            edits: PlacedEdits::default(),
        }
    }

    /// The s in `radius (1 + h s)`, which the normals are made for.
    pub fn height_scale(&self) -> f32 {
        self.height_scale
    }

    /// The same terrain, with another [`height_scale`](Self::height_scale).
    pub fn with_height_scale(self, height_scale: f32) -> Self {
        Self { height_scale, is_scale_chosen: true, ..self }
    }

    /// The same terrain with these edits on top, in place of any earlier ones. Their lengths are
    /// measured on a planet of this `radius`.
    pub fn with_edits(self, edits: Edits, radius: f64) -> Self {
        Self { edits: PlacedEdits { edits, radius }, ..self }
    }

    /// True for a user's WGSL, which has no Rust form.
    pub fn needs_gpu(&self) -> bool {
        self.terrain.cpu_form().is_none()
    }

    /// About how long one CPU core takes to bake one chunk.
    pub fn estimated_cost(&self, tile_res: u32) -> Cost {
        Cost::from(tile_res).pow(2).saturating_mul(self.terrain.texel_cost())
    }

    /// Refuses what [`bake_chunks`](crate::terrain::bake_chunks) would refuse of this builder. That
    /// includes a height map whose heights do not suit
    /// [its default scale](crate::terrain::HeightMap::check_default_scale).
    pub fn check(&self) -> Result<(), TerrainError> {
        check_height_scale(self.height_scale)?;
        check_radius(self.edits.radius)?;
        self.terrain.check()?;
        if !self.is_scale_chosen {
            self.terrain.check_default_scale(self.height_scale)?;
        }
        Ok(())
    }
}
