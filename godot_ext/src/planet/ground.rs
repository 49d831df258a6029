//! The ground in any direction, by the best means that a planet's builder allows.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use futures::channel::oneshot;
use godot::prelude::*;
use ovenbird::glam::{DVec3, Vec3};
use ovenbird::terrain::{
    ChunkId, Edits, GroundPoint, StreamSettings, Streamer, Survey, sample_ground,
};
use ovenbird::{Serial, Unwatched};

use super::chunk_builder::ChunkBuilder;
use super::producer::Producer;
use super::script;
use crate::error::Problem;
use crate::task::{Background, until};

/// A script is asked about this many directions at once, until it has had this long in a frame.
const SCRIPT_BATCH: usize = 32;
const SCRIPT_TIME: Duration = Duration::from_micros(500);

type Order = (Survey, oneshot::Sender<Vec<GroundPoint>>);

/// A planet's terrain as it was at one moment. It may call a script, so the planet must not be
/// borrowed while it is used.
#[derive(Clone)]
pub struct Ground {
    pub producer: Producer,
    pub edits: Edits,
    pub settings: StreamSettings,
    pub surveys: Sender<Order>,
}

impl Ground {
    /// The ground's distance from the centre in a unit direction, if the builder can say at once.
    pub fn radius_at(&self, direction: DVec3) -> Option<f64> {
        let StreamSettings { radius, height_scale, .. } = self.settings;
        let point = match &self.producer {
            Producer::Native(native) => {
                let builder = native.cpu_builder()?.with_edits(self.edits.clone(), radius);
                *sample_ground(&builder, &[direction], radius, &Serial, &Unwatched).ok()?.first()?
            }
            Producer::Script(script) => {
                let elevation = radius
                    * f64::from(script::height_now(script, direction)? * height_scale).max(-1.0);
                let point =
                    GroundPoint { elevation, normal: direction.as_vec3(), color: Vec3::ONE };
                point.edited(direction, &self.edits, &self.settings)
            }
            Producer::Halted => return None,
        };
        Some(radius + point.elevation)
    }

    /// The ground in unit directions. A script that bakes only whole chunks is asked for those of `depth`.
    pub async fn sample(
        &self,
        directions: Vec<DVec3>,
        depth: u8,
        report: impl Fn(f32),
    ) -> Result<Vec<GroundPoint>, Problem> {
        match self.producer.clone() {
            Producer::Native(native) => {
                let edits = self.edits.clone();
                let radius = self.settings.radius;
                let sampling = Background::start_as(native.kind, move |scheduler, watcher| {
                    let builder = native.builder()?.with_edits(edits.clone(), radius);
                    Ok(sample_ground(&builder, &directions, radius, scheduler, watcher)?)
                });
                sampling.await?.result(report).await
            }
            Producer::Script(script) if !script::is_asynchronous(&script) => {
                self.ask_script(script, &directions, report).await
            }
            Producer::Script(_) => {
                let (answer, answered) = oneshot::channel();
                self.surveys
                    .send((Survey::new(directions, depth), answer))
                    .map_err(|_| Problem::PlanetGone)?;
                answered.await.map_err(|_| Problem::PlanetGone)
            }
            Producer::Halted => Err(Problem::PlanetGone),
        }
    }

    async fn ask_script(
        &self,
        mut script: Gd<ChunkBuilder>,
        directions: &[DVec3],
        report: impl Fn(f32),
    ) -> Result<Vec<GroundPoint>, Problem> {
        let mut points = Vec::with_capacity(directions.len());
        let mut batches = directions.chunks(SCRIPT_BATCH);
        let mut one_frame = || {
            let deadline = Instant::now() + SCRIPT_TIME;
            while Instant::now() < deadline && script::is_ready(&mut script)? {
                let Some(batch) = batches.next() else { return Ok(Some(())) };
                let found = script::ground_points(&mut script, batch, &self.settings)?;
                let edit = |(point, &direction): (GroundPoint, _)| {
                    point.edited(direction, &self.edits, &self.settings)
                };
                points.extend(found.into_iter().zip(batch).map(edit));
                report(points.len() as f32 / directions.len() as f32);
            }
            Ok::<_, Problem>(None)
        };
        until(|| one_frame().transpose()).await?;
        Ok(points)
    }
}

/// The surveys that a planet is carrying out.
pub struct Surveys {
    pub sender: Sender<Order>,
    receiver: Receiver<Order>,
    running: Vec<Order>,
}

impl Surveys {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self { sender, receiver, running: Vec::new() }
    }

    /// The chunks that they need next.
    pub fn pins(&mut self) -> impl Iterator<Item = ChunkId> {
        self.running.extend(self.receiver.try_iter());
        self.running.retain(|(_, answer)| !answer.is_canceled());
        self.running.iter().flat_map(|(survey, _)| survey.pins())
    }

    /// Answers those whose chunks have all come.
    pub fn collect(&mut self, streamer: &Streamer) {
        for (mut survey, answer) in std::mem::take(&mut self.running) {
            match survey.collect(streamer) {
                // Whoever asked may have gone meanwhile.
                Some(points) => drop(answer.send(points)),
                None => self.running.push((survey, answer)),
            }
        }
    }
}
