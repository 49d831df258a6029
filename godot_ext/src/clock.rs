//! The time that the extension takes from the main thread.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

static NANOSECONDS: AtomicU64 = AtomicU64::new(0);

pub fn timed<T>(work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    if godot::sys::is_main_thread() {
        NANOSECONDS.fetch_add(started.elapsed().as_nanos() as u64, Ordering::Relaxed);
    }
    result
}

pub fn total_microseconds() -> i64 {
    (NANOSECONDS.load(Ordering::Relaxed) / 1000) as i64
}
