//! What kernels are made of: buffers, textures and dispatches. Nothing here submits or waits.

mod buffers;
mod dispatch;
mod resident;
mod textures;

pub(super) use buffers::create_buffer;
pub(crate) use dispatch::Dispatch;
pub(crate) use resident::Resident;
pub(crate) use textures::{TABLE_EDGE, layered_texture};
