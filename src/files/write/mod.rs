//! Writing files so that a failure loses nothing, and nobody else's file is replaced.

mod distinct;
mod encode;
mod folder_lock;
pub(super) mod mark;
mod output;
mod ownership;
#[cfg(windows)]
mod windows;

pub(super) use distinct::UsedFiles;
pub use distinct::check_distinct;
pub use encode::encode_png;
pub(super) use encode::{encode_grey, encode_jpeg};
pub(super) use folder_lock::FolderLock;
pub use output::{Output, Staged, abandon_writes};
pub use ownership::check_replaceable;
