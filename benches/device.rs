//! Times each shader by the device's own clock, beside the wall time of the whole call.
//!
//! `cargo bench --bench device -- PANORAMA.hdr [WORD...]`
//!
//! Words pick the cases whose titles hold them all, as `rebake 128` does.

mod cases;
mod timing;

use std::time::Duration;

use cases::{cases, is_picked};
use ovenbird::Gpu;
use ovenbird::gpu::{DeviceTimes, Profiler};
use timing::*;

/// A card that has been idle runs at a fraction of its clock for about so long.
const WARM_UP_SECONDS: f64 = 0.3;
const RUNS: usize = 15;

fn main() -> Outcome {
    let arguments = arguments();
    let Some((panorama, words)) = arguments.split_first() else {
        println!("device: give a panorama, as scripts/bench does");
        return Ok(());
    };
    let panorama = ovenbird::files::read_source(panorama)?;
    let gpu = Gpu::new()?;
    let profiler = Profiler::new(&gpu)?;
    println!("{gpu}");
    table("On the device", "Case | Wall | Device | By shader");
    for (title, case) in cases()?.into_iter().filter(|(title, _)| is_picked(title, words)) {
        let mut frame = case.prepare(&gpu, &panorama)?;
        let mut run_frame = || frame().expect("the case runs");
        let mut warmed = 0.0;
        while warmed < WARM_UP_SECONDS {
            warmed += seconds(|| (0..case.frames()).for_each(|_| run_frame()));
        }
        let mut longest_frame =
            |_| (0..case.frames()).map(|_| seconds(&mut run_frame)).fold(0.0, f64::max);
        let wall_ms = median((0..RUNS).map(&mut longest_frame).collect()) * 1e3;

        let mut frame = case.prepare(profiler.gpu(), &panorama)?;
        let mut runs = Vec::new();
        for _ in 0..RUNS {
            let frames = (0..case.frames()).map(|_| frame().and_then(|()| Ok(profiler.take()?)));
            runs.extend(frames.collect::<Outcome<Vec<_>>>()?.into_iter().max_by_key(busy));
        }
        runs.sort_by_key(busy);
        let typical = &runs[RUNS / 2];
        println!("| {title} | {wall_ms:.2} | {:.2} | {} |", ms(busy(typical)), by_shader(typical));
    }
    Ok(())
}

/// The time in shaders, without the gaps between them.
fn busy(times: &DeviceTimes) -> Duration {
    times.by_label.iter().map(|(_, time)| *time).sum()
}

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn by_shader(times: &DeviceTimes) -> String {
    let parts = times.by_label.iter().map(|(label, time)| {
        let path = label.split(',').next().unwrap_or_default();
        format!("{} {:.3}", path.rsplit('/').next().unwrap_or_default(), ms(*time))
    });
    parts.collect::<Vec<_>>().join(", ")
}
