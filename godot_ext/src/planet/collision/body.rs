//! A static body on the physics server, at a point of a planet.

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{PhysicsServer3D, PhysicsShapeQueryParameters3D, ProjectSettings};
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

/// The most bodies that are looked at round one chunk, its neighbours and their trees included.
const MOST_WOKEN: i32 = 1024;

impl Placement {
    /// Wakes the bodies within `reach` of a point of the planet. Jolt lets a body sleep on when the
    /// ground under it is replaced, so it would hang over a new crater.
    pub fn wake_near(&self, point: DVec3, reach: f32) {
        // Physics on a thread of its own cannot be queried outside its step.
        if ProjectSettings::singleton()
            .get_setting("physics/3d/run_on_separate_thread")
            .booleanize()
        {
            return;
        }
        let mut server = PhysicsServer3D::singleton();
        let Some(mut state) = server.space_get_direct_state(self.physics_space) else { return };
        let sphere = Owned(server.sphere_shape_create());
        server.shape_set_data(sphere.0, &reach.to_variant());
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_shape_rid(sphere.0);
        query.set_transform(self.space.frame_at(point));
        for found in state.intersect_shape_ex(&query).max_results(MOST_WOKEN).done().iter_shared() {
            if let Ok(body) = found.get_or_nil("rid").try_to::<Rid>()
                && server.body_get_mode(body).ord() >= BodyMode::RIGID.ord()
            {
                server.body_set_state(body, BodyState::SLEEPING, &false.to_variant());
            }
        }
    }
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
    pub origin: DVec3,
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
