//! What a planet does in each frame.

use std::time::{Duration, Instant};

use godot::classes::notify::Node3DNotification;
use godot::classes::{DisplayServer, INode3D};
use godot::prelude::*;
use ovenbird::terrain::StreamSettings;

use super::BakedPlanet;
use crate::clock::timed;
use crate::convert::count;
use crate::error::{Problem, report, warn};
use crate::planet::active::{ActivePlanet, FrameInput};
use crate::planet::producer::Producer;
use crate::planet::script::ScriptCall;

/// The most that one frame adds to the planet's clock. A longer one was a stall or a breakpoint, and
/// should not make a builder's requests time out.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// Caps on some properties, far above any use, which keep an infinity from overflowing a `Duration`.
const LONGEST_BUDGET_MS: f64 = 1e6;
const LONGEST_TIMEOUT_SECONDS: f64 = 1e9;

const MEBIBYTE: f64 = (1 << 20) as f64;

#[godot_api]
impl INode3D for BakedPlanet {
    // Notifications rather than `process`, which a script on the node would replace.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.base_mut().set_process_internal(true);
                self.base_mut().set_notify_transform(true);
            }
            Node3DNotification::EXIT_WORLD => {
                self.active = None;
                self.announce(&[]);
            }
            Node3DNotification::INTERNAL_PROCESS => {
                // Deferred, so that this borrow has ended, and every script has moved its camera.
                let id = self.base().instance_id();
                Callable::from_fn("BakedPlanet frame", move |_| run_frame(id)).call_deferred(&[]);
            }
            // The chunks must follow the node at once, even while the game is paused, or when it
            // moves after its own turn in a frame.
            Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::VISIBILITY_CHANGED
                if self.base().is_inside_tree() =>
            {
                timed(|| self.follow_transform());
            }
            _ => {}
        }
    }
}

/// Borrows the planet for `work`, unless it has been freed or has left the tree.
///
/// A builder's script may call the planet, edit it or free it. So a frame holds no borrow while a
/// script runs, and looks the planet up again afterwards.
fn with_planet<T>(id: InstanceId, work: impl FnOnce(&mut BakedPlanet) -> T) -> Option<T> {
    let mut planet = Gd::<BakedPlanet>::try_from_instance_id(id).ok()?;
    planet.is_inside_tree().then(|| timed(|| work(&mut planet.bind_mut())))
}

struct FrameStart {
    producer: Producer,
    deadline: Instant,
}

fn run_frame(id: InstanceId) {
    let Some(mut start) = with_planet(id, BakedPlanet::begin_frame).flatten() else { return };
    if let Err(problem) = stream(id, &mut start) {
        with_planet(id, |planet| planet.halt(&problem, &start.producer));
    }
}

fn stream(id: InstanceId, start: &mut FrameStart) -> Result<(), Problem> {
    let hold_requests = !start.producer.is_ready()?;
    let stepped = with_planet(id, |planet| planet.step(hold_requests, start.deadline));
    let Some(script_call) = stepped.transpose()?.flatten() else { return Ok(()) };
    let backlog = script_call.run(start.deadline)?;
    with_planet(id, |planet| {
        if let Some(active) = &mut planet.active {
            active.dispatcher.set_backlog(backlog);
        }
    });
    Ok(())
}

impl BakedPlanet {
    /// Advances the clock and takes up any edits. `None` if there is nothing to stream.
    fn begin_frame(&mut self) -> Option<FrameStart> {
        let started = Instant::now();
        if let Some(last) = self.last_frame.replace(started) {
            self.clock += (started - last).min(LONGEST_FRAME);
        }
        let budget_seconds = self.frame_budget_ms.min(LONGEST_BUDGET_MS) / 1000.0;
        let budget = Duration::try_from_secs_f64(budget_seconds).unwrap_or_default();
        self.take_up_properties();
        let producer = self.active.as_ref()?.dispatcher.producer.clone();
        Some(FrameStart { producer, deadline: started + budget })
    }

    /// After a wrong setting, the planet goes on with the last good ones.
    pub(super) fn take_up_properties(&mut self) {
        // So that `ground_ready` follows, even if no chunk has to be baked again.
        if self.has_new_ground() {
            self.active.iter_mut().for_each(|active| active.is_ready = false);
        }
        if self
            .active
            .as_ref()
            .is_some_and(|active| active.streamer.settings().radius != self.radius)
        {
            self.announce(&[]);
        }
        let streaming = self.synchronise();
        let shading = self.shading();
        let scatter = self.scatter.recipes().and_then(|recipes| {
            self.active.as_mut().map_or(Ok(()), |active| active.set_scatter(recipes))
        });
        let drawing = self.active.as_mut().and_then(|active| active.drawing.as_mut());
        let material = drawing.map_or(Ok(()), |drawing| {
            drawing.set_shading(shading);
            drawing.set_material(self.material.as_ref())
        });
        for problem in [streaming, scatter, material].into_iter().filter_map(Result::err) {
            self.report_once(&problem);
        }
    }

    /// The properties as the library takes them. The height scale is left to the builder.
    pub(super) fn stream_settings(&self) -> StreamSettings {
        let timeout_seconds = self.request_timeout.min(LONGEST_TIMEOUT_SECONDS);
        StreamSettings {
            radius: self.radius,
            tile_res: count(self.tile_res),
            chunk_res: count(self.chunk_res),
            max_depth: self.max_depth.clamp(0, u8::MAX.into()) as u8,
            screen_error: self.screen_error,
            max_bakes_per_frame: count(self.max_bakes_per_frame),
            memory_budget: (self.memory_budget_mb * MEBIBYTE) as usize,
            request_timeout: Duration::try_from_secs_f64(timeout_seconds).unwrap_or_default(),
            ..StreamSettings::default()
        }
    }

