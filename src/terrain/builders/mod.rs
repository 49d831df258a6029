//! The built-in sources of terrain.

mod color_map;
mod differences;
mod grid;
pub(crate) mod height_map;
pub(crate) mod kernel;
pub(crate) mod noise;
pub(crate) mod pyramid;
mod reduce;
mod voids;
pub(crate) mod wgsl;
mod wgsl_check;
mod wgsl_faults;

use std::sync::Arc;

pub use color_map::ColorMap;
pub use height_map::HeightMap;
pub use noise::NoiseProvider;
pub use wgsl::WgslBuilder;
pub use wgsl_check::WgslError;

use super::error::check_height_scale;
use super::geometry::Tile;
use super::{Corners, Surface, TerrainError, check_tile_res};
use crate::gpu::Kernel;
use crate::{RowScheduler, Watcher};

/// Makes heights, colours and normals from directions. Make one with `from` or `into`; clones are cheap.
#[derive(Debug, Clone)]
pub struct Builder {
    kind: Kind,
    height_scale: f32,
    /// False while the scale is the default of its kind.
    is_scale_chosen: bool,
}

#[derive(Debug, Clone)]
enum Kind {
    Noise(NoiseProvider),
    HeightMap(Arc<HeightMap>),
    Wgsl(Arc<WgslBuilder>),
}

impl From<NoiseProvider> for Builder {
    fn from(noise: NoiseProvider) -> Self {
        Self {
            kind: Kind::Noise(noise),
            height_scale: NoiseProvider::HEIGHT_SCALE,
            is_scale_chosen: false,
        }
    }
}

impl From<HeightMap> for Builder {
    fn from(map: HeightMap) -> Self {
        Self {
            height_scale: map.height_scale(),
            is_scale_chosen: map.has_radius(),
            kind: Kind::HeightMap(map.into()),
        }
    }
}

impl From<WgslBuilder> for Builder {
    fn from(wgsl: WgslBuilder) -> Self {
        Self { kind: Kind::Wgsl(wgsl.into()), height_scale: 1.0, is_scale_chosen: false }
    }
}

impl Builder {
    /// The s in `radius (1 + h s)`, which the normals are made for.
    pub fn height_scale(&self) -> f32 {
        self.height_scale
    }

    /// The same terrain, with another [`height_scale`](Self::height_scale).
    pub fn with_height_scale(self, height_scale: f32) -> Self {
        Self { height_scale, is_scale_chosen: true, ..self }
    }

    /// True for a user's WGSL, which has no CPU twin.
    pub fn needs_gpu(&self) -> bool {
        matches!(self.kind, Kind::Wgsl(_))
    }

    /// Refuses what [`bake_chunks`] would refuse of this builder. That includes a height map which
    /// [its default scale](HeightMap::check_default_scale) turns into no planet.
    pub fn check(&self) -> Result<(), TerrainError> {
        check_height_scale(self.height_scale)?;
        match &self.kind {
            Kind::Noise(noise) => noise.check(),
            Kind::HeightMap(_) if self.is_scale_chosen => Ok(()),
            Kind::HeightMap(map) => map.check_default_scale(self.height_scale),
            Kind::Wgsl(wgsl) => Ok(wgsl.check()?),
        }
    }
}

/// Bakes a surface, with normals, for each chunk. On a GPU, one kernel makes all the arrays.
pub fn bake_chunks(
    builder: &Builder,
    chunks: &[Corners],
    tile_res: u32,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<Vec<Surface>, TerrainError> {
    check_tile_res(tile_res)?;
    builder.check()?;
    let area = tile_res.pow(2) as usize;
    let blank = |_| Surface {
        tile_res,
        heights: vec![0.0; area],
        colors: vec![[0; 4]; area],
        srgb_colors: vec![[0; 4]; area],
        normals: Some(vec![[0; 4]; area]),
        replaced: 0,
    };
    let mut surfaces: Vec<_> = chunks.iter().map(blank).collect();
    let tiles = chunks.iter().map(|corners| Tile::new(corners, tile_res)).collect();
    kernel::Surfaces { builder, tiles, tile_res, surfaces: &mut surfaces }
        .run_on(scheduler, watcher)?;
    if let Kind::Wgsl(_) = builder.kind {
        surfaces.iter_mut().try_for_each(wgsl_faults::settle)?;
    }
    Ok(surfaces)
}
