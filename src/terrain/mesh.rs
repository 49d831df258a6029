//! A chunk as triangles.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{ChunkId, Corners, StreamSettings, Surface};

/// How far a skirt hangs, as a share of its chunk's edge. That closes the gap beside a neighbour
/// four levels coarser. The chunk's relief is added, since that neighbour may have smoothed a cliff away.
const SKIRT_DROP: f64 = 0.5;

/// How far a collision mesh's flange reaches out under its neighbour, as a share of a segment. It
/// catches a ray that meets the hairline between two chunks.
const FLANGE_REACH: f32 = 0.1;

/// The vertices and triangles that every chunk of a planet shares. Triangles wind anticlockwise seen
/// from outside. A skirt hangs from each border, since neighbours never agree exactly there.
#[derive(Debug, Clone, PartialEq)]
pub struct ChunkGrid {
    uvs: Vec<Vec2>,
    /// The ground's vertices along the border, in order. After the ground's, `uvs` has one skirt
    /// vertex under each of them.
    border: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    chunk_res: u32,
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
        let at = |x: u32, y: u32| vertex_index(n, x, y);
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
        Self { uvs, border, triangles, chunk_res: n }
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
        let on_ground = |uv: DVec2| PolarPoint::on(&corners, surface, uv, settings);
        let points = self.ground_uvs().map(on_ground).collect();
        self.with_skirt(points, on_ground(CENTROID).position(), corners.edge(), settings.radius)
    }

    /// The same vertices where they lie on the parent's mesh. The four children's together have exactly
    /// the parent's shape, so moving from these to a chunk's own shows no jump.
    pub fn mesh_on_parent(
        &self,
        id: ChunkId,
        parent: &Surface,
        settings: &StreamSettings,
    ) -> ChunkMesh {
        let corners = id.parent().unwrap_or(id).corners();
        let n = f64::from(self.chunk_res);
        let mut known = vec![None; self.uvs.len()];
        let mut parent_vertex = |at: DVec2| {
            let index = vertex_index(self.chunk_res, at.x as u32, at.y as u32) as usize;
            *known[index].get_or_insert_with(|| {
                PolarPoint::on(&corners, parent, at / n, settings).position()
            })
        };
        let on_parent = |uv: DVec2| {
            // Each vertex is one of the parent's, or halfway along one of its edges. Those that are not
            // along an axis run from lower right to upper left.
            let at = (id.uv_in_parent(uv) * n * 2.0).round() / 2.0;
            let [low, high] = [at.floor(), at.ceil()];
            let ends = [DVec2::new(high.x, low.y), DVec2::new(low.x, high.y)];
            let position = parent_vertex(ends[0]).midpoint(parent_vertex(ends[1]));
            let (direction, radius) = position.normalize_and_length();
            PolarPoint { direction, radius }
        };
        let points: Vec<_> = self.ground_uvs().map(on_parent).collect();
        let origin = points[0].position();
        self.with_skirt(points, origin, corners.edge() / 2.0, settings.radius)
    }

    /// A chunk for collision, with the [`triangles`](Self::triangles) of any other mesh. In place of the
    /// skirt it has a short flange that slopes out under its neighbours.
    pub fn solid_mesh(
        &self,
        id: ChunkId,
        surface: &Surface,
        settings: &StreamSettings,
    ) -> ChunkMesh {
        let mut mesh = self.mesh(id, surface, settings);
        let segment = (settings.radius * id.corners().edge()) as f32 / self.chunk_res as f32;
        for (below, &top) in (self.uvs.len() - self.border.len()..).zip(&self.border) {
            let position = mesh.positions[top as usize];
            let up = mesh.directions[top as usize];
            let outwards = position.reject_from_normalized(up).normalize_or_zero();
            mesh.positions[below] = position + (outwards * FLANGE_REACH - up) * segment;
        }
        mesh
    }

    fn ground_uvs(&self) -> impl Iterator<Item = DVec2> {
        // The f32 coordinates are put back on the lattice, or a border would miss its neighbour's.
        let n = f64::from(self.chunk_res);
        let ground = &self.uvs[..self.uvs.len() - self.border.len()];
        ground.iter().map(move |uv| (uv.as_dvec2() * n + 0.5).as_uvec2().as_dvec2() / n)
    }

    /// Hangs a skirt from the ground's `points`. `edge` is the chunk's, on the unit sphere.
    fn with_skirt(
        &self,
        mut points: Vec<PolarPoint>,
        origin: DVec3,
        edge: f64,
        radius: f64,
    ) -> ChunkMesh {
        let radii = || points.iter().map(|point| point.radius);
        let relief = radii().fold(0.0, f64::max) - radii().fold(f64::MAX, f64::min);
        let drop = SKIRT_DROP * edge * radius + relief;
        for &index in &self.border {
            let top = points[index as usize];
            points.push(PolarPoint { radius: (top.radius - drop).max(0.0), ..top });
        }
        ChunkMesh {
            origin,
            positions: points.iter().map(|point| (point.position() - origin).as_vec3()).collect(),
            directions: points.iter().map(|point| point.direction.as_vec3()).collect(),
        }
    }
}

const CENTROID: DVec2 = DVec2::splat(1.0 / 3.0);

/// Row y has n + 1 - y vertices, so the rows before it have y (2n + 3 - y) / 2 between them.
fn vertex_index(n: u32, x: u32, y: u32) -> u32 {
    y * (2 * n + 3 - y) / 2 + x
}

/// A point as a unit direction and a distance from the planet's centre.
#[derive(Clone, Copy)]
struct PolarPoint {
    direction: DVec3,
    radius: f64,
}

impl PolarPoint {
    fn on(corners: &Corners, surface: &Surface, uv: DVec2, settings: &StreamSettings) -> Self {
        Self {
            direction: corners.direction(uv),
            radius: settings.radius * settings.ground_radius(surface.height_at(uv)),
        }
    }

    fn position(self) -> DVec3 {
        self.direction * self.radius
    }
}
