//! Measures the CPU's bakes of real panoramas and of hard skies against the float64 sum.
//!
//! `cargo bench --bench accuracy -- PANORAMA.hdr`. The panoramas are those in its folder.

#[allow(dead_code, reason = "the tests use the rest of it")]
#[path = "../tests/common/skies.rs"]
mod skies;
mod timing;

use std::path::Path;

use ovenbird::environment::reference::{Errors, Measure};
use ovenbird::environment::{HdrImage, Settings, bake_payload};
use ovenbird::files::{Source, read_source};
use ovenbird::glam::{Vec3, vec3};
use ovenbird::{Threads, Unwatched};
use timing::*;

fn main() -> Outcome {
    let [panorama] = &arguments()[..] else {
        println!("accuracy: give a panorama, as scripts/bench does");
        return Ok(());
    };
    table("Accuracy", "Sources | Mean | p99 | Max | Mip 0's total light");
    let folder = Path::new(panorama).parent().ok_or("the panorama has no folder")?;
    let read = |source: &Source| read_source(source.path());
    let real: Vec<_> = Source::all_at(folder)?.iter().map(read).collect::<Result<_, _>>()?;
    row(&format!("{} panoramas", real.len()), &real)?;
    let suns = [Vec3::Y, vec3(-1.0, 0.3, 0.0), Vec3::ONE];
    let suns = suns.map(|centre| skies::panorama(1024, skies::sun_at(centre)));
    row("A small sun at a pole, on the seam and on a corner", &suns)
}

/// The worst level of any source at any size.
fn row(title: &str, sources: &[HdrImage]) -> Outcome {
    let measure = Measure { texels: 200, ..Measure::default() };
    let mut reports = Vec::new();
    for source in sources {
        for size in [128, 256, 512, 1024] {
            let payload =
                bake_payload(source, &Settings { size, ..Settings::default() }, &Threads)?;
            reports.push(measure.run(source, &payload.view(), &Unwatched)?);
        }
    }
    let Errors { mean, p99, max } = Errors::worst(reports.iter().map(|report| report.worst()));
    let light = reports.iter().map(|report| report.mip0).fold(0.0, f64::max);
    let errors = [mean, p99, max, light].map(|error| format!("{:.2}%", error * 100.0));
    println!("| {title} | {} |", errors.join(" | "));
    Ok(())
}
