//! On Windows a file cannot be replaced while it is open, and a folder cannot be locked.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

const ERROR_SHARING_VIOLATION: i32 = 32;
const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
const PAUSE: Duration = Duration::from_millis(20);
/// A virus scanner or an editor's importer lets go of a file within about a second.
const MOST_PAUSES: usize = 100;

/// Opens a file that nobody else has open, and waits `pauses` times at most for that.
fn open_alone(
    options: &mut OpenOptions,
    path: &Path,
    pauses: usize,
    on_wait: impl FnOnce(),
) -> io::Result<File> {
    let mut on_wait = Some(on_wait);
    for _ in 0..pauses {
        match options.share_mode(0).open(path) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {
                on_wait.take().into_iter().for_each(|tell| tell());
                sleep(PAUSE);
            }
            outcome => return outcome,
        }
    }
    Err(io::ErrorKind::ResourceBusy.into())
}

/// Whether another program keeps the file open.
pub(super) fn is_open_elsewhere(path: &Path) -> bool {
    let opened = open_alone(OpenOptions::new().read(true), path, MOST_PAUSES, || {});
    opened.is_err_and(|error| error.kind() == io::ErrorKind::ResourceBusy)
}

/// A file in `folder` stands for its lock. The system removes it when it is closed, even after a crash.
pub(super) fn lock_folder(folder: &Path, on_wait: impl FnOnce()) -> Option<File> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    open_alone(&mut options, &folder.join(".ovenbird-lock"), usize::MAX, on_wait).ok()
}
