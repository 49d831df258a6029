//! The built-in sources of terrain.

mod differences;
pub(crate) mod height_map;
pub(crate) mod kernel;
pub(crate) mod noise;
pub(crate) mod wgsl;
mod wgsl_check;

use std::sync::Arc;

pub use height_map::{ColorMap, HeightMap};
pub use noise::NoiseProvider;
pub use wgsl::WgslBuilder;
pub use wgsl_check::WgslError;

use super::error::check_height_scale;
use super::geometry::Tile;
use super::{Corners, Surface, TerrainError, check_tile_res};
use crate::{RowScheduler, Watcher};

/// Makes heights, colours and normals from directions. Make one with `from` or `into`; clones are cheap.
#[derive(Debug, Clone)]
pub struct Builder {
    kind: Kind,
    height_scale: f32,
}

#[derive(Debug, Clone)]
enum Kind {
    Noise(NoiseProvider),
    HeightMap(Arc<HeightMap>),
    Wgsl(Arc<WgslBuilder>),
}

impl From<NoiseProvider> for Builder {
    fn from(noise: NoiseProvider) -> Self {
        Self { kind: Kind::Noise(noise), height_scale: NoiseProvider::HEIGHT_SCALE }
    }
}

impl From<HeightMap> for Builder {
    fn from(map: HeightMap) -> Self {
        Self { height_scale: map.height_scale(), kind: Kind::HeightMap(map.into()) }
    }
}

impl From<WgslBuilder> for Builder {
    fn from(wgsl: WgslBuilder) -> Self {
        Self { kind: Kind::Wgsl(wgsl.into()), height_scale: 1.0 }
    }
}

impl Builder {
    /// The s in `radius (1 + h s)`, which the normals are made for.
    pub fn height_scale(&self) -> f32 {
        self.height_scale
    }

    /// The same terrain, with another [`height_scale`](Self::height_scale).
    pub fn with_height_scale(self, height_scale: f32) -> Self {
        Self { height_scale, ..self }
    }

    /// True for a user's WGSL, which has no CPU twin.
    pub fn needs_gpu(&self) -> bool {
        matches!(self.kind, Kind::Wgsl(_))
    }

    /// Refuses what [`bake_chunks`] would refuse of this builder.
    pub fn check(&self) -> Result<(), TerrainError> {
        check_height_scale(self.height_scale)?;
        match &self.kind {
            Kind::Noise(noise) => noise.check(),
            Kind::HeightMap(_) => Ok(()),
            Kind::Wgsl(wgsl) => Ok(wgsl.check()?),
        }
    }
}

/// Bakes a surface, with normals, for each chunk. On a GPU, one kernel makes all three arrays.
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
        normals: Some(vec![[0; 4]; area]),
    };
    let mut surfaces: Vec<_> = chunks.iter().map(blank).collect();
    let tiles = chunks.iter().map(|corners| Tile::new(corners, tile_res)).collect();
    scheduler.run(
        &mut kernel::Surfaces { builder, tiles, tile_res, surfaces: &mut surfaces },
        watcher,
    )?;
    Ok(surfaces)
}
