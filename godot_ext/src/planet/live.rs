//! A planet that is in a world: the library's streamer, wired to a builder, the renderer and physics.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use godot::classes::World3D;
use godot::prelude::*;
use ovenbird::glam::DVec3;
use ovenbird::terrain::{ChunkGrid, Fault, StreamSettings, Streamer, SubmitQueue};

use super::collision::{Collision, Placement};
use super::drawing::{Drawing, Look};
use super::feed::{Errand, Feed, Source};
use crate::error::Problem;

/// The node's state in one frame.
pub struct Scene {
    /// In the planet's space.
    pub viewer: DVec3,
    pub placement: Placement,
    pub is_visible: bool,
    pub look: Look,
    pub collision_distance: f64,
    pub collision_cell_size: f64,
    pub now: Duration,
    pub deadline: Instant,
}

pub struct Live {
    pub streamer: Streamer,
    pub feed: Feed,
    pub is_ready: bool,
    /// The heights that were not finite, in the chunks put on screen in the last frame.
    pub replaced: usize,
    queue: SubmitQueue,
    grid: ChunkGrid,
    drawing: Drawing,
    collision: Collision,
}

impl Live {
    pub fn new(
        source: Source,
        settings: StreamSettings,
        world: &Gd<World3D>,
        owner: InstanceId,
    ) -> Result<Self, Problem> {
        let queue = if let Source::Script(script) = &source {
            script.bind().queue.clone()
        } else {
            SubmitQueue::new()
        };
        Ok(Self {
            streamer: Streamer::new(&queue, settings)?,
            feed: Feed::new(source),
            drawing: Drawing::new(world.get_scenario()),
            is_ready: false,
            replaced: 0,
            queue,
            grid: ChunkGrid::new(settings.chunk_res),
            collision: Collision::new(world.get_space(), owner),
        })
    }

    pub fn configure(&mut self, settings: StreamSettings) -> Result<(), Problem> {
        settings.check()?;
        if settings.chunk_res != self.streamer.settings().chunk_res {
            self.grid = ChunkGrid::new(settings.chunk_res);
        }
        let realised_bytes = Drawing::bytes_a_chunk(settings.tile_res, &self.grid);
        Ok(self.streamer.configure(StreamSettings { realised_bytes, ..settings })?)
    }

    /// Puts what is drawn and what is solid where the planet is.
    pub fn place(&mut self, placement: Placement, is_visible: bool) {
        self.drawing.show(if is_visible { self.streamer.drawn() } else { &[] }, placement.planet);
        self.collision.place(placement);
    }

    /// One frame. Returns what is left for the builder's script, and the faults to report.
    pub fn step(&mut self, scene: Scene) -> (Result<Option<Errand>, Problem>, Vec<Fault>) {
        let settings = *self.streamer.settings();
        self.drawing.set_look(scene.look);
        // The rest of the time is for what follows, and for the chunk that runs over.
        let started = Instant::now();
        let share =
            |share: f32| started + scene.deadline.saturating_duration_since(started).mul_f32(share);
        self.replaced = 0;
        let mut frame = self.streamer.update(scene.viewer, scene.now, |id, surface| {
            self.drawing.realise(id, surface, &self.grid, &settings);
            self.collision.outdate(id);
            self.replaced += surface.replaced();
            if Instant::now() < share(0.7) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        frame.evicted.into_iter().for_each(|id| self.drawing.evict(id));

        let near = (scene.collision_distance > 0.0).then(|| {
            self.streamer.near(scene.viewer, scene.collision_distance, scene.collision_cell_size)
        });
        let is_solid = self.collision.update(
            &near.unwrap_or_default(),
            &self.streamer,
            &self.grid,
            share(0.8),
        );
        self.place(scene.placement, scene.is_visible);
        self.is_ready = is_solid && self.streamer.pending() == 0;

        // Any other builder's faults come back as errors.
        frame.faults.retain(|_| self.feed.awaits_script());
        (self.feed.send(frame.requests, frame.unpacked, &self.queue, &settings), frame.faults)
    }
}
