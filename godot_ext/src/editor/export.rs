//! Puts the files that a game bakes from into its export, as they are.
//!
//! Godot exports only a picture's imported form, which has lost its sun, its sixteen bits, its gain
//! map and its profile, and it leaves out the formats that it does not know.

use std::collections::HashSet;

use godot::classes::{DirAccess, EditorExportPlugin, FileAccess, IEditorExportPlugin};
use godot::prelude::*;

use super::named::Named;
use crate::game_file::GameFile;
use crate::shaders;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
pub struct OvenbirdExportPlugin {
    /// The files that are in this export as they are, by our doing or the engine's.
    packed: HashSet<String>,
    /// The imported files that have gone by while nothing was known to bake.
    imported: Vec<String>,
    /// Whether anything in this export may bake lighting from a picture.
    bakes_lighting: bool,
    base: Base<EditorExportPlugin>,
}

impl OvenbirdExportPlugin {
    fn pack(&mut self, path: String) {
        if self.packed.insert(path.clone()) {
            self.base_mut().add_file(&path, &FileAccess::get_file_as_bytes(&path), false);
        }
    }
}

#[godot_api]
impl IEditorExportPlugin for OvenbirdExportPlugin {
    /// Plugins run in the order of their names. This one must come before the engine's "GDScript",
    /// which hides each script from the plugins after it.
    fn get_name(&self) -> GString {
        "Baking sources for Ovenbird".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        self.packed.clear();
        self.imported.clear();
        self.bakes_lighting = false;
        // The library loads these by itself, so an export of chosen scenes would leave them out.
        let folder = shaders::folder();
        for name in DirAccess::get_files_at(&folder)
            .as_slice()
            .iter()
            .filter(|name| !name.ends_with(".uid"))
        {
            self.pack(folder.path_join(name).to_string());
        }
    }

    fn export_file(&mut self, path: GString, class: GString, _features: PackedStringArray) {
        if FileAccess::file_exists(&format!("{path}.import")) {
            self.imported.push(path.to_string());
        } else if self.packed.insert(path.to_string()) {
            let named = Named::by(&path, &class);
            self.bakes_lighting |= named.bakes_lighting;
            named.files.into_iter().for_each(|file| self.pack(file));
        } else {
            // This plugin has added the file already, so the engine must not.
            self.base_mut().skip();
        }
        // Such a game may come by any panorama: as a texture, as a sky, or by a path that it puts together.
        if self.bakes_lighting {
            for file in std::mem::take(&mut self.imported) {
                if !self.packed.contains(&file) && GameFile::at(&file).import_loses_light() {
                    self.pack(file);
                }
            }
        }
    }

    // The binding requires these three. The engine calls them only if asked to.
    fn customize_resource(&mut self, _: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
