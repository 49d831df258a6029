//! The frame loop of a streamed planet, with a map standing in for an engine's meshes.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ovenbird::glam::DVec3;
use ovenbird::terrain::{Builder, NoiseProvider, StreamSettings, Streamer, SubmitQueue};
use ovenbird::{BackendChoice, Baker};

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (baker, queue) = (Baker::new(BackendChoice::Auto)?, SubmitQueue::new());
    let builder = Builder::from(NoiseProvider::default());
    let settings =
        StreamSettings { height_scale: builder.height_scale(), ..StreamSettings::default() };
    let mut planet = Streamer::new(&queue, settings)?;
    let (viewer, started, mut meshes) =
        (DVec3::new(0.0, 600.0, 850.0), Instant::now(), HashMap::new());

    while planet.pending() > 0 {
        let frame = planet.update(viewer, started.elapsed(), |id, surface| {
            meshes.insert(id, surface.heights().to_vec());
            ControlFlow::Continue(())
        });
        frame.evicted.iter().for_each(|id| drop(meshes.remove(id)));
        frame.faults.iter().for_each(|fault| eprintln!("{fault}"));
        if !frame.requests.is_empty() {
            // The surfaces come back through the queue, so the ticket is not needed.
            drop(baker.bake_chunks(&builder, frame.requests, settings.tile_res, queue.clone())?);
        }
        std::thread::sleep(Duration::from_millis(4));
    }
    println!(
        "Drawing {} of {} chunks after {:.2?}",
        planet.drawn().len(),
        meshes.len(),
        started.elapsed()
    );
    Ok(())
}
