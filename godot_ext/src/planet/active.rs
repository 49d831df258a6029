//! A planet that is in a world: the library's streamer, wired to a builder, the renderer and physics.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use godot::classes::World3D;
use godot::prelude::*;
use ovenbird::glam::DVec3;
use ovenbird::terrain::{ChunkGrid, Fault, StreamSettings, Streamer, SubmitQueue};

use super::collision::{Collision, Placement};
use super::dispatcher::Dispatcher;
use super::drawing::{Drawing, Shading};
use super::producer::Producer;
use super::script::ScriptCall;
use crate::error::Problem;

/// The share of a frame's time after which no more chunks are put on screen, and that after which no
/// more bodies are built. The rest is left for the chunk that runs over, and for sending requests.
const DRAWING_SHARE: f32 = 0.7;
const COLLISION_SHARE: f32 = 0.8;

/// The node's state in one frame.
pub struct FrameInput {
    /// In the planet's space.
    pub viewer: DVec3,
    pub placement: Placement,
    pub is_visible: bool,
    pub shading: Shading,
    pub collision_distance: f64,
    pub collision_cell_size: f64,
    pub now: Duration,
    pub deadline: Instant,
}

/// What a frame leaves for the node to do.
pub struct FrameOutput {
    /// Requests for the builder's script, or the error of a job that failed.
    pub script_call: Result<Option<ScriptCall>, Problem>,
    pub faults: Vec<Fault>,
    /// The heights that were not finite, in the chunks that the frame put on screen.
    pub replaced: usize,
}

/// All that a planet has while it is in a world.
pub struct ActivePlanet {
    pub streamer: Streamer,
    pub dispatcher: Dispatcher,
    /// Every chunk that the viewer needs is drawn and solid.
    pub is_ready: bool,
    queue: SubmitQueue,
    grid: ChunkGrid,
    pub drawing: Drawing,
    collision: Collision,
}

impl ActivePlanet {
    pub fn new(
        producer: Producer,
        settings: StreamSettings,
        world: &Gd<World3D>,
        owner: InstanceId,
    ) -> Result<Self, Problem> {
        let queue = producer.queue();
        Ok(Self {
            streamer: Streamer::new(&queue, settings)?,
            dispatcher: Dispatcher::new(producer),
            drawing: Drawing::new(world.get_scenario()),
            is_ready: false,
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
        let realised_bytes = Drawing::bytes_per_chunk(settings.tile_res, &self.grid);
        Ok(self.streamer.configure(StreamSettings { realised_bytes, ..settings })?)
    }

    /// Puts what is drawn and what is solid where the planet is.
    pub fn place(&mut self, placement: Placement, is_visible: bool) {
        self.drawing.show(if is_visible { self.streamer.drawn() } else { &[] }, placement.planet);
        self.collision.place(placement);
    }

    /// Runs one frame.
    pub fn step(&mut self, input: FrameInput) -> FrameOutput {
        let settings = *self.streamer.settings();
        self.drawing.set_shading(input.shading);
        let started = Instant::now();
        let budget = input.deadline.saturating_duration_since(started);
        let drawing_deadline = started + budget.mul_f32(DRAWING_SHARE);
        let collision_deadline = started + budget.mul_f32(COLLISION_SHARE);

        let mut replaced = 0;
        let frame = self.streamer.update(input.viewer, input.now, |id, surface| {
            self.drawing.realise(id, surface, &self.grid, &settings);
            self.collision.outdate(id);
            replaced += surface.replaced();
            if Instant::now() < drawing_deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        frame.evicted.into_iter().for_each(|id| self.drawing.evict(id));

        let near = if input.collision_distance > 0.0 {
            self.streamer.near(input.viewer, input.collision_distance, input.collision_cell_size)
        } else {
            Vec::new()
        };
        let is_solid = self.collision.update(&near, &self.streamer, &self.grid, collision_deadline);
        self.place(input.placement, input.is_visible);
        self.is_ready = is_solid && self.streamer.pending() == 0;

        // Only an asynchronous script can lose a request. With any other producer, a late answer
        // means that the machine is busy, and a real failure comes back as an error.
        let can_lose_requests = self.dispatcher.producer.is_asynchronous_script();
        let faults = if can_lose_requests { frame.faults } else { Vec::new() };
        let script_call =
            self.dispatcher.dispatch(frame.requests, frame.unpacked, &self.queue, &settings);
        FrameOutput { script_call, faults, replaced }
    }
}
