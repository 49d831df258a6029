//! The add-on's shaders, which are loaded from its folder wherever that has been put.

use std::collections::BTreeMap;

use godot::classes::{GDExtensionManager, ResourceLoader, Shader};
use godot::prelude::*;
use parking_lot::Mutex;

use crate::sent::Sent;

pub const SURFACE: &str = "baked_surface.gdshader";
pub const SKY: &str = "baked_sky.gdshader";
/// The material of a planet that has none of its own.
pub const GROUND: &str = "ground_material.tres";
pub const DISTANCES: &str = "capture_distances.gdshader";
pub const PROXY: &str = "probe_proxy.gdshader";

/// By their file's name, or by their code. Materials hold only their ids, so they are kept until exit.
static KEPT: Mutex<BTreeMap<String, Sent<Gd<Shader>>>> = Mutex::new(BTreeMap::new());

/// The `shaders` folder beside the add-on's `.gdextension` file.
pub fn folder() -> GString {
    let extensions = GDExtensionManager::singleton().get_loaded_extensions();
    let mut folders =
        extensions.as_slice().iter().map(|file| file.get_base_dir().path_join("shaders"));
    let is_ours = |folder: &GString| ResourceLoader::singleton().exists(&folder.path_join(SURFACE));
    // If the folder has been deleted, the engine's error then names where it belongs.
    folders.find(is_ours).unwrap_or_else(|| "res://addons/ovenbird/shaders".into())
}

/// One of the files above, on the rendering server.
pub fn rid(file: &str) -> Rid {
    kept(file, || try_load(&folder().path_join(file)).unwrap_or_default())
}

/// The shader of this code, followed by one of the add-on's includes.
pub fn with_include(code: &str, include: &str) -> Rid {
    kept(code, || {
        let path = folder().path_join(include).to_string().replace('"', "\\\"");
        let mut shader = Shader::new_gd();
        shader.set_code(&format!("{code}\n#include \"{path}\"\n"));
        shader
    })
}

fn kept(key: &str, make: impl FnOnce() -> Gd<Shader>) -> Rid {
    let found = KEPT.lock().get(key).map(|shader| shader.0.clone());
    // The lock is not held while loading, which may wait for another thread.
    let shader = found.unwrap_or_else(|| {
        let made = Sent(make());
        KEPT.lock().entry(key.to_owned()).or_insert(made).0.clone()
    });
    shader.get_rid()
}

/// Frees the shaders, which must happen before the rendering server goes.
pub fn release() {
    KEPT.lock().clear();
}
