//! Repeating a measurement.

use std::time::{Duration, Instant};

const MOST_RUNS: usize = 9;
/// No run starts after this, so that a software adapter too ends within a minute.
const BUDGET: Duration = Duration::from_secs(1);

/// The median of what `measure` returns.
pub(super) fn median<E>(mut measure: impl FnMut() -> Result<Duration, E>) -> Result<Duration, E> {
    let started = Instant::now();
    let mut times = vec![measure()?];
    while times.len() < MOST_RUNS && started.elapsed() < BUDGET {
        times.push(measure()?);
    }
    times.sort();
    Ok(times[times.len() / 2])
}

/// The median time that `work` takes.
pub(super) fn median_wall_time<T, E>(
    mut work: impl FnMut() -> Result<T, E>,
) -> Result<Duration, E> {
    median(|| {
        let started = Instant::now();
        work().map(|_| started.elapsed())
    })
}
