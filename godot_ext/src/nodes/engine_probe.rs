//! Brings a probe's result to stock materials, through one of Godot's own reflection probes.
//!
//! No call writes to the engine's atlas of reflections. So its probe captures a small box that shows the
//! result, on a layer that nothing else sees.

use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::node::InternalMode;
use godot::classes::{BoxMesh, MeshInstance3D, ReflectionProbe, RenderingServer};
use godot::prelude::*;

use crate::lighting::{ProbeLayer, Uniforms};
use crate::server::{self, Owned};
use crate::shaders;
use crate::stage::layers;

/// In metres. The engine's near plane there is at 0.01.
const PROXY_SIZE: f32 = 0.1;
/// The engine's box is so much larger on each side, so that it takes in walls that lie on ours.
const MARGIN: f32 = 0.02;

/// All that the engine's probe depends on.
#[derive(Clone, PartialEq)]
pub struct Appearance {
    pub lighting: Uniforms,
    /// It is here only to be compared: it changes whenever the result's data does.
    pub layer: ProbeLayer,
    pub size: Vector3,
    pub origin_offset: Vector3,
    pub is_projected: bool,
    pub is_interior: bool,
    pub fade_distance: f32,
    pub layers: u32,
}

pub struct EngineProbe {
    probe: Gd<ReflectionProbe>,
    proxy: Gd<MeshInstance3D>,
    material: Owned,
    appearance: Option<Appearance>,
}

impl EngineProbe {
    pub fn new(parent: &mut Node) -> Self {
        let material = server::material(shaders::rid(shaders::PROXY));
        let mut mesh = BoxMesh::new_gd();
        mesh.set_size(Vector3::splat(PROXY_SIZE));
        let mut proxy = MeshInstance3D::new_alloc();
        proxy.set_mesh(&mesh);
        proxy.set_layer_mask(layers::PROXY);
        proxy.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        proxy.set_gi_mode(GiMode::DISABLED);
        RenderingServer::singleton()
            .instance_geometry_set_material_override(proxy.get_instance(), material.0);

        let mut probe = ReflectionProbe::new_alloc();
        probe.set_reflection_mask(layers::STOCK);
        // Mobile doubles a probe's reflections, as if it had halved them to store them, and it has not.
        if RenderingServer::singleton().get_current_rendering_method() == "mobile" {
            probe.set_intensity(0.5);
        }
        probe.add_child(&proxy);
        parent.add_child_ex(&probe).internal(InternalMode::BACK).done();
        Self { probe, proxy, material, appearance: None }
    }

    pub fn show(&mut self, appearance: Appearance) {
        if self.appearance.as_ref() == Some(&appearance) {
            return;
        }
        appearance.lighting.apply(self.material.0, None);
        self.proxy.set_position(appearance.origin_offset);
        let probe = &mut self.probe;
        probe.set_size(appearance.size + Vector3::splat(2.0 * MARGIN));
        probe.set_origin_offset(appearance.origin_offset);
        probe.set_enable_box_projection(appearance.is_projected);
        probe.set_as_interior(appearance.is_interior);
        probe.set_blend_distance(appearance.fade_distance.max(0.0));
        probe.set_layer_mask(appearance.layers);
        // Setting this also makes the engine capture again.
        probe.set_cull_mask(layers::PROXY);
        self.appearance = Some(appearance);
    }

    /// Without this, its nodes are freed with the parent.
    pub fn free(self, parent: &mut Node) {
        parent.remove_child(&self.probe);
        self.probe.free();
    }
}
