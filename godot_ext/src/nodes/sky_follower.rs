//! Bakes the scene's sky again and again, and fades from each bake to the next.

use godot::prelude::*;
use ovenbird::environment::Settings;

use super::fade::Fade;
use super::presence::Presence;
use crate::capture::{SkySource, environment_of};
use crate::job::BakeJob;
use crate::lighting::{BakedEnvironment, Recipe};

#[derive(Default)]
pub struct SkyFollower {
    pub fade: Fade<Gd<BakedEnvironment>>,
    job: Option<Gd<BakeJob>>,
    /// What was last baked, and its size.
    baked_from: Option<(SkySource, u32)>,
    /// The seconds until the next bake may start.
    wait: f64,
    /// The same fault would come again with every bake.
    has_failed: bool,
}

impl SkyFollower {
    pub fn advance(
        &mut self,
        node: &Gd<Node3D>,
        presence: &mut Presence,
        size: u32,
        interval: f32,
    ) {
        let elapsed = node.get_process_delta_time();
        let mut newest = self.fade.now.clone();
        // A bake waits for the fade before it, which would otherwise jump.
        if self.fade.earlier.is_none()
            && let Some(job) = self.job.take_if(|job| job.bind().is_finished())
        {
            let baked = job.bind().result().try_to().ok();
            self.has_failed = baked.is_none();
            newest = baked.or(newest);
        }
        self.fade.advance(newest.as_ref(), elapsed, interval);

        self.wait -= elapsed;
        let has_new_size = self.baked_from.as_ref().is_some_and(|&(_, earlier)| earlier != size);
        if self.job.is_some() || self.wait > 0.0 || (self.has_failed && !has_new_size) {
            return;
        }
        self.wait = interval.into();
        // A panorama's source is equal while nothing has changed. A drawn one is always new.
        let source = SkySource::of_environment(environment_of(node));
        if self.baked_from.replace((source.clone(), size)) == self.baked_from {
            return;
        }
        let stage = presence.stage().clone();
        let job = BakeJob::spawn("BakedLighting.follow_sky", |handle| {
            let settings = Settings { size, ..Settings::default() };
            settings.check()?;
            Ok(async move {
                let recipe = Recipe { settings, ..Recipe::default() };
                let baking =
                    source.bake(recipe, SkySource::drawn_size(size), stage.suns(), |done| {
                        handle.advance(done)
                    });
                Ok(baking.await?.to_variant())
            })
        });
        presence.keep(&job);
        self.job = Some(job);
    }
}
