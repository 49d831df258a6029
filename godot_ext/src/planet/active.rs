//! A planet that is in a world: the library's streamer, wired to a builder, the renderer and physics.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use godot::prelude::*;
use ovenbird::glam::DVec3;
use ovenbird::terrain::{
    Anchor, ChunkGrid, Demand, Edits, Fault, StreamSettings, Streamer, SubmitQueue,
};

use super::collision::{Collision, Placement};
use super::dispatcher::Dispatcher;
use super::drawing::{Appearance, Drawing, Layout};
use super::ground::{Ground, Surveys};
use super::producer::Producer;
use super::scatter::{ActiveLayer, Recipe, ScatterInput};
use super::script::ScriptCall;
use crate::error::Problem;

/// The share of a frame's time after which no more chunks are put on screen. The rest is left for the
/// chunk that runs over, for listing what is drawn, and for sending requests.
const DRAWING_SHARE: f32 = 0.7;
/// No body is begun after this share, since one takes as long as four chunks.
const COLLISION_SHARE: f32 = 0.3;

/// Edits are taken up no more often than this. Each drops the answers on their way to its region, so
/// with one in every frame none would arrive.
const EDIT_INTERVAL: Duration = Duration::from_millis(50);

/// A frame has this many times its budget while a player is waiting: for this long after an edit, and
/// while an anchor that is near the ground has none under it.
const RUSH: u32 = 6;
const EDIT_RUSH: Duration = Duration::from_millis(100);

/// The node's state in one frame. Positions are in the planet's space.
pub struct FrameInput {
    pub viewers: Vec<DVec3>,
    pub anchors: Vec<Anchor>,
    pub edits: Edits,
    pub placement: Placement,
    pub appearance: Appearance,
    pub collision_cell_size: f64,
    pub morph_time: Duration,
    pub now: Duration,
    pub deadline: Instant,
}

/// What a frame leaves for the node to do.
pub struct FrameOutput {
    /// Requests for the builder's script.
    pub script_call: Option<ScriptCall>,
    pub faults: Vec<Fault>,
    /// The heights that were not finite, in the chunks that the frame put on screen.
    pub replaced: usize,
}

/// All that a planet has while it is in a world.
pub struct ActivePlanet {
    pub streamer: Streamer,
    pub dispatcher: Dispatcher,
    /// Every chunk that the viewers need is drawn and solid.
    pub is_ready: bool,
    /// `None` where nothing is drawn, as on a headless server.
    pub drawing: Option<Drawing>,
    pub collision: Collision,
    /// By their index in the node's array.
    pub layers: Vec<Option<ActiveLayer>>,
    scenario: Option<Rid>,
    surveys: Surveys,
    queue: SubmitQueue,
    grid: ChunkGrid,
    placement: Option<Placement>,
    next_edit: Duration,
    rush_until: Duration,
    /// While there is a backlog, frames take turns: one chooses the chunks, and the next builds bodies.
    /// Both in one would take twice the default budget.
    is_building_turn: bool,
}

impl ActivePlanet {
    pub fn new(
        producer: Producer,
        settings: StreamSettings,
        scenario: Option<Rid>,
    ) -> Result<Self, Problem> {
        let queue = producer.queue();
        let grid = ChunkGrid::new(settings.chunk_res);
        Ok(Self {
            streamer: Streamer::new(&queue, settings)?,
            dispatcher: Dispatcher::new(producer),
            is_ready: false,
            drawing: scenario.map(|scenario| Drawing::new(scenario, settings.tile_res, &grid)),
            collision: Collision::default(),
            layers: Vec::new(),
            scenario,
            surveys: Surveys::new(),
            queue,
            grid,
            placement: None,
            next_edit: Duration::ZERO,
            rush_until: Duration::ZERO,
            is_building_turn: false,
        })
    }

    pub fn configure(&mut self, settings: StreamSettings) -> Result<(), Problem> {
        settings.check()?;
        let before = *self.streamer.settings();
        if settings.chunk_res != before.chunk_res {
            self.grid = ChunkGrid::new(settings.chunk_res);
            self.drawing =
                self.scenario.map(|scenario| Drawing::new(scenario, settings.tile_res, &self.grid));
            self.collision.outdate();
        }
        if settings.radius != before.radius {
            self.layers.clear();
            self.collision.outdate();
        }
        if settings.height_scale != before.height_scale {
            self.layers.iter_mut().flatten().for_each(ActiveLayer::invalidate);
        }
        let realised_bytes = Layout::new(settings.tile_res, &self.grid).bytes();
        Ok(self.streamer.configure(StreamSettings { realised_bytes, ..settings })?)
    }

    /// Starts anew each layer whose recipe has changed. One that is wrong is left out, and is the error.
    pub fn set_scatter(&mut self, recipes: Vec<Option<Recipe>>) -> Result<(), Problem> {
        let radius = self.streamer.settings().radius;
        let mut outcome = Ok(());
        self.layers.resize_with(recipes.len(), || None);
        for (index, (layer, recipe)) in self.layers.iter_mut().zip(recipes).enumerate() {
            if layer.as_ref().map(|layer| &layer.recipe) != recipe.as_ref() {
                let made = recipe.map(|recipe| ActiveLayer::new(recipe, radius)).transpose();
                *layer = made
                    .map_err(|problem| outcome = Err(Problem::Scatter(index, problem.into())))
                    .ok()
                    .flatten();
            }
        }
        outcome
    }

