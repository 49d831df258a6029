//! Terrain from a map of a globe.

mod color_map;
mod cpu;
mod gpu;
mod grid;
mod maps;
mod pyramid;
mod reduce;
mod voids;

pub use color_map::ColorMap;
use grid::{SMALLEST, check_size, filled_size};
use maps::{HeightPixel, Maps};
use pyramid::Pyramid;
use rayon::prelude::*;
use voids::{fill_voids, is_void};

use super::builder::{Builder, Terrain};
use super::cpu::CpuForm;
use super::gpu::GpuForm;
use super::site::Site;
use super::texels::Origin;
use crate::gpu::Resident;
use crate::terrain::TerrainError;
use crate::terrain::checks::check_radius;
use crate::{Cost, Gpu, RunError};

/// An estimate for five bicubic heights and one bilinear colour, which load 84 pixels between them.
const TEXEL_COST: Cost = 50;

/// Heights on an equirectangular map of the globe, filtered to a texel's size and sampled bicubically.
///
/// The map is seen from outside: a direction is in column `0.5 - atan2(z, x) / 2π` of its width, and
/// north, +Y, is at the top.
#[derive(Debug)]
pub struct HeightMap {
    heights: Pyramid,
    colors: ColorMap,
    height_range: [f32; 2],
    height_scale: f32,
    /// The caller gave a radius, so the scale counts as chosen and is not checked against the heights.
    has_radius: bool,
    replaced: usize,
    textures: Resident<gpu::MapTextures>,
}

impl HeightMap {
    /// The default height scale of a map from 0 to 1. It is an artistic choice.
    pub const NORMALISED_SCALE: f32 = 0.03;

    /// A white map of h itself, row by row from the north, with a height scale of 1.
    ///
    /// [Voids](Self::is_void) are filled from their rims. Smaller copies are made for coarse chunks, on
    /// rayon's current pool, and take a third more memory.
    pub fn new(width: u32, height: u32, mut heights: Vec<f32>) -> Result<Self, TerrainError> {
        let size = filled_size(width, height, heights.len())?;
        let replaced = fill_voids(size, &mut heights);
        let height_range = range_of(&heights);
        let white = vec![[u8::MAX; 4]; SMALLEST.element_product() as usize];
        Ok(Self {
            heights: Pyramid::new::<HeightPixel>(size, bytemuck::cast_vec(heights))?,
            colors: ColorMap::new(SMALLEST.x, SMALLEST.y, white)?,
            height_range,
            height_scale: 1.0,
            has_radius: false,
            replaced,
            textures: Resident::default(),
        })
    }

    /// The same for heights from 0 to 1, with [`NORMALISED_SCALE`](Self::NORMALISED_SCALE).
    pub fn normalised(width: u32, height: u32, heights: Vec<f32>) -> Result<Self, TerrainError> {
        Ok(Self { height_scale: Self::NORMALISED_SCALE, ..Self::new(width, height, heights)? })
    }

    /// Says that the heights are metres, on a planet of this radius in metres. They stay as they are,
    /// and the height scale becomes 1 / `radius`.
    pub fn with_radius(self, radius: f64) -> Result<Self, TerrainError> {
        Self::check_radius(radius)?;
        Ok(Self { height_scale: radius.recip() as f32, has_radius: true, ..self })
    }

    /// Colours the map, bilinearly.
    pub fn with_colors(self, colors: ColorMap) -> Self {
        Self { colors, textures: Resident::default(), ..self }
    }

    /// Whether a value stands for missing data: it is not finite, or is beyond ±10⁹.
    pub fn is_void(height: f32) -> bool {
        is_void(height)
    }

    /// How many voids were filled.
    pub fn replaced(&self) -> usize {
        self.replaced
    }

    /// The lowest and the highest height.
    pub fn height_range(&self) -> [f32; 2] {
        self.height_range
    }

    /// Refuses a size outside 4 x 2 to 32768 x 16384, before its pixels are allocated.
    pub fn check_size(width: u32, height: u32) -> Result<(), TerrainError> {
        check_size(width, height)
    }

    /// Refuses a radius outside 10⁻³ to 10¹².
    pub fn check_radius(radius: f64) -> Result<(), TerrainError> {
        check_radius(radius)
    }

    /// Refuses a height scale at which the ground reaches the centre, or rises more than a radius. A
    /// builder applies this only to its default scale: a user who chooses one may make any shape.
    pub fn check_default_scale(&self, height_scale: f32) -> Result<(), TerrainError> {
        let [lowest, highest] = self.height_range;
        if lowest * height_scale <= -1.0 || highest * height_scale > 1.0 {
            return Err(TerrainError::NoPlanet { lowest, highest, height_scale });
        }
        Ok(())
    }

    fn maps(&self) -> Maps<'_> {
        Maps { heights: &self.heights, colors: &self.colors.pyramid }
    }
}

impl From<HeightMap> for Builder {
    fn from(map: HeightMap) -> Self {
        let height_scale = map.height_scale;
        Self::new(map, height_scale)
    }
}

impl Terrain for HeightMap {
    fn check_default_scale(&self, height_scale: f32) -> Result<(), TerrainError> {
        if self.has_radius { Ok(()) } else { HeightMap::check_default_scale(self, height_scale) }
    }

    fn texel_cost(&self) -> Cost {
        TEXEL_COST
    }

    /// One, on the level of heights that the site reads.
    fn origins(&self, site: &Site) -> Vec<Origin> {
        vec![self.heights.level_for(site.tile.texel_angle).origin(site.corner)]
    }

    fn cpu_form(&self) -> Option<Box<dyn CpuForm + '_>> {
        Some(Box::new(self.maps()))
    }

    fn gpu_form(&self, gpu: &Gpu) -> Result<GpuForm, RunError> {
        gpu::form(gpu, &self.maps(), &self.textures)
    }
}

/// The lowest and the highest of `heights`.
fn range_of(heights: &[f32]) -> [f32; 2] {
    // Large enough that a thread's share outweighs handing it over.
    const PART_LEN: usize = 1 << 16;
    let empty = [f32::INFINITY, f32::NEG_INFINITY];
    let join = |a: [f32; 2], b: [f32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let of_part = |part: &[f32]| part.iter().map(|&height| [height; 2]).fold(empty, join);
    heights.par_chunks(PART_LEN).map(of_part).reduce(|| empty, join)
}
