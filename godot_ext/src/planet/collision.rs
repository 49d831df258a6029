//! Static bodies for the ground near the viewer.

use std::collections::HashMap;
use std::time::Instant;

use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::prelude::*;
use ovenbird::terrain::{ChunkGrid, ChunkId, Streamer};

use super::drawing::clockwise;
use crate::convert::{vector3, vectors};

/// All that the bodies depend on but the ground.
#[derive(Clone, Copy, PartialEq)]
pub struct Placement {
    pub planet: Transform3D,
    pub layer: u32,
}

struct Patch {
    body: Rid,
    shape: Rid,
    origin: Vector3,
    placed: Option<Placement>,
    is_outdated: bool,
}

impl Drop for Patch {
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
    patches: HashMap<ChunkId, Patch>,
}

impl Collision {
    pub fn new(space: Rid, owner: InstanceId) -> Self {
        Self { space, owner, patches: HashMap::new() }
    }

    pub fn outdate(&mut self, id: ChunkId) {
        self.patches.entry(id).and_modify(|patch| patch.is_outdated = true);
    }

    /// Works towards a body for each of `near`, by at least one. Returns whether all have theirs.
    pub fn update(
        &mut self,
        near: &[ChunkId],
        streamer: &Streamer,
        grid: &ChunkGrid,
        deadline: Instant,
    ) -> bool {
        let mut missing: Vec<_> = near
            .iter()
            .rev()
            .copied()
            .filter(|id| self.patches.get(id).is_none_or(|patch| patch.is_outdated))
            .collect();
        while let Some(id) = missing.pop() {
            self.patches.extend(self.build(id, streamer, grid).map(|patch| (id, patch)));
            if Instant::now() >= deadline {
                break;
            }
        }
        // An old patch stays until what replaces it is there, so that nothing falls through meanwhile.
        let overlap = |a: ChunkId, b: ChunkId| a.ancestor_at(b.depth()) == b.ancestor_at(a.depth());
        self.patches
            .retain(|id, _| near.contains(id) || missing.iter().any(|&other| overlap(*id, other)));
        missing.is_empty()
    }

    pub fn place(&mut self, placement: Placement) {
        for patch in self.patches.values_mut().filter(|patch| patch.placed != Some(placement)) {
            patch.placed = Some(placement);
            let mut server = PhysicsServer3D::singleton();
            server.body_set_state(
                patch.body,
                BodyState::TRANSFORM,
                &placement.planet.translated_local(patch.origin).to_variant(),
            );
            server.body_set_collision_layer(patch.body, placement.layer);
            server.body_set_space(patch.body, self.space);
        }
    }

    fn build(&self, id: ChunkId, streamer: &Streamer, grid: &ChunkGrid) -> Option<Patch> {
        let (mesh, mut server) = (
            grid.mesh(id, streamer.surface(id)?, streamer.settings()),
            PhysicsServer3D::singleton(),
        );
        let faces =
            vectors(clockwise(grid.ground_triangles()).map(|index| mesh.positions[index as usize]));
        let (shape, body) = (server.concave_polygon_shape_create(), server.body_create());
        server.shape_set_data(
            shape,
            &vdict! { "faces" => &faces, "backface_collision" => false }.to_variant(),
        );
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_add_shape(body, shape);
        server.body_attach_object_instance_id(body, self.owner.to_i64() as u64);
        Some(Patch {
            body,
            shape,
            origin: vector3(mesh.origin.as_vec3()),
            placed: None,
            is_outdated: false,
        })
    }
}
