//! Things on the rendering server that no node or resource owns.

use godot::classes::RenderingServer;
use godot::prelude::*;

/// Frees its id when it is dropped.
#[derive(Debug)]
pub struct Owned(pub Rid);

impl Drop for Owned {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

/// A new material with this shader.
pub fn material(shader: Rid) -> Owned {
    let mut server = RenderingServer::singleton();
    let material = Owned(server.material_create());
    server.material_set_shader(material.0, shader);
    material
}

pub fn set_uniform(material: Rid, name: &str, value: impl ToGodot) {
    RenderingServer::singleton().material_set_param(material, name, &value.to_variant());
}

/// With no texture, the uniform goes back to its default.
pub fn set_texture(material: Rid, name: &str, texture: Option<Rid>) {
    set_uniform(material, name, texture.map_or(Variant::nil(), |texture| texture.to_variant()));
}
