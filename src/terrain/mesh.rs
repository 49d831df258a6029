//! A chunk as triangles.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{ChunkId, StreamSettings, Surface};

/// How far a skirt hangs, as a share of its chunk's edge. That closes the gap beside a neighbour
/// four levels coarser. The chunk's relief is added, since that neighbour may have smoothed a cliff away.
const SKIRT_DROP: f64 = 0.5;

/// The vertices and triangles that every chunk of a planet shares. Triangles wind anticlockwise seen
/// from outside. A skirt hangs from each border, since neighbours never agree exactly there.
#[derive(Debug, Clone, PartialEq)]
pub struct ChunkGrid {
    uvs: Vec<Vec2>,
    /// The ground's vertices along the border, in order. After the ground's, `uvs` has one skirt
    /// vertex under each of them.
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
        // Row y has n + 1 - y vertices, so the rows before it have y (2n + 3 - y) / 2 between them.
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
            let top_from = border[from as usize];
            let top_to = border[to as usize];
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
        let on_ground = |uv: DVec2| PolarPoint {
            direction: corners.direction(uv),
            radius: settings.radius * settings.ground_radius(surface.height_at(uv)),
        };
        let ground_uvs = &self.uvs[..self.uvs.len() - self.border.len()];
        let mut points: Vec<_> = ground_uvs.iter().map(|uv| on_ground(uv.as_dvec2())).collect();

        let skirt_scale = 1.0 - SKIRT_DROP * corners.edge();
        let [low, high] = surface.height_range().map(|height| settings.ground_radius(height));
        let relief = settings.radius * (high - low).abs();
        for &index in &self.border {
            let top = points[index as usize];
            points.push(PolarPoint { radius: (top.radius * skirt_scale - relief).max(0.0), ..top });
        }

        let centroid = DVec2::splat(1.0 / 3.0);
        let origin = on_ground(centroid).position();
        ChunkMesh {
            origin,
            positions: points.iter().map(|point| (point.position() - origin).as_vec3()).collect(),
            directions: points.iter().map(|point| point.direction.as_vec3()).collect(),
        }
    }
}

/// A point as a unit direction and a distance from the planet's centre.
#[derive(Clone, Copy)]
struct PolarPoint {
    direction: DVec3,
    radius: f64,
}

impl PolarPoint {
    fn position(self) -> DVec3 {
        self.direction * self.radius
    }
}
