//! Instances of one mesh on the rendering server, which is told only what changes.

use godot::classes::RenderingServer;
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting};
use godot::prelude::*;

use crate::server::Owned;

/// The settings that a `GeometryInstance3D` would have.
#[derive(Clone, Copy, PartialEq)]
pub struct Appearance {
    pub is_visible: bool,
    pub layers: u32,
    pub casts_shadows: bool,
}

pub struct Batch {
    instance: Owned,
    multimesh: Owned,
    bounds: Option<Aabb>,
    frame: Option<Transform3D>,
    appearance: Option<Appearance>,
}

impl Batch {
    /// `material` may be invalid, to keep the mesh's own.
    pub fn new(
        mesh: Rid,
        capacity: usize,
        has_custom_data: bool,
        material: Rid,
        scenario: Rid,
    ) -> Self {
        let mut server = RenderingServer::singleton();
        let multimesh = Owned(server.multimesh_create());
        server
            .multimesh_allocate_data_ex(
                multimesh.0,
                capacity as i32,
                MultimeshTransformFormat::TRANSFORM_3D,
            )
            .custom_data_format(has_custom_data)
            .done();
        server.multimesh_set_mesh(multimesh.0, mesh);
        let instance = Owned(server.instance_create2(multimesh.0, scenario));
        server.instance_geometry_set_material_override(instance.0, material);
        Self { instance, multimesh, bounds: None, frame: None, appearance: None }
    }

    /// For instances that a shader moves, whose bounds the server cannot work out.
    pub fn set_bounds(&mut self, bounds: Aabb) {
        if self.bounds.replace(bounds) != Some(bounds) {
            RenderingServer::singleton().multimesh_set_custom_aabb(self.multimesh.0, bounds);
        }
    }

    /// `numbers` fill the whole capacity, of which the first `count` are drawn.
    pub fn set_instances(&mut self, numbers: &PackedFloat32Array, count: usize) {
        let mut server = RenderingServer::singleton();
        server.multimesh_set_visible_instances(self.multimesh.0, count as i32);
        server.multimesh_set_buffer(self.multimesh.0, numbers);
    }

    pub fn place(&mut self, frame: Transform3D, appearance: Appearance) {
        let instance = self.instance.0;
        if self.frame.replace(frame) != Some(frame) {
            RenderingServer::singleton().instance_set_transform(instance, frame);
        }
        if self.appearance.replace(appearance) != Some(appearance) {
            let mut server = RenderingServer::singleton();
            let shadows = if appearance.casts_shadows {
                ShadowCastingSetting::ON
            } else {
                ShadowCastingSetting::OFF
            };
            server.instance_set_visible(instance, appearance.is_visible);
            server.instance_set_layer_mask(instance, appearance.layers);
            server.instance_geometry_set_cast_shadows_setting(instance, shadows);
        }
    }
}
