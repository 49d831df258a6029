//! Baking one cell of a layer in the background.

use futures::channel::oneshot;
use godot::prelude::*;
use ovenbird::JobKind;
use ovenbird::terrain::{ChunkId, Instance, ScatterLayer};

use crate::error::Problem;
use crate::planet::ground::Ground;
use crate::task::{self, Background, Handle};

type Outcome = Result<Vec<Instance>, Problem>;

/// Dropping it cancels the work.
pub struct CellBake {
    /// What the field asked for.
    pub request: (ChunkId, u64),
    handle: Handle,
    answer: oneshot::Receiver<Outcome>,
}

impl CellBake {
    /// It runs as a task, outside the planet's frame, since it may call the builder's script.
    pub fn start(request: (ChunkId, u64), layer: ScatterLayer, ground: Ground) -> Self {
        let (sender, answer) = oneshot::channel();
        let handle = Handle::default();
        task::spawn(handle.clone(), async move {
            // The planet may have gone meanwhile.
            drop(sender.send(bake(request.0, layer, ground).await));
            Ok(Variant::nil())
        });
        Self { request, handle, answer }
    }

    pub fn take(&mut self) -> Option<Outcome> {
        self.answer.try_recv().ok().flatten()
    }
}

impl Drop for CellBake {
    fn drop(&mut self) {
        self.handle.cancel();
    }
}

async fn bake(cell: ChunkId, layer: ScatterLayer, ground: Ground) -> Outcome {
    let radius = ground.settings.radius;
    let finding = Background::start_as(JobKind::Chunks, move |_, _| Ok(layer.spots(cell, radius)));
    let spots = finding.await?.result(|_| ()).await?;
    let directions = spots.iter().map(|spot| spot.direction).collect();
    let depth = layer.ground_depth(radius).min(ground.settings.max_depth);
    let points = ground.sample(directions, depth, |_| ()).await?;
    Ok(layer.instances(&spots, &points, radius))
}
