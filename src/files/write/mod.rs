//! Writing files so that a failure loses nothing.

mod distinct;
mod encode;
mod folder_lock;
mod output;

pub(super) use distinct::UsedFiles;
pub use distinct::check_distinct;
pub(super) use encode::encode_grey;
pub use encode::encode_png;
pub(super) use folder_lock::FolderLock;
pub use output::{Output, Staged, abandon_writes};
