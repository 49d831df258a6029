//! CubeUV: the atlas in which three.js keeps a prefiltered chain, up to r186.
//!
//! Each level is 3 x 2 square tiles. A tile is a face, with a border one texel wide from the faces beside it.

use glam::{IVec2, Mat3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use crate::environment::{CUBE_UV_LEAST_TILE, Cube, CubeView, FACES, Ladder, Texel};

/// The seven levels with the least tiles lie side by side.
const LEAST_WIDTH: u32 = 3 * 7 * CUBE_UV_LEAST_TILE;
/// For each tile, the face that it holds, and the matrix that takes `(u, v, 1)` on it to a direction.
const TILES: [(usize, Mat3); 6] = [
    (0, Mat3::from_cols(Vec3::Z, Vec3::Y, Vec3::X)),
    (2, Mat3::from_cols(Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y)),
    (4, Mat3::from_cols(Vec3::NEG_X, Vec3::Y, Vec3::Z)),
    (1, Mat3::from_cols(Vec3::NEG_Z, Vec3::Y, Vec3::NEG_X)),
    (3, Mat3::from_cols(Vec3::NEG_X, Vec3::Z, Vec3::NEG_Y)),
    (5, Mat3::from_cols(Vec3::X, Vec3::Y, Vec3::NEG_Z)),
];

/// The width and height of the atlas whose largest tile has this edge.
pub(in crate::files) fn atlas_size(size: u32) -> UVec2 {
    UVec2::new((3 * size).max(LEAST_WIDTH), 4 * size)
}

/// Where one face of one level lies in the atlas.
struct Tile {
    level: usize,
    face: usize,
    corner: UVec2,
    /// With the border.
    edge: u32,
    /// From the tile's axes to the face's.
    turn: Mat3,
}

impl Tile {
    fn all(size: u32) -> impl Iterator<Item = Self> {
        Ladder::cube_uv(size).rungs().enumerate().flat_map(move |(level, rung)| {
            let edge = rung.size + 2;
            let to_the_right = (level as u32).saturating_sub((size / CUBE_UV_LEAST_TILE).ilog2());
            let first = UVec2::new(3 * edge * to_the_right, 4 * (size - edge));
            (0..).zip(TILES).map(move |(index, (face, axes))| Self {
                level,
                face,
                corner: first + UVec2::new(index % 3, index / 3) * edge,
                edge,
                turn: FACES[face].transpose() * axes,
            })
        })
    }

    /// The column and row on the face of a texel of the tile. In the border they are one step beyond it.
    fn on_face(&self, x: u32, y: u32) -> IVec2 {
        let middle = (self.edge - 1) as f32 / 2.0;
        let centred = Vec2::new(x as f32, y as f32) - middle;
        ((self.turn * centred.extend(0.0)).truncate() + middle - 1.0).as_ivec2()
    }
}

/// The atlas, row by row. `levels` are those of [`Ladder::cube_uv`].
pub(in crate::files) fn pack(size: u32, levels: &[CubeView<'_>]) -> Vec<Texel> {
    let atlas = atlas_size(size);
    let tiles: Vec<_> = Tile::all(size).collect();
    let mut texels = vec![[0.0; 4]; atlas.element_product() as usize];
    texels.par_chunks_mut(atlas.x as usize).enumerate().for_each(|(row, line)| {
        for tile in &tiles {
            let Some(y) = (row as u32).checked_sub(tile.corner.y).filter(|&y| y < tile.edge) else {
                continue;
            };
            for (x, texel) in (0..tile.edge).zip(&mut line[tile.corner.x as usize..]) {
                *texel = levels[tile.level]
                    .colour_at(tile.face, tile.on_face(x, y))
                    .extend(1.0)
                    .to_array();
            }
        }
    });
    texels
}

/// The inverse of [`pack`].
pub(super) fn unpack(size: u32, atlas: &[Texel]) -> Vec<Cube> {
    let width = atlas_size(size).x;
    let mut levels: Vec<_> =
        Ladder::cube_uv(size).rungs().map(|rung| Cube::new(rung.size)).collect();
    for tile in Tile::all(size) {
        let inner = tile.edge as usize - 2;
        let face = &mut levels[tile.level].texels_mut()[tile.face * inner * inner..];
        for y in 1..tile.edge - 1 {
            for x in 1..tile.edge - 1 {
                let place = tile.on_face(x, y).as_usizevec2();
                face[place.y * inner + place.x] =
                    atlas[((tile.corner.y + y) * width + tile.corner.x + x) as usize];
            }
        }
    }
    levels
}
