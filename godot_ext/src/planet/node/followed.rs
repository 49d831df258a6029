//! The nodes that a planet follows.

use godot::prelude::*;

/// By id, since the nodes may be freed first.
#[derive(Default)]
pub struct Followed {
    pub viewers: Vec<InstanceId>,
    /// Each with its own distance, if it has one.
    pub anchors: Vec<(InstanceId, Option<f64>)>,
}
