//! What the add-on's nodes tell their stage each frame.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use godot::classes::Image;
use godot::prelude::*;
use ovenbird::probes::ProbeGrid;

use crate::lighting::{ProbeLayer, Uniforms};

#[derive(Default)]
pub struct Gathered {
    /// By the `BakedLighting` node.
    pub lightings: BTreeMap<InstanceId, Lighting>,
    pub probes: Vec<ProbeBox>,
    pub volumes: Vec<VolumeBox>,
    /// The `BakedProbe` nodes, with those that have no result yet.
    pub probe_nodes: usize,
}

pub struct Lighting {
    pub uniforms: Uniforms,
    pub warnings: Warnings,
}

/// What a `BakedLighting` could not do. Each lasts as long as the material that it is about keeps it.
pub type Warnings = Rc<RefCell<Vec<std::rc::Weak<str>>>>;

/// A box of light in the world.
#[derive(Clone, Copy)]
pub struct Placed {
    /// Without scale.
    pub transform: Transform3D,
    pub half_size: Vector3,
    pub blend_distance: f32,
    pub fade_distance: f32,
    pub energy: f32,
    /// Below 1 while one bake fades into another. Each of the two is then a box.
    pub share: f32,
}

pub struct ProbeBox {
    pub placed: Placed,
    pub layer: ProbeLayer,
    pub origin_offset: Vector3,
    pub is_projected: bool,
}

pub struct VolumeBox {
    pub placed: Placed,
    pub grid: ProbeGrid,
    /// Of `probes::Tiles`.
    pub tiles: Gd<Image>,
}

impl Placed {
    /// It is 0 inside.
    pub fn distance_to(&self, point: Vector3) -> f32 {
        let local = self.transform.basis.transposed() * (point - self.transform.origin);
        (local.abs() - self.half_size).coord_max(Vector3::ZERO).length()
    }
}