    /// Has all baked again by another producer, or by the same one as it now is.
    pub fn restart(&mut self, producer: Producer) -> Result<(), Problem> {
        self.dispatcher = Dispatcher::new(producer);
        self.is_ready = false;
        self.layers.iter_mut().flatten().for_each(ActiveLayer::invalidate);
        Ok(self.streamer.invalidate()?)
    }

    /// Stops requesting chunks. What is on screen stays.
    pub fn halt(&mut self) {
        self.dispatcher = Dispatcher::new(Producer::Halted);
        self.surveys = Surveys::new();
    }

    pub fn invalidate_region(&mut self, direction: DVec3, angle: f64) -> Result<(), Problem> {
        self.streamer.invalidate_region(direction, angle)?;
        for layer in self.layers.iter_mut().flatten() {
            layer.field.invalidate_region(direction.normalize(), angle);
        }
        self.is_ready = false;
        Ok(())
    }

    pub fn ground(&self, edits: Edits) -> Ground {
        Ground {
            producer: self.dispatcher.producer.clone(),
            edits,
            settings: *self.streamer.settings(),
            surveys: self.surveys.sender.clone(),
        }
    }

    /// Puts what is drawn and what is solid where the planet is.
    pub fn place(&mut self, placement: Placement, appearance: Appearance) {
        if let Some(drawing) = &mut self.drawing {
            drawing.place(&placement.space, appearance);
        }
        self.layers.iter_mut().flatten().for_each(|layer| layer.show(&placement, appearance));
        if self.placement.replace(placement) != Some(placement) {
            self.collision.place(&placement);
            self.layers.iter().flatten().for_each(|layer| layer.place_bodies(&placement));
        }
    }

    /// Runs one frame. It fails if a job has failed.
    pub fn step(&mut self, input: FrameInput) -> Result<FrameOutput, Problem> {
        let settings = *self.streamer.settings();
        if input.now >= self.next_edit && input.edits != *self.streamer.edits() {
            self.streamer.set_edits(input.edits.clone())?;
            self.next_edit = input.now + EDIT_INTERVAL;
            self.rush_until = input.now + EDIT_RUSH;
        }
        self.collision.ground.update(&input.anchors, input.collision_cell_size, &self.streamer);
        let is_rushed = input.now < self.rush_until || self.is_anchor_in_danger(&input.anchors);
        let is_building_turn = self.is_building_turn && !is_rushed;

        let started = Instant::now();
        let budget =
            input.deadline.saturating_duration_since(started) * if is_rushed { RUSH } else { 1 };
        let drawing_deadline = started + budget.mul_f32(DRAWING_SHARE);
        let collision_deadline =
            (is_building_turn || is_rushed).then(|| started + budget.mul_f32(COLLISION_SHARE));
        let is_solid =
            self.collision.update(&self.streamer, &self.grid, &input.placement, collision_deadline);
        let solid = &self.collision.ground;
        let pinned: Vec<_> = solid.chunks().iter().copied().chain(self.surveys.pins()).collect();
        let demand = Demand {
            viewers: &input.viewers,
            pinned: &pinned,
            whole_globe: true,
            keep_choice: is_building_turn,
            morph_time: input.morph_time,
        };
        let mut replaced = 0;
        let frame = self.streamer.update_for(&demand, input.now, |chunk| {
            if let Some(drawing) = &mut self.drawing {
                drawing.realise(chunk, &self.grid, &settings);
            }
            replaced += chunk.surface.replaced();
            if Instant::now() < drawing_deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        if let Some(drawing) = &mut self.drawing {
            frame.evicted.into_iter().for_each(|id| drawing.evict(id));
            drawing.list(&self.streamer);
        }
        self.surveys.collect(&self.streamer);
        let scattered = self.step_layers(&input);
        self.place(input.placement, input.appearance);
        self.is_ready = !is_building_turn
            && is_solid
            && input.edits == *self.streamer.edits()
            && self.streamer.pending() == 0
            && !self.streamer.is_morphing()
            && self.layers.iter().flatten().all(|layer| layer.field.is_complete());
        let has_backlog = !is_solid || self.streamer.pending() > 0;
        self.is_building_turn = has_backlog && !is_building_turn;

        // Only an asynchronous script can lose a request. With any other producer, a late answer
        // means that the machine is busy, and a real failure comes back as an error.
        let can_lose_requests = self.dispatcher.producer.is_asynchronous_script();
        let faults = if can_lose_requests { frame.faults } else { Vec::new() };
        let script_call = self.dispatcher.dispatch(
            frame.requests,
            frame.unpacked,
            &self.queue,
            &self.streamer,
        )?;
        scattered.map(|()| FrameOutput { script_call, faults, replaced })
    }

    fn is_anchor_in_danger(&self, anchors: &[Anchor]) -> bool {
        let is_in_danger = |anchor: &Anchor| {
            let ground = self.streamer.ground_radius_at(anchor.position).unwrap_or(f64::INFINITY);
            anchor.position.length() - ground <= anchor.distance
                && !self.collision.is_solid_at(anchor.position)
        };
        !self.is_ready && anchors.iter().any(is_in_danger)
    }

    fn step_layers(&mut self, input: &FrameInput) -> Result<(), Problem> {
        if self.layers.is_empty() || matches!(self.dispatcher.producer, Producer::Halted) {
            return Ok(());
        }
        let input = ScatterInput {
            viewers: &input.viewers,
            anchors: &input.anchors,
            streamer: &self.streamer,
            ground: &self.ground(self.streamer.edits().clone()),
            placement: &input.placement,
            scenario: self.scenario,
        };
        self.layers.iter_mut().flatten().try_for_each(|layer| layer.step(&input))
    }
}
