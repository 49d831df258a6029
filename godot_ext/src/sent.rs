//! Taking engine values to another thread.

use godot::classes::{Image, Shader};
use godot::prelude::*;

/// A [`Sendable`] value on its way to another thread, or in a static.
#[derive(Debug, Clone)]
pub struct Sent<T>(pub T);

/// An engine value that is not `Send` only because its type could also name one that is tied to a thread.
///
/// # Safety
///
/// It must be safe to use and to drop on any thread, one at a time. Godot counts references atomically,
/// so a resource that nothing else writes to is; a node is not.
pub unsafe trait Sendable {}

// SAFETY: that is what `Sendable` promises.
unsafe impl<T: Sendable> Send for Sent<T> {}

// SAFETY: each is made on a worker, and is unknown to scripts while it is sent.
unsafe impl Sendable for Gd<Image> {}
// SAFETY: it is not changed once it is made.
unsafe impl Sendable for Gd<Shader> {}
// SAFETY: Godot copies it on write.
unsafe impl Sendable for PackedByteArray {}
// SAFETY: a container adds nothing that is tied to a thread.
unsafe impl<T: Sendable> Sendable for Option<T> {}
// SAFETY: as above.
unsafe impl<T: Sendable> Sendable for Vec<T> {}

static_assertions::assert_not_impl_any!(Sent<std::rc::Rc<()>>: Send);
static_assertions::assert_not_impl_any!(Sent<Option<Gd<Node>>>: Send);
static_assertions::assert_not_impl_any!(Sent<Variant>: Send);

impl<T> Sent<T> {
    /// A closure that calls this captures the whole `Sent`, where `.0` would capture the value inside.
    pub fn get(&self) -> &T {
        &self.0
    }
}
