//! The methods that the extension connects to the engine's signals.
//!
//! A connection may outlast this library, and a Rust closure would then crash the engine. So each
//! callback is a method of the `BakeService` singleton, which the engine disconnects when it is freed.

use godot::classes::Engine;
use godot::prelude::*;

fn service_method(method: &str) -> Callable {
    let service = Engine::singleton().get_singleton("BakeService");
    service.map_or_else(Callable::invalid, |service| Callable::from_object_method(&service, method))
}

/// Cancels every job.
pub fn cancel_all() -> Callable {
    service_method("_cancel_all")
}

/// Counts one edit of the resource with this instance id.
pub fn count_edit(resource_id: i64) -> Callable {
    service_method("_count_edit").bind(&[resource_id.to_variant()])
}

/// Gives the stages their turn.
pub fn before_draw() -> Callable {
    service_method("_before_draw")
}

/// Takes the node that has entered the tree.
pub fn node_added() -> Callable {
    service_method("_node_added")
}

/// Starts the readback with this id, on the rendering thread.
pub fn read_back(id: i64, textures: Array<Rid>) -> Callable {
    service_method("_read_back").bind(&[id.to_variant(), textures.to_variant()])
}

/// Takes the bytes of that readback's next face.
pub fn receive_face(id: i64) -> Callable {
    service_method("_receive_face").bind(&[id.to_variant()])
}
