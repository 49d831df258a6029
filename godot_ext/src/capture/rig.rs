//! Six viewports that draw a cube.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::rendering_server::{ViewportDebugDraw, ViewportUpdateMode};
use godot::classes::{Environment, RenderingServer, SubViewport, World3D};
use godot::prelude::*;
use ovenbird::environment::texel_direction;

use crate::convert::vector3;
use crate::server::Owned;

/// Each viewport has its own atlas for the shadows of lamps. The engine's default takes four times the
/// memory, for a view that is far larger.
const SHADOW_ATLAS_SIZE: i32 = 1024;
/// In pixels. At the default of 1, a view this small would get the coarsest form of every mesh, and
/// light would leak through the gaps.
const MESH_ERROR: f32 = 0.1;

/// The engine draws the most deeply nested viewports first, so the rig hangs under so many empty ones.
/// In Mobile and Compatibility, a view also gets the lamps and probes of any drawn before it in the frame.
const NESTING: usize = 4;
/// Not quite 0, since the engine divides by it.
const NO_EMISSION: f32 = 1e-6;

/// A cube to draw.
#[derive(Clone)]
pub struct View {
    pub world: Gd<World3D>,
    pub environment: Gd<Environment>,
    /// The cube's centre and its axes.
    pub transform: Transform3D,
    pub size: u32,
    pub near: f32,
    pub far: f32,
    pub layers: u32,
    /// These are taken out of `layers` when the cube is drawn. They may change while it waits.
    pub hidden_layers: Rc<Cell<u32>>,
    /// Draws every surface under white ambient light alone, which shows its colour.
    pub shows_albedo: bool,
}

pub struct Rig {
    pub size: u32,
    eyes: [Eye; 6],
    /// Empty ones, in place of the world's exposure, depth of field and effects.
    attributes: Owned,
    _compositor: Owned,
    _ancestors: Vec<Owned>,
}

struct Eye {
    /// It is in no tree. Only the node can set the threshold of mesh detail.
    viewport: Gd<SubViewport>,
    camera: Owned,
}

impl Drop for Eye {
    fn drop(&mut self) {
        self.viewport.clone().free();
    }
}

impl Rig {
    pub fn new(size: u32) -> Self {
        let mut server = RenderingServer::singleton();
        let attributes = Owned(server.camera_attributes_create());
        let compositor = Owned(server.compositor_create());
        let mut parent = Rid::Invalid;
        let ancestors = (0..NESTING).map(|_| {
            let viewport = Owned(server.viewport_create());
            server.viewport_set_parent_viewport(
                viewport.0,
                std::mem::replace(&mut parent, viewport.0),
            );
            server.viewport_set_active(viewport.0, true);
            viewport
        });
        let ancestors = ancestors.collect();
        let eyes = std::array::from_fn(|_| {
            let mut viewport = SubViewport::new_alloc();
            viewport.set_use_hdr_2d(true);
            viewport.set_size(Vector2i::splat(size as i32));
            viewport.set_mesh_lod_threshold(MESH_ERROR);
            viewport.set_positional_shadow_atlas_size(SHADOW_ATLAS_SIZE);
            let camera = Owned(server.camera_create());
            server.camera_set_camera_attributes(camera.0, attributes.0);
            server.camera_set_compositor(camera.0, compositor.0);
            let id = viewport.get_viewport_rid();
            server.viewport_set_parent_viewport(id, parent);
            server.viewport_attach_camera(id, camera.0);
            server.viewport_set_update_mode(id, ViewportUpdateMode::DISABLED);
            server.viewport_set_active(id, true);
            Eye { viewport, camera }
        });
        Self { size, eyes, attributes, _compositor: compositor, _ancestors: ancestors }
    }

    /// The view is drawn with the next frame, and must be kept until then.
    pub fn aim(&self, view: &View) {
        let mut server = RenderingServer::singleton();
        let shading = if view.shows_albedo {
            ViewportDebugDraw::UNSHADED
        } else {
            ViewportDebugDraw::DISABLED
        };
        // The exposure scales what glows, and not the ambient light that shows the albedo.
        let exposure = if view.shows_albedo { NO_EMISSION } else { 1.0 };
        server.camera_attributes_set_exposure(self.attributes.0, exposure, 1.0);
        for (face, Eye { viewport, camera }) in self.eyes.iter().enumerate() {
            server.camera_set_perspective(camera.0, 90.0, view.near, view.far);
            server.camera_set_transform(
                camera.0,
                view.transform * Transform3D::new(facing(face), Vector3::ZERO),
            );
            server.camera_set_cull_mask(camera.0, view.layers & !view.hidden_layers.get());
            server.camera_set_environment(camera.0, view.environment.get_rid());
            let id = viewport.get_viewport_rid();
            server.viewport_set_scenario(id, view.world.get_scenario());
            server.viewport_set_debug_draw(id, shading);
            server.viewport_set_update_mode(id, ViewportUpdateMode::ONCE);
        }
    }

    /// Lets go of the view's world, which may then be freed.
    pub fn rest(&self) {
        for eye in &self.eyes {
            let id = eye.viewport.get_viewport_rid();
            RenderingServer::singleton().viewport_set_scenario(id, Rid::Invalid);
        }
    }

    /// The editor draws a frame only after something on the server has been set.
    pub fn ask_for_frame(&self) {
        RenderingServer::singleton().camera_set_use_vertical_aspect(self.eyes[0].camera.0, false);
    }

    pub fn textures(&self) -> [Rid; 6] {
        let server = RenderingServer::singleton();
        self.eyes.each_ref().map(|eye| server.viewport_get_texture(eye.viewport.get_viewport_rid()))
    }
}

/// The camera that looks at a face, with that face's first row at its top.
fn facing(face: usize) -> Basis {
    let back = -texel_direction(1, face);
    let up = (texel_direction(2, 4 * face) - texel_direction(2, 4 * face + 2)).normalize();
    Basis::from_cols(vector3(up.cross(back)), vector3(up), vector3(back))
}
