//! Capturing the probes of a volume, and having the service make a volume of them.

use std::collections::VecDeque;
use std::sync::Arc;

use godot::prelude::*;
use ovenbird::probes::{Capture, ProbeGrid, ProbeVolume};

use super::presence::placement;
use super::volume_data::Contents;
use crate::capture::{Drawing, Faces, Purpose, Scene, cubes_per_frame};
use crate::convert::vector3;
use crate::error::Problem;
use crate::sent::Sent;
use crate::task::{Background, Handle};

/// So many frames' worth of views are asked for ahead. A readback takes two or three, and more would
/// make other captures wait.
const FRAMES_AHEAD: usize = 6;
/// The probes whose views go to the service together.
const BATCH: usize = 8;
/// The share of the progress that the captures are.
const CAPTURING: f32 = 0.95;
/// The cameras' near plane, as a share of the shortest step.
const NEAR: f32 = 0.01;

type Captures = Vec<(usize, Capture)>;

pub struct VolumeBake {
    pub node: Gd<Node3D>,
    pub grid: ProbeGrid,
    /// The volume to patch, if only some probes are captured.
    pub earlier: Option<Arc<ProbeVolume>>,
    pub probes: Vec<usize>,
    pub bounces: u32,
    pub cull_mask: u32,
}

struct Views<T> {
    probe: usize,
    lit: T,
    albedo: Option<T>,
}

impl VolumeBake {
    pub async fn run(self, handle: &Handle) -> Result<Contents, Problem> {
        let mut captures = Vec::new();
        for batch in self.capture(handle).await? {
            captures.extend(batch.result(|_| ()).await?);
        }
        let Self { grid, earlier, bounces, .. } = self;
        let finishing = Background::start(move |scheduler, watcher| {
            let before = earlier.as_deref().cloned().unwrap_or_else(|| ProbeVolume::dark(grid));
            Contents::of(before.update(&captures, bounces, scheduler, watcher)?, scheduler, watcher)
                .map(Sent)
        });
        let report = |done| handle.advance(CAPTURING + (1.0 - CAPTURING) * done);
        Ok(finishing.await?.result(report).await?.0)
    }

    /// Each batch is on the service while the later ones are drawn.
    async fn capture(&self, handle: &Handle) -> Result<Vec<Background<Captures>>, Problem> {
        let near = NEAR * self.grid.step().min_element();
        let scene = Scene::prepare(&self.node, Purpose::Volume, self.cull_mask, near).await?;
        let mut unasked = self.probes.iter().map(|&probe| {
            // It is placed afresh, since the room may be moving.
            let volume = placement(&self.node).ok_or(Problem::Flattened)?;
            let place = volume.translated_local(vector3(self.grid.position(probe)));
            let lit = scene.draw(place);
            Ok::<_, Problem>(Views {
                probe,
                lit,
                albedo: (self.bounces > 0).then(|| scene.draw_albedo(place)),
            })
        });
        let mut asked = VecDeque::<Views<Drawing>>::new();
        let mut batch = Vec::new();
        let mut batches = Vec::new();
        for done in 1.. {
            let cubes_per_probe = if self.bounces > 0 { 2 } else { 1 };
            let room =
                (FRAMES_AHEAD * cubes_per_frame() / cubes_per_probe).saturating_sub(asked.len());
            for views in unasked.by_ref().take(room) {
                asked.push_back(views?);
            }
            let Some(Views { probe, lit, albedo }) = asked.pop_front() else { break };
            let lit = lit.faces().await?;
            let albedo = match albedo {
                Some(drawing) => Some(drawing.faces().await?),
                None => None,
            };
            batch.push(Views { probe, lit, albedo });
            if batch.len() == BATCH || done == self.probes.len() {
                let views = std::mem::take(&mut batch);
                batches
                    .push(Background::start(move |_, _| views.iter().map(read).collect()).await?);
            }
            handle.advance(CAPTURING * done as f32 / self.probes.len() as f32);
        }
        Ok(batches)
    }
}

fn read(Views { probe, lit, albedo }: &Views<Faces>) -> Result<(usize, Capture), Problem> {
    let albedo = albedo.as_ref().map(Faces::pixels).transpose()?;
    Ok((*probe, Capture::new(&lit.pixels()?, albedo.as_deref())?))
}