    /// Brings `active` into line with the properties and the builder.
    fn synchronise(&mut self) -> Result<(), Problem> {
        let mut settings = self.stream_settings();
        settings.check()?;
        let version = self.builder_version();
        let is_edited = version != self.built_from;
        let is_replaced = version.map(|new| new.id) != self.built_from.map(|old| old.id);
        // A streamer is tied to one builder's queue and to one size of tile.
        self.active.take_if(|active| {
            is_replaced || active.streamer.settings().tile_res != settings.tile_res
        });
        if is_edited {
            self.has_warned = false;
        }
        let needs_other_octaves = self.active.as_ref().is_some_and(|active| {
            let Producer::Native(native) = &active.dispatcher.producer else { return false };
            native.octaves_at(settings.radius)
                != native.octaves_at(active.streamer.settings().radius)
        });
        if self.active.is_none()
            || is_edited
            || needs_other_octaves
            || self.backoff.is_over(self.clock)
        {
            self.built_from = version;
            self.restart(settings)?;
        }
        let Some(active) = &mut self.active else { return Ok(()) };
        let previous_scale = active.streamer.settings().height_scale;
        settings.height_scale = active.dispatcher.producer.height_scale().unwrap_or(previous_scale);
        active.configure(settings)
    }

    /// Reads the builder again, and has every chunk baked anew.
    fn restart(&mut self, settings: StreamSettings) -> Result<(), Problem> {
        self.backoff.end();
        let producer = Producer::of(self.builder.as_ref(), settings.radius)
            .inspect_err(|problem| self.report_once(problem))
            .unwrap_or(Producer::Halted);
        if let Some(active) = &mut self.active {
            active.restart(producer)?;
        } else if let Some(world) = self.base().get_world_3d() {
            let is_headless = DisplayServer::singleton().get_name() == "headless";
            let scenario = (!is_headless).then(|| world.get_scenario());
            self.active = Some(ActivePlanet::new(producer, settings, scenario)?);
        }
        Ok(())
    }

    /// Stops requesting chunks after an error. What is on screen stays.
    fn halt(&mut self, problem: &Problem, producer: &Producer) {
        self.report_once(problem);
        self.backoff.begin(problem, producer.job_kind(), self.clock);
        self.active.iter_mut().for_each(ActivePlanet::halt);
    }

    /// Streams for one frame. Returns the requests for the builder's script, if there are any.
    fn step(
        &mut self,
        hold_requests: bool,
        deadline: Instant,
    ) -> Result<Option<ScriptCall>, Problem> {
        let input = self.frame_input(deadline);
        let Some((input, active)) = input.zip(self.active.as_mut()) else { return Ok(None) };
        active.streamer.hold_requests(hold_requests);
        let was_ready = active.is_ready;
        let output = active.step(input)?;
        let became_ready = active.is_ready && !was_ready;
        let had_room = std::mem::replace(
            &mut self.has_collision_room,
            active.collision.ground.shortfall().is_none(),
        );
        if let Some(share) = active.collision.ground.shortfall().filter(|_| had_room) {
            let percent = 100.0 * share;
            let message = format!(
                "memory_budget_mb has room for solid ground to only {percent:.2}% of the collision distances; raise it or collision_cell_size"
            );
            warn(&self.context(), &message);
        }
        self.announce_chunks();

        if output.replaced > 0 && !self.has_warned {
            self.has_warned = true;
            let message =
                format!("{} heights so far are not finite, and count as 0", output.replaced);
            warn(&self.context(), &message);
        }
        output.faults.iter().for_each(|fault| self.report_once(fault));
        if became_ready {
            self.backoff.forget_failures();
            // Deferred, since a handler may call the planet.
            self.base_mut().call_deferred("emit_signal", &["ground_ready".to_variant()]);
        }
        Ok(output.script_call)
    }

    fn frame_input(&mut self, deadline: Instant) -> Option<FrameInput> {
        let placement = self.placement()?;
        let (viewers, anchors) = self.viewers_and_anchors(&placement.space);
        let is_drawn = self.active.as_ref()?.drawing.is_some();
        let morph_seconds =
            if is_drawn { self.morph_time.min(LONGEST_TIMEOUT_SECONDS) } else { 0.0 };
        Some(FrameInput {
            viewers,
            anchors,
            edits: self.current_edits(),
            placement,
            appearance: self.appearance(),
            collision_cell_size: self.collision_cell_size,
            morph_time: Duration::try_from_secs_f64(morph_seconds).unwrap_or_default(),
            now: self.clock,
            deadline,
        })
    }

    /// Prints one Godot error for each cause, however many frames it lasts.
    fn report_once(&mut self, problem: &dyn std::fmt::Display) {
        // Numbers are left out, so that a wrong value which is being animated is still one cause.
        let cause =
            problem.to_string().replace(|c: char| c.is_ascii_digit() || c == '.' || c == '-', "");
        if self.reported.insert(cause) {
            report(&self.context(), problem);
        }
    }

    fn context(&self) -> String {
        format!("BakedPlanet \"{}\"", self.base().get_name())
    }
}
