//! Ovenbird in Godot. This is glue: the logic is in the `ovenbird` crate.

mod bake;
mod bakers;
mod callbacks;
mod capture;
mod clock;
mod convert;
mod editor;
mod error;
mod frame;
mod game_file;
mod images;
mod job;
mod lighting;
mod main_thread;
mod nodes;
#[cfg(windows)]
mod pinned;
mod planet;
mod sent;
mod server;
mod service;
mod shaders;
mod stage;
mod task;

use godot::prelude::*;

struct Ovenbird;

// SAFETY: the library's only entry point.
#[gdextension]
unsafe impl ExtensionLibrary for Ovenbird {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            bakers::declare_project_setting();
            lighting::register_envm_format();
        } else if stage == InitStage::Editor {
            editor::wait_for_help();
        }
    }

    fn on_main_loop_frame() {
        frame::end();
    }

    fn on_stage_deinit(stage: InitStage) {
        // Workers call the engine, so they must end while it is still whole. This is repeated at every
        // stage, since a script may start more jobs while the scene tree is freed.
        bakers::shut_down();
        job::abandon_all();
        capture::release();
        if stage == InitStage::Scene {
            lighting::unregister_envm_format();
            planet::forget_builders();
            shaders::release();
        }
    }
}
