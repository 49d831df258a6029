//! Keeps a project's first `--headless --import` from crashing on the way out.
//!
//! Finding a new extension makes the editor rebuild its help on a thread, which ends with a deferred
//! call. An editor that quits first runs that call on help that it has already freed
//! (<https://github.com/godotengine/godot/issues/111048>).

use godot::classes::{DisplayServer, EditorInterface, Engine};
use godot::prelude::*;

/// Opening a help page waits for that thread, so its call runs in the same frame.
pub fn wait_for_help() {
    let was_just_found =
        Engine::singleton().is_editor_hint() && Engine::singleton().get_main_loop().is_some();
    if was_just_found
        && DisplayServer::singleton().get_name() == "headless"
        && let Some(mut editor) = EditorInterface::singleton().get_script_editor()
    {
        editor.call_deferred("goto_help", &["class_name:Object".to_variant()]);
    }
}
