use std::time::Instant;

/// The median wall time of `runs` calls.
pub fn median_seconds(runs: usize, mut work: impl FnMut()) -> f64 {
    let time = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    };
    let mut seconds: Vec<_> = (0..runs).map(time).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[runs / 2]
}
