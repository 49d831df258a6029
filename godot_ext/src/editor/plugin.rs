//! Registers the rest of this folder.

use godot::classes::{EditorInterface, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use super::export::OvenbirdExportPlugin;
use super::import::OvenbirdImportPlugin;
use super::preview::{OvenbirdInspectorPlugin, OvenbirdThumbnails};

/// The editor starts it with the extension, so there is nothing to enable.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct OvenbirdEditorPlugin {
    parts: Option<Parts>,
    base: Base<EditorPlugin>,
}

#[derive(Default)]
struct Parts {
    exporter: Gd<OvenbirdExportPlugin>,
    importer: Gd<OvenbirdImportPlugin>,
    inspector: Gd<OvenbirdInspectorPlugin>,
    thumbnails: Gd<OvenbirdThumbnails>,
}

#[godot_api]
impl IEditorPlugin for OvenbirdEditorPlugin {
    fn enter_tree(&mut self) {
        let parts = Parts::default();
        self.base_mut().add_export_plugin(&parts.exporter);
        self.base_mut().add_import_plugin(&parts.importer);
        self.base_mut().add_inspector_plugin(&parts.inspector);
        if let Some(mut previewer) = EditorInterface::singleton().get_resource_previewer() {
            previewer.add_preview_generator(&parts.thumbnails);
        }
        self.parts = Some(parts);
    }

    fn exit_tree(&mut self) {
        let Some(parts) = self.parts.take() else { return };
        self.base_mut().remove_export_plugin(&parts.exporter);
        self.base_mut().remove_import_plugin(&parts.importer);
        self.base_mut().remove_inspector_plugin(&parts.inspector);
        if let Some(mut previewer) = EditorInterface::singleton().get_resource_previewer() {
            previewer.remove_preview_generator(&parts.thumbnails);
        }
    }
}
