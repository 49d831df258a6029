//! Printing that never panics: results on standard output, everything else on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use ovenbird::Watcher;

use crate::outcome::Outcome;

/// The progress bar, if one shows. It is hidden while a line is printed.
static BAR: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a result. A reader that has gone away, as `head` does, is no error.
pub fn print(result: impl Display) -> Outcome {
    match BAR.suspend(|| writeln!(io::stdout(), "{result}")) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Prints a warning, an error or a note on standard error.
pub fn tell(message: impl Display) {
    // There is nowhere left to report a failure.
    let _ = BAR.suspend(|| writeln!(io::stderr(), "{message}"));
}

/// Runs `work` under a progress bar, which shows only on a terminal and only if the work is long.
pub fn with_progress<T>(verb: &'static str, work: impl FnOnce(&dyn Watcher) -> T) -> T {
    const STEPS: u64 = 1000;
    // A bar for work quicker than this would only flicker.
    const SHOW_AFTER: Duration = Duration::from_millis(150);
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}")
        .expect("the template is valid");
    let bar = BAR.add(ProgressBar::new(STEPS).with_style(style));
    let result = work(&|done: f32| {
        if bar.elapsed() > SHOW_AFTER {
            bar.set_message(verb);
            bar.set_position((done * STEPS as f32) as u64);
        }
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    result
}
