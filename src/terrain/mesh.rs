//! A chunk as triangles.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{ChunkId, StreamSettings, Surface};

/// How far a skirt hangs, in edges of its chunk: enough beside a neighbour four levels coarser.
/// It hangs by the chunk's relief too, since that neighbour may have smoothed a cliff away.
const SKIRT: f64 = 0.5;

/// The vertices and triangles that every chunk of a planet shares. Triangles wind anticlockwise seen
/// from outside. A skirt hangs from each border, since neighbours never agree exactly there.
#[derive(Debug, Clone, PartialEq)]
pub struct ChunkGrid {
    uvs: Vec<Vec2>,
    /// The ground's vertices come first, then one under each of these.
    border: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

/// One chunk's vertices, in the order of [`ChunkGrid::uvs`].
#[derive(Debug, Clone, PartialEq)]
pub struct ChunkMesh {
    /// A point of the ground, in the planet's space.
    pub origin: DVec3,
    /// Relative to `origin`, so that deep chunks keep their shape in f32.
    pub positions: Vec<Vec3>,
    /// The unit direction of each from the planet's centre.
    pub directions: Vec<Vec3>,
}

impl ChunkGrid {
    /// The grid with `chunk_res` segments along an edge, and at least one.
    pub fn new(chunk_res: u32) -> Self {
        let n = chunk_res.max(1);
        let at = |x: u32, y: u32| y * (2 * n + 3 - y) / 2 + x;
        let lattice = |last: u32| (0..=last).flat_map(move |y| (0..=last - y).map(move |x| (x, y)));
        let mut uvs: Vec<_> =
            lattice(n).map(|(x, y)| Vec2::new(x as f32, y as f32) / n as f32).collect();
        let mut triangles = Vec::new();
        for (x, y) in lattice(n - 1) {
            triangles.push([at(x, y), at(x + 1, y), at(x, y + 1)]);
            if x + y + 1 < n {
                triangles.push([at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)]);
            }
        }

        let border: Vec<_> = (0..n)
            .map(|i| at(i, 0))
            .chain((0..n).map(|i| at(n - i, i)))
            .chain((0..n).map(|i| at(0, n - i)))
            .collect();
        let first_below = uvs.len() as u32;
        for (from, to) in (0..3 * n).map(|i| (i, (i + 1) % (3 * n))) {
            let (top_from, top_to) = (border[from as usize], border[to as usize]);
            uvs.push(uvs[top_from as usize]);
            triangles.extend([
                [top_to, top_from, first_below + from],
                [top_to, first_below + from, first_below + to],
            ]);
        }
        Self { uvs, border, triangles }
    }

    /// Each vertex's place on its tile, as [`Surface::blend_at`] takes it.
    pub fn uvs(&self) -> &[Vec2] {
        &self.uvs
    }

    /// The ground's triangles, then the skirts'.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The ground's alone.
    pub fn ground_triangles(&self) -> &[[u32; 3]] {
        &self.triangles[..self.triangles.len() - 2 * self.border.len()]
    }

    /// Lays the grid over a chunk, at the radius and the height scale of `settings`.
    pub fn mesh(&self, id: ChunkId, surface: &Surface, settings: &StreamSettings) -> ChunkMesh {
        let corners = id.corners();
        let place = |uv: DVec2| {
            (corners.direction(uv), settings.radius * settings.level(surface.height_at(uv)))
        };
        let mut places: Vec<_> = self.uvs[..self.uvs.len() - self.border.len()]
            .iter()
            .map(|uv| place(uv.as_dvec2()))
            .collect();
        let hung = 1.0 - SKIRT * corners.edge();
        let [low, high] = surface.height_range().map(|height| settings.level(height));
        let relief = settings.radius * (high - low).abs();
        for &top in &self.border {
            let (direction, radius) = places[top as usize];
            places.push((direction, (radius * hung - relief).max(0.0)));
        }
        let (direction, radius) = place(DVec2::splat(1.0 / 3.0));
        let origin = direction * radius;
        let vertex = |(direction, radius): (DVec3, f64)| {
            ((direction * radius - origin).as_vec3(), direction.as_vec3())
        };
        let (positions, directions) = places.into_iter().map(vertex).unzip();
        ChunkMesh { origin, positions, directions }
    }
}
