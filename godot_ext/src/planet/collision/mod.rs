//! Static bodies for the ground near the viewers and the anchors.

mod body;

use std::time::Instant;

use body::Owned;
pub use body::{Body, Placement};
use godot::classes::{PhysicsServer3D, ProjectSettings};
use godot::prelude::*;
use ovenbird::glam::{DVec3, Vec3};
use ovenbird::terrain::{ChunkGrid, ChunkId, ChunkMesh, SolidGround, Streamer};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::convert::{clockwise, vectors};

/// In Godot Physics, about one ray in 20,000 slips between two triangles by rounding. So each is made
/// larger by this share, and overlaps the next.
const OVERLAP: f32 = 0.002;

/// One chunk on the physics server.
struct ChunkBody {
    // The body is dropped before its shape.
    body: Body,
    _shape: Owned,
    /// From the body's origin to its farthest vertex.
    reach: f32,
    /// The streamer's number for the surface that it was made from.
    version: Option<u64>,
}

#[derive(Default)]
pub struct Collision {
    pub ground: SolidGround,
    bodies: FxHashMap<ChunkId, ChunkBody>,
}

impl Collision {
    /// Has every body built again, for a new radius or grid.
    pub fn outdate(&mut self) {
        self.bodies.values_mut().for_each(|chunk| chunk.version = None);
    }

    /// Builds the missing bodies until the deadline if there is one, and then always at least one.
    /// Returns whether none is missing any more.
    pub fn update(
        &mut self,
        streamer: &Streamer,
        grid: &ChunkGrid,
        placement: &Placement,
        deadline: Option<Instant>,
    ) -> bool {
        let mut is_complete = true;
        let mut has_time = deadline.is_some();
        let mut unbuilt = Vec::new();
        for &id in self.ground.chunks() {
            let built = self.bodies.get(&id).map(|chunk| chunk.version);
            match streamer.current_surface(id) {
                Some((_, version)) if built == Some(Some(version)) => {}
                Some((surface, version)) if has_time => {
                    let mesh = grid.solid_mesh(id, surface, streamer.settings());
                    let chunk = ChunkBody::new(&mesh, grid, version, placement);
                    if let Some(old) = self.bodies.insert(id, chunk) {
                        placement.wake_near(old.body.origin, old.reach);
                    }
                    has_time = Some(Instant::now()) < deadline;
                }
                _ => {
                    is_complete = false;
                    unbuilt.extend(built.is_none().then_some(id));
                }
            }
        }
        if self.bodies.len() + unbuilt.len() > self.ground.chunks().len() {
            self.drop_spare_bodies(&unbuilt);
        }
        is_complete
    }

    /// An old body stays until what replaces it is there, so that nothing falls through meanwhile.
    fn drop_spare_bodies(&mut self, unbuilt: &[ChunkId]) {
        let line = |id: ChunkId| std::iter::successors(Some(id), |id| id.parent());
        let mut above_unbuilt = FxHashSet::default();
        for &id in unbuilt {
            // Above an ancestor that is in the set, all are.
            line(id).all(|above| above_unbuilt.insert(above));
        }
        let is_unbuilt = |id| above_unbuilt.contains(&id) && self.ground.contains(id);
        self.bodies.retain(|&id, _| {
            self.ground.contains(id) || above_unbuilt.contains(&id) || line(id).any(is_unbuilt)
        });
    }

    pub fn place(&self, placement: &Placement) {
        self.bodies.values().for_each(|chunk| chunk.body.place(placement));
    }

    pub fn is_solid_at(&self, position: DVec3) -> bool {
        self.ground.is_solid_at(position, |id| self.bodies.contains_key(&id))
    }
}

impl ChunkBody {
    fn new(mesh: &ChunkMesh, grid: &ChunkGrid, version: u64, placement: &Placement) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let mut corners: Vec<_> =
            clockwise(grid.triangles()).map(|index| mesh.positions[index as usize]).collect();
        // Jolt finds the edges that triangles share by their equal corners, and must keep them.
        let engine = ProjectSettings::singleton().get_setting("physics/3d/physics_engine");
        if ["DEFAULT", "GodotPhysics3D"].contains(&engine.to_string().as_str()) {
            corners.as_chunks_mut().0.iter_mut().for_each(widen);
        }
        let faces = vectors(corners);
        let shape = Owned(server.concave_polygon_shape_create());
        let data = vdict! { "faces" => &faces, "backface_collision" => false };
        server.shape_set_data(shape.0, &data.to_variant());
        let body = Body::new(shape.0, Transform3D::IDENTITY, mesh.origin, placement);
        let reach = mesh.positions.iter().map(|position| position.length()).fold(0.0, f32::max);
        Self { body, _shape: shape, reach, version: Some(version) }
    }
}

fn widen(triangle: &mut [Vec3; 3]) {
    let middle = triangle.iter().sum::<Vec3>() / 3.0;
    *triangle = triangle.map(|corner| corner + (corner - middle) * OVERLAP);
}
