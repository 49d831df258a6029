//! What a planet does in each frame.

use std::time::{Duration, Instant};

use godot::classes::{EditorInterface, Engine};
use godot::prelude::*;
use ovenbird::terrain::StreamSettings;

use super::BakedPlanet;
use crate::clock::timed;
use crate::convert::{count, dvec3};
use crate::error::{Problem, report, warn};
use crate::planet::collision::Placement;
use crate::planet::drawing::Look;
use crate::planet::edits::fingerprint;
use crate::planet::feed::{Errand, Feed, Source};
use crate::planet::live::{Live, Scene};

/// A longer frame was a hitch or a breakpoint, and does not count against a builder.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// A builder's script may call the planet, edit it or free it. So no borrow is held while a script
/// runs, and the planet is looked up anew after it.
pub(super) fn run(id: InstanceId) {
    fn with<T>(id: InstanceId, work: impl FnOnce(&mut BakedPlanet) -> T) -> Option<T> {
        let mut planet = Gd::<BakedPlanet>::try_from_instance_id(id)
            .ok()
            .filter(|planet| planet.is_inside_tree())?;
        Some(timed(|| work(&mut planet.bind_mut())))
    }
    let Some((mut source, deadline)) = with(id, BakedPlanet::begin).flatten() else { return };
    let outcome = source.is_ready().and_then(|is_ready| {
        let Some((errand, settings)) =
            with(id, |planet| planet.step(!is_ready, deadline)).transpose()?.flatten()
        else {
            return Ok(());
        };
        let backlog = errand.run(&settings, deadline)?;
        with(id, |planet| planet.live.as_mut().map(|live| live.feed.resume(backlog)));
        Ok(())
    });
    if let Err(problem) = outcome {
        with(id, |planet| {
            planet.complain(&problem);
            planet.halt.begin(&problem, source.kind(), planet.clock);
            planet.live.iter_mut().for_each(|live| live.feed = Feed::new(Source::Halted));
        });
    }
}

impl BakedPlanet {
    /// The builder, and when this frame's time is up.
    fn begin(&mut self) -> Option<(Source, Instant)> {
        let started = Instant::now();
        self.clock += self
            .last_frame
            .replace(started)
            .map_or(Duration::ZERO, |last| (started - last).min(LONGEST_FRAME));
        let budget =
            Duration::try_from_secs_f64(self.frame_budget_ms.min(1e6) / 1e3).unwrap_or_default();
        // After a wrong setting, the planet goes on with the last good ones.
        self.synchronise().unwrap_or_else(|problem| self.complain(&problem));
        Some((self.live.as_ref()?.feed.source.clone(), started + budget))
    }

    pub(super) fn builder_state(&self) -> (Option<InstanceId>, Option<u64>) {
        (self.builder.as_ref().map(Gd::instance_id), self.builder.as_ref().map(fingerprint))
    }

    /// Brings `live` into line with the properties and the builder.
    fn synchronise(&mut self) -> Result<(), Problem> {
        let mut settings = StreamSettings {
            radius: self.radius,
            tile_res: count(self.tile_res),
            chunk_res: count(self.chunk_res),
            max_depth: self.max_depth.clamp(0, u8::MAX.into()) as u8,
            screen_error: self.screen_error,
            max_bakes_per_frame: count(self.max_bakes_per_frame),
            memory_budget: (self.memory_budget_mb * f64::from(1 << 20)) as usize,
            request_timeout: Duration::try_from_secs_f64(self.request_timeout.min(1e9))
                .unwrap_or_default(),
            ..StreamSettings::default()
        };
        settings.check()?;
        let state = self.builder_state();
        self.live.take_if(|live| {
            state.0 != self.built_from.0 || live.streamer.settings().tile_res != settings.tile_res
        });
        self.has_warned &= state == self.built_from;
        if self.live.is_none() || state != self.built_from || self.halt.is_over(self.clock) {
            self.halt.end();
            self.built_from = state;
            let source = Source::of(self.builder.as_ref())
                .inspect_err(|problem| self.complain(problem))
                .unwrap_or(Source::Halted);
            if let Some(live) = &mut self.live {
                (live.feed, live.is_ready) = (Feed::new(source), false);
                live.streamer.invalidate()?;
            } else if let Some(world) = self.base().get_world_3d() {
                self.live = Some(Live::new(source, settings, &world, self.base().instance_id())?);
            }
        }
        let Some(live) = &mut self.live else { return Ok(()) };
        settings.height_scale =
            live.feed.source.height_scale().unwrap_or(live.streamer.settings().height_scale);
        live.configure(settings)
    }

    fn step(
        &mut self,
        is_held: bool,
        deadline: Instant,
    ) -> Result<Option<(Errand, StreamSettings)>, Problem> {
        let planet = self.base().get_global_transform();
        let viewer = self
            .viewer_position()
            .filter(|_| planet.basis.determinant() != 0.0)
            .map(|position| planet.affine_inverse() * position);
        let radiance =
            self.environment.as_ref().and_then(|environment| environment.bind().radiance_rid());
        let scene = Scene {
            viewer: viewer.map_or(ovenbird::glam::DVec3::Z * 3.0 * self.radius, dvec3),
            placement: Placement { planet, layer: self.collision_layer },
            is_visible: self.base().is_visible_in_tree(),
            look: Look {
                environment: self.environment.clone(),
                radiance,
                rotation: self.environment_rotation,
                roughness: self.roughness,
            },
            collision_distance: if Engine::singleton().is_editor_hint() {
                0.0
            } else {
                self.collision_distance
            },
            collision_cell_size: self.collision_cell_size,
            now: self.clock,
            deadline,
        };
        let Some(live) = &mut self.live else { return Ok(None) };
        live.streamer.hold_requests(is_held);
        let was_ready = live.is_ready;
        let (errand, faults) = live.step(scene);
        let became_ready = live.is_ready && !was_ready;
        let settings = *live.streamer.settings();
        let replaced = live.replaced;
        if replaced > 0 && !std::mem::replace(&mut self.has_warned, true) {
            let message = format!("{replaced} heights so far are not finite, and count as 0");
            warn(&self.context(), &message);
        }
        faults.iter().for_each(|fault| self.complain(fault));
        if became_ready {
            self.halt.forget_failures();
            // Deferred, since a handler may call the planet.
            self.base_mut().call_deferred("emit_signal", &["ground_ready".to_variant()]);
        }
        Ok(errand?.map(|errand| (errand, settings)))
    }

    fn viewer_position(&self) -> Option<Vector3> {
        let chosen = self.get_viewer().filter(|viewer| viewer.is_inside_tree());
        let camera = || {
            let in_editor = Engine::singleton()
                .is_editor_hint()
                .then(|| EditorInterface::singleton().get_editor_viewport_3d())
                .flatten();
            Some(
                in_editor
                    .map(Gd::upcast)
                    .or_else(|| self.base().get_viewport())?
                    .get_camera_3d()?
                    .upcast(),
            )
        };
        chosen.or_else(camera).map(|viewer| viewer.get_global_position())
    }

    /// One Godot error for each cause, however many frames it lasts.
    fn complain(&mut self, problem: &dyn std::fmt::Display) {
        // A wrong value that is animated is still one cause.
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
