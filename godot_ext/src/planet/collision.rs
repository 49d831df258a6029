//! Static bodies for the ground near the viewer.

use std::collections::HashMap;
use std::time::Instant;

use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::prelude::*;
use ovenbird::terrain::{ChunkGrid, ChunkId, Streamer};

use super::drawing::clockwise;
use crate::convert::{vector3, vectors};

/// The node's state that the bodies follow.
#[derive(Clone, Copy, PartialEq)]
pub struct Placement {
    pub planet: Transform3D,
    pub layer: u32,
}

/// One chunk on the physics server.
struct ChunkBody {
    body: Rid,
    shape: Rid,
    origin: Vector3,
    /// What the server was last told. `None` until the body is in the space.
    placed: Option<Placement>,
    is_outdated: bool,
}

impl Drop for ChunkBody {
    fn drop(&mut self) {
        [self.body, self.shape]
            .into_iter()
            .for_each(|rid| PhysicsServer3D::singleton().free_rid(rid));
    }
}

pub struct Collision {
    space: Rid,
    /// What a ray or a body is told that it hit.
    owner: InstanceId,
    bodies: HashMap<ChunkId, ChunkBody>,
}

impl Collision {
    pub fn new(space: Rid, owner: InstanceId) -> Self {
        Self { space, owner, bodies: HashMap::new() }
    }

    pub fn outdate(&mut self, id: ChunkId) {
        self.bodies.entry(id).and_modify(|chunk| chunk.is_outdated = true);
    }

    /// Builds the missing bodies of `near` until the deadline, and always at least one. Returns
    /// whether none is missing any more.
    pub fn update(
        &mut self,
        near: &[ChunkId],
        streamer: &Streamer,
        grid: &ChunkGrid,
        deadline: Instant,
    ) -> bool {
        // Reversed, so that the nearest is popped first.
        let mut missing: Vec<_> = near
            .iter()
            .rev()
            .copied()
            .filter(|id| self.bodies.get(id).is_none_or(|chunk| chunk.is_outdated))
            .collect();
        while let Some(id) = missing.pop() {
            self.bodies.extend(self.build(id, streamer, grid).map(|chunk| (id, chunk)));
            if Instant::now() >= deadline {
                break;
            }
        }
        // An old body stays until what replaces it is there, so that nothing falls through meanwhile.
        let overlap = |a: ChunkId, b: ChunkId| a.ancestor_at(b.depth()) == b.ancestor_at(a.depth());
        self.bodies
            .retain(|id, _| near.contains(id) || missing.iter().any(|&other| overlap(*id, other)));
        missing.is_empty()
    }

    pub fn place(&mut self, placement: Placement) {
        for chunk in self.bodies.values_mut().filter(|chunk| chunk.placed != Some(placement)) {
            chunk.placed = Some(placement);
            let mut server = PhysicsServer3D::singleton();
            server.body_set_state(
                chunk.body,
                BodyState::TRANSFORM,
                &placement.planet.translated_local(chunk.origin).to_variant(),
            );
            server.body_set_collision_layer(chunk.body, placement.layer);
            server.body_set_space(chunk.body, self.space);
        }
    }

    fn build(&self, id: ChunkId, streamer: &Streamer, grid: &ChunkGrid) -> Option<ChunkBody> {
        let mesh = grid.mesh(id, streamer.surface(id)?, streamer.settings());
        let faces =
            vectors(clockwise(grid.ground_triangles()).map(|index| mesh.positions[index as usize]));
        let mut server = PhysicsServer3D::singleton();
        let shape = server.concave_polygon_shape_create();
        let body = server.body_create();
        server.shape_set_data(
            shape,
            &vdict! { "faces" => &faces, "backface_collision" => false }.to_variant(),
        );
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_add_shape(body, shape);
        server.body_attach_object_instance_id(body, self.owner.to_i64() as u64);
        Some(ChunkBody {
            body,
            shape,
            origin: vector3(mesh.origin.as_vec3()),
            placed: None,
            is_outdated: false,
        })
    }
}
