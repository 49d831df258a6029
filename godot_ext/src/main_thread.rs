//! State that only the main thread uses.

use godot::prelude::*;

use crate::error::Problem;

/// Declares a `RefCell` that the main thread keeps. It has no destructor, which would run after the
/// engine has unloaded this library, so its owner must empty it at exit.
macro_rules! main_thread_cell {
    ($(#[$doc:meta])* static $name:ident: $type:ty = $value:expr;) => {
        thread_local! {
            $(#[$doc])*
            static $name: std::mem::ManuallyDrop<std::cell::RefCell<$type>> =
                const { std::mem::ManuallyDrop::new(std::cell::RefCell::new($value)) };
        }
    };
}
pub(crate) use main_thread_cell;

/// The running scene tree, for work that draws.
pub fn scene_tree() -> Result<Gd<SceneTree>, Problem> {
    if !godot::sys::is_main_thread() {
        return Err(Problem::OffMainThread);
    }
    let main_loop = godot::classes::Engine::singleton().get_main_loop();
    main_loop.and_then(|main_loop| main_loop.try_cast().ok()).ok_or(Problem::OutsideTree)
}
