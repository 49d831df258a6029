//! An interrupted command leaves no half-written file.

/// Starts a thread that removes unfinished files when the process is told to stop.
#[cfg(unix)]
pub fn watch() -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    // SIGXFSZ would kill a process that writes past the user's limit on file size. Once it is caught,
    // that write fails with an ordinary error instead.
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let watcher = move || {
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            // Dying of the signal itself lets a shell's loop stop too.
            ovenbird::files::abandon_writes(|| drop(emulate_default_handler(signal)));
        }
    };
    std::thread::Builder::new().spawn(watcher).map(drop)
}

/// Starts a thread that removes unfinished files on Ctrl-C.
#[cfg(windows)]
pub fn watch() -> Result<(), ctrlc::Error> {
    /// What Windows itself ends a process with on Ctrl-C.
    const STATUS_CONTROL_C_EXIT: u32 = 0xc000_013a;
    ctrlc::set_handler(|| {
        ovenbird::files::abandon_writes(|| std::process::exit(STATUS_CONTROL_C_EXIT as i32))
    })
}
