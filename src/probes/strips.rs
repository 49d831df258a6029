//! A bake as one flat picture.

use glam::{Vec2, Vec4};

use crate::environment::geometry::faces::{FACES, texel_towards};
use crate::environment::{CubeView, EnvMapView, Texel};

/// The cubes of a bake in one 2D texture, so that many bakes can be the layers of an array.
///
/// Each cube is a strip of its six faces side by side. A face has a border of one texel from its
/// neighbours, so that a bilinear fetch gives what a cube map would. The strips run from the top: each
/// mip, and then the irradiance as the bake holds it.
#[derive(Debug, Clone, PartialEq)]
pub struct Strips {
    /// In texels.
    pub width: usize,
    /// Row by row.
    pub texels: Vec<Texel>,
}

impl Strips {
    /// Lays out a bake.
    pub fn of(baked: &EnvMapView<'_>) -> Self {
        let cubes: Vec<_> = baked.mips().iter().copied().chain([baked.irradiance()]).collect();
        let largest = cubes.iter().map(CubeView::size).max().unwrap_or_default();
        let width = 6 * (largest as usize + 2);
        let mut texels = Vec::new();
        for cube in cubes {
            let size = cube.size() as i32;
            for y in -1..=size {
                let row_end = texels.len() + width;
                for face in 0..6 {
                    texels.extend((-1..=size).map(|x| bordered_texel(cube, face, x, y)));
                }
                texels.resize(row_end, Vec4::W.into());
            }
        }
        Self { width, texels }
    }

    /// In texels.
    pub fn height(&self) -> usize {
        self.texels.len() / self.width
    }
}

/// A texel of a face, or of the next face if it is one beyond the edge.
fn bordered_texel(cube: CubeView<'_>, face: usize, x: i32, y: i32) -> Texel {
    let size = cube.size() as i32;
    if (0..size).contains(&x) && (0..size).contains(&y) {
        return cube.texel(((face as i32 * size + y) * size + x) as usize);
    }
    let place = (Vec2::new(x as f32, y as f32) + 0.5) * (2.0 / size as f32) - 1.0;
    cube.texel(texel_towards(FACES[face] * place.extend(1.0), cube.size()))
}
