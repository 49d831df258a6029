//! What a planet does in each frame.

use std::time::{Duration, Instant};

use godot::classes::notify::Node3DNotification;
use godot::classes::{EditorInterface, Engine, INode3D};
use godot::prelude::*;
use ovenbird::glam::DVec3;
use ovenbird::terrain::StreamSettings;

use super::BakedPlanet;
use crate::clock::timed;
use crate::convert::{count, dvec3};
use crate::error::{Problem, report, warn};
use crate::planet::active::{ActivePlanet, FrameInput};
use crate::planet::collision::Placement;
use crate::planet::dispatcher::Dispatcher;
use crate::planet::producer::Producer;
use crate::planet::script::ScriptCall;

/// The most that one frame adds to the planet's clock. A longer one was a stall or a breakpoint, and
/// should not make a builder's requests time out.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// Caps on two properties, far above any use, which keep an infinity from overflowing a `Duration`.
const LONGEST_BUDGET_MS: f64 = 1e6;
const LONGEST_TIMEOUT_SECONDS: f64 = 1e9;

const MEBIBYTE: f64 = (1 << 20) as f64;

/// Where there is no viewer and no camera, the planet is streamed as if seen from here, in radii.
const DEFAULT_VIEWER: DVec3 = DVec3::new(0.0, 0.0, 3.0);

#[godot_api]
impl INode3D for BakedPlanet {
    // Notifications rather than `process`, which a script on the node would replace.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.base_mut().set_process_internal(true);
                self.base_mut().set_notify_transform(true);
            }
            Node3DNotification::EXIT_WORLD => self.active = None,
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
                let placement = self.placement();
                let is_visible = self.base().is_visible_in_tree();
                if let Some(active) = &mut self.active {
                    timed(|| active.place(placement, is_visible));
                }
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
        // After a wrong setting, the planet goes on with the last good ones.
        if let Err(problem) = self.synchronise() {
            self.report_once(&problem);
        }
        let producer = self.active.as_ref()?.dispatcher.producer.clone();
        Some(FrameStart { producer, deadline: started + budget })
    }

    /// The properties as the library takes them. The height scale is left to the builder.
    fn stream_settings(&self) -> StreamSettings {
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
        if self.active.is_none() || is_edited || self.backoff.is_over(self.clock) {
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
        let producer = Producer::of(self.builder.as_ref())
            .inspect_err(|problem| self.report_once(problem))
            .unwrap_or(Producer::Halted);
        if let Some(active) = &mut self.active {
            active.dispatcher = Dispatcher::new(producer);
            active.is_ready = false;
            active.streamer.invalidate()?;
        } else if let Some(world) = self.base().get_world_3d() {
            let owner = self.base().instance_id();
            self.active = Some(ActivePlanet::new(producer, settings, &world, owner)?);
        }
        Ok(())
    }

    /// Stops requesting chunks after an error. What is on screen stays.
    fn halt(&mut self, problem: &Problem, producer: &Producer) {
        self.report_once(problem);
        self.backoff.begin(problem, producer.job_kind(), self.clock);
        if let Some(active) = &mut self.active {
            active.dispatcher = Dispatcher::new(Producer::Halted);
        }
    }

    /// Streams for one frame. Returns the requests for the builder's script, if there are any.
    fn step(
        &mut self,
        hold_requests: bool,
        deadline: Instant,
    ) -> Result<Option<ScriptCall>, Problem> {
        let input = self.frame_input(deadline);
        let Some(active) = &mut self.active else { return Ok(None) };
        active.streamer.hold_requests(hold_requests);
        let was_ready = active.is_ready;
        let output = active.step(input);
        let became_ready = active.is_ready && !was_ready;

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
        output.script_call
    }

    fn placement(&self) -> Placement {
        Placement { planet: self.base().get_global_transform(), layer: self.collision_layer }
    }

    fn frame_input(&self, deadline: Instant) -> FrameInput {
        let placement = self.placement();
        let is_invertible = placement.planet.basis.determinant() != 0.0;
        let viewer = match self.viewer_position() {
            Some(position) if is_invertible => dvec3(placement.planet.affine_inverse() * position),
            _ => DEFAULT_VIEWER * self.radius,
        };
        let is_in_editor = Engine::singleton().is_editor_hint();
        FrameInput {
            viewer,
            placement,
            is_visible: self.base().is_visible_in_tree(),
            shading: self.shading(),
            collision_distance: if is_in_editor { 0.0 } else { self.collision_distance },
            collision_cell_size: self.collision_cell_size,
            now: self.clock,
            deadline,
        }
    }

    /// The global position of the `viewer` node, or else of the camera.
    fn viewer_position(&self) -> Option<Vector3> {
        if let Some(viewer) = self.get_viewer().filter(|viewer| viewer.is_inside_tree()) {
            return Some(viewer.get_global_position());
        }
        let editor_viewport = if Engine::singleton().is_editor_hint() {
            EditorInterface::singleton().get_editor_viewport_3d()
        } else {
            None
        };
        let viewport = editor_viewport.map(Gd::upcast).or_else(|| self.base().get_viewport())?;
        Some(viewport.get_camera_3d()?.get_global_position())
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
