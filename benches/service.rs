//! Follows the process's memory through rounds of mixed jobs.
//!
//! `cargo bench --bench service`

#[path = "../tests/common/mixed_jobs.rs"]
mod mixed_jobs;
mod timing;

use std::sync::Arc;

use ovenbird::environment::{Settings, sky};
use ovenbird::{BackendChoice, Baker};
use timing::*;

fn main() -> Outcome {
    table("The service", "Back end | Seconds for 1,000 jobs | MB after each 1,000");
    let (source, lighting) = (Arc::new(sky(512)?), Settings { size: 32, ..Settings::default() });
    for (name, choice) in [("cpu", BackendChoice::Cpu), ("gpu", BackendChoice::Gpu)] {
        let (baker, mut megabytes) = (Baker::new(choice)?, Vec::new());
        let seconds = median_seconds(5, || {
            mixed_jobs::run(&baker, &source, lighting, 32);
            megabytes.extend(
                memory_stats::memory_stats()
                    .map(|memory| (memory.physical_mem / 1_000_000).to_string()),
            );
        });
        println!("| {name} | {seconds:.1} | {} |", megabytes.join(", "));
    }
    Ok(())
}
