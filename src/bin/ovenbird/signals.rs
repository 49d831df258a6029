//! An interrupted command leaves no half-written file.

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

pub fn watch() -> std::io::Result<()> {
    // Once caught, the signal for a file past the user's size limit becomes an error of that write.
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let watcher = move || {
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            // Dying of the signal itself lets a shell's loop stop too.
            ovenbird::files::abandon_writes(|| drop(emulate_default_handler(signal)));
        }
    };
    std::thread::Builder::new().spawn(watcher).map(drop)
}
