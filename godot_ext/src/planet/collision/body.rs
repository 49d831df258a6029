//! A static body on the physics server, at a point of a planet.

use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::prelude::*;
use ovenbird::glam::DVec3;

use crate::planet::space::Space;

/// What all the bodies of a planet follow.
#[derive(Clone, Copy, PartialEq)]
pub struct Placement {
    pub space: Space,
    pub layer: u32,
    pub physics_space: Rid,
    /// What a ray or a body is told that it hit.
    pub owner: InstanceId,
}

/// Frees its id when it is dropped.
pub struct Owned(pub Rid);

impl Drop for Owned {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.0);
    }
}

pub struct Body {
    body: Owned,
    origin: DVec3,
}

impl Body {
    /// `origin` is in the planet's space, and `shape_transform` is measured from it.
    pub fn new(
        shape: Rid,
        shape_transform: Transform3D,
        origin: DVec3,
        placement: &Placement,
    ) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let rid = server.body_create();
        server.body_set_mode(rid, BodyMode::STATIC);
        server.body_add_shape_ex(rid, shape).transform(shape_transform).done();
        server.body_attach_object_instance_id(rid, placement.owner.to_i64() as u64);
        let body = Self { body: Owned(rid), origin };
        body.place(placement);
        server.body_set_space(rid, placement.physics_space);
        body
    }

    pub fn place(&self, placement: &Placement) {
        let mut server = PhysicsServer3D::singleton();
        let transform = placement.space.frame_at(self.origin);
        server.body_set_state(self.body.0, BodyState::TRANSFORM, &transform.to_variant());
        server.body_set_collision_layer(self.body.0, placement.layer);
    }
}
