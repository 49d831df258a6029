//! Lets processes that write into one folder take turns.

use std::fs::File;
use std::path::Path;

/// The right to replace a set of files in a folder, until it is dropped.
#[derive(Debug)]
pub(in crate::files) struct FolderLock {
    /// `None` where folders cannot be locked, as on some network disks.
    _folder: Option<File>,
}

impl FolderLock {
    /// Waits for any other holder, and calls `on_wait` first if there is one.
    #[cfg(windows)]
    pub fn take(folder: &Path, on_wait: impl FnOnce()) -> Self {
        Self { _folder: super::windows::lock_folder(folder, on_wait) }
    }

    /// Waits for any other holder, and calls `on_wait` first if there is one.
    #[cfg(not(windows))]
    pub fn take(folder: &Path, on_wait: impl FnOnce()) -> Self {
        let locked = |folder: &File| match folder.try_lock() {
            Err(std::fs::TryLockError::WouldBlock) => {
                on_wait();
                folder.lock().is_ok()
            }
            tried => tried.is_ok(),
        };
        Self { _folder: File::open(folder).ok().filter(locked) }
    }
}
