//! What a planet remembers of places in the world.

use godot::prelude::*;
use ovenbird::glam::DVec3;

/// By id, since the nodes may be freed first.
#[derive(Default)]
pub struct Followed {
    pub viewers: Vec<InstanceId>,
    /// Each with its own distance, if it has one.
    pub anchors: Vec<(InstanceId, Option<f64>)>,
}

/// The planet's centre in the world, which the node's own position can only come near.
#[derive(Clone, Copy)]
pub struct PreciseCentre {
    pub centre: DVec3,
    /// It holds for as long as the node stays here.
    pub global_position: Vector3,
}
