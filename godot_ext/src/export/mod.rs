//! Puts the files that a game bakes from into its export, as they are.
//!
//! Godot exports only a picture's imported form, which has lost its sixteen bits, its gain map and
//! its profile, and it leaves out the formats that it does not know.

mod named;

use std::collections::HashSet;

use godot::classes::{
    EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin,
};
use godot::prelude::*;

/// The editor starts it with the extension, so there is nothing to enable.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct OvenbirdEditorPlugin {
    exporter: Option<Gd<OvenbirdExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for OvenbirdEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = OvenbirdExportPlugin::new_gd();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
struct OvenbirdExportPlugin {
    /// The files that are in this export as they are, by our doing or the engine's.
    packed: HashSet<String>,
    base: Base<EditorExportPlugin>,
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
    }

    fn export_file(&mut self, path: GString, class: GString, _features: PackedStringArray) {
        // An imported file, such as a picture, names no other.
        if FileAccess::file_exists(&format!("{path}.import")) {
            return;
        }
        // If this plugin has added the file already, the engine must not add it again.
        if !self.packed.insert(path.to_string()) {
            return self.base_mut().skip();
        }
        for file in named::files_named_by(&path, &class) {
            if self.packed.insert(file.clone()) {
                self.base_mut().add_file(&file, &FileAccess::get_file_as_bytes(&file), false);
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
