//! Streaming a planet, as logic with no engine, thread or clock of its own.

mod chunk;
mod cover;
mod demand;
mod evict;
mod ground;
mod invalidate;
mod requests;
mod select;
mod settings;

use std::ops::ControlFlow;
use std::time::Duration;

use chunk::{Chunk, Chunks, RadiusRange, RequestState};
use cover::Cover;
pub use demand::{Demand, Fault, Frame, Realisation};
use glam::DVec3;
use requests::Requests;
use select::Wanted;
pub use settings::StreamSettings;

use super::checks::check_range;
use super::chunk::ROOT_COUNT;
use super::edits::{Area, PlacedEdits};
use super::submission::Editing;
use super::{ChunkId, Inbox, Submission, SubmitQueue, Surface, TerrainError};

/// Keeps the chunks that a viewer needs requested, resident and drawn.
#[derive(Debug)]
pub struct Streamer {
    settings: StreamSettings,
    inbox: Inbox,
    /// The one map of ready surfaces, and of the chunks that wait for one.
    chunks: Chunks,
    requests: Requests,
    cover: Cover,
    /// Those of the last frame.
    pinned: Vec<ChunkId>,
    edits: PlacedEdits,
    now: Duration,
    pending: usize,
    received: u64,
    frame: u64,
    /// There has been an edit since the last frame.
    after_edit: bool,
    reported: Vec<Fault>,
}

impl Streamer {
    /// A planet with no chunk yet, whose answers come through `queue`.
    pub fn new(queue: &SubmitQueue, settings: StreamSettings) -> Result<Self, TerrainError> {
        settings.check()?;
        Ok(Self {
            inbox: queue.open(settings.tile_res, settings.queue_capacity())?,
            settings,
            chunks: ChunkId::all_at(0)
                .map(|id| (id, Chunk::new(id, RadiusRange::SPHERE)))
                .collect(),
            requests: Requests::default(),
            cover: Cover::default(),
            pinned: Vec::new(),
            edits: PlacedEdits { radius: settings.radius, ..PlacedEdits::default() },
            now: Duration::ZERO,
            pending: ROOT_COUNT,
            received: 0,
            frame: 0,
            after_edit: false,
            reported: Vec::new(),
        })
    }

    /// The settings in force.
    pub fn settings(&self) -> &StreamSettings {
        &self.settings
    }

    /// Changes the settings, but for `tile_res`, which needs a new streamer. A new height scale
    /// invalidates the planet, and a new radius or `chunk_res` has every chunk realised again.
    pub fn configure(&mut self, settings: StreamSettings) -> Result<(), TerrainError> {
        settings.check()?;
        let kept = self.settings.tile_res.into();
        check_range("the tile_res of a running streamer", settings.tile_res, kept, kept)?;
        let before = std::mem::replace(&mut self.settings, settings);
        if before.radius != settings.radius || before.chunk_res != settings.chunk_res {
            self.chunks.values_mut().for_each(|chunk| chunk.is_dirty = chunk.surface.is_some());
        }
        if before.radius != settings.radius {
            // An edit's lengths are in metres, so it now covers other ground.
            self.set_edits(self.edits.edits.clone())?;
        }
        if before.height_scale != settings.height_scale { self.invalidate() } else { Ok(()) }
    }

    /// One frame, for a viewer in the planet's space, at a time `now` that never runs backwards.
    ///
    /// `realise` is given each surface that is to become drawable, new or replacing an earlier one.
    /// It returns `Break` once the frame has no time for another.
    pub fn update(
        &mut self,
        viewer: DVec3,
        now: Duration,
        mut realise: impl FnMut(ChunkId, &Surface) -> ControlFlow<()>,
    ) -> Frame {
        let demand = Demand { viewers: &[viewer], ..Demand::default() };
        self.update_for(&demand, now, |chunk| realise(chunk.id, chunk.surface))
    }

    /// The same for all that a game may need.
    pub fn update_for(
        &mut self,
        demand: &Demand<'_>,
        now: Duration,
        mut realise: impl FnMut(Realisation<'_>) -> ControlFlow<()>,
    ) -> Frame {
        self.frame += 1;
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.now, now));
        let unpacked =
            self.inbox.drain().into_iter().filter_map(|answer| self.accept(answer, now)).collect();
        let mut wanted = select::select(&mut self.chunks, demand, &self.settings, self.frame);
        let pinned = self.pin(demand.pinned);
        let after_edit = std::mem::take(&mut self.after_edit);
        wanted.sort_by_key(Wanted::priority);

        let due = pinned.into_iter().chain(wanted.iter().map(|wanted| wanted.id));
        let requests =
            self.requests.issue(&mut self.chunks, due, self.inbox.tag(), &self.settings, now);
        self.realise_dirty(&wanted, &mut realise);
        self.pending = wanted.iter().filter(|wanted| self.chunks[&wanted.id].is_pending()).count();

        self.cover.update(&mut self.chunks, demand, elapsed, self.frame);
        for id in std::mem::take(&mut self.cover.outdated) {
            if let Some((surface, parent)) =
                self.surface(id).zip(id.parent().and_then(|id| self.surface(id)))
            {
                // These are few, and cannot wait.
                let _ = realise(Realisation { id, surface, parent });
            }
        }
        let has_stale = after_edit || self.cover.has_hidden_stale;
        let evicted =
            evict::evict(&mut self.chunks, self.settings.most_chunks(), self.frame, has_stale);
        Frame { requests, unpacked, evicted, faults: self.new_faults() }
    }

    /// The chunks to draw. Once the roots are resident, they cover the visible ground exactly once.
    pub fn drawn(&self) -> &[ChunkId] {
        &self.cover.drawn
    }

    /// For each of [`drawn`](Self::drawn): 0 while it should look as its parent does, and 1 as itself.
    pub fn morphs(&self) -> &[f32] {
        &self.cover.morphs
    }

    /// Whether any chunk is between the two.
    pub fn is_morphing(&self) -> bool {
        self.cover.is_morphing
    }

    /// Stops or resumes requesting, for a builder that is not ready. All else goes on.
    pub fn hold_requests(&mut self, hold: bool) {
        self.requests.is_held = hold;
    }

    /// The wanted chunks that are not yet realised as the builder now has them, unanswered ones
    /// included. At 0, the ground is ready.
    pub fn pending(&self) -> usize {
        self.pending
    }

    /// The surfaces taken from the builder so far, with their normals.
    pub fn received_count(&self) -> u64 {
        self.received
    }

    /// The chunks that have been realised and not evicted.
    pub fn resident_count(&self) -> usize {
        self.chunks.values().filter(|chunk| chunk.is_resident).count()
    }

    /// Keeps `pinned` in the map, and lets go of those that were kept only because they were pinned.
    /// Returns the ones that are not answered.
    fn pin(&mut self, pinned: &[ChunkId]) -> Vec<ChunkId> {
        let mut unanswered = Vec::new();
        for &id in pinned {
            let chunk =
                self.chunks.entry(id).or_insert_with(|| Chunk::new(id, RadiusRange::SPHERE));
            chunk.last_pinned = self.frame;
            unanswered.extend((chunk.request != RequestState::Answered).then_some(id));
        }
        if self.pinned != pinned {
            let before = std::mem::replace(&mut self.pinned, pinned.to_vec());
            evict::unpin(&mut self.chunks, &before, self.frame);
        }
        unanswered
    }

    /// Hands new surfaces to the caller in the order of `wanted`, until this frame can take no more.
    fn realise_dirty(
        &mut self,
        wanted: &[Wanted],
        mut realise: impl FnMut(Realisation<'_>) -> ControlFlow<()>,
    ) {
        let mut allowance = self.settings.max_bakes_per_frame;
        for &Wanted { id, .. } in wanted {
            let Some(chunk) = self.chunks.get_mut(&id).filter(|chunk| chunk.is_dirty) else {
                continue;
            };
            chunk.is_resident = true;
            chunk.is_dirty = false;
            chunk.has_old_parent = false;
            allowance -= 1;
            let surfaces = self.surface(id).zip(self.surface(id.parent().unwrap_or(id)));
            let is_out_of_time = surfaces.is_some_and(|(surface, parent)| {
                realise(Realisation { id, surface, parent }).is_break()
            });
            if is_out_of_time || allowance == 0 {
                break;
            }
        }
    }

    /// Stores an answer in its chunk, or gives it back if it still needs normals or edits. One that an
    /// edit or a newer answer has overtaken is dropped.
    fn accept(&mut self, mut answer: Submission, now: Duration) -> Option<Submission> {
        let is_current =
            |chunk: &&mut Chunk| chunk.tag == Some(answer.tag) && chunk.arrival <= answer.arrival;
        let chunk = self.chunks.get_mut(&answer.id).filter(is_current)?;
        if answer.editing == Editing::NotApplied && !self.edits.edits.is_empty() {
            let area = Area::of(&answer.id.corners(), self.settings.tile_res);
            if self.edits.touching(area).next().is_some() {
                answer.editing = Editing::Due(Box::new(self.edits.clone()));
            }
        }
        if answer.surface.normals.is_none() || matches!(answer.editing, Editing::Due(_)) {
            // If it is lost on the way to its normals, the timeout asks for it again.
            if chunk.request == RequestState::Answered {
                chunk.request = RequestState::Requested { at: now, repeats: 0 };
            }
            return Some(answer);
        }
        if let RequestState::Requested { at, .. } = chunk.request {
            self.requests.answered_after(now.saturating_sub(at));
        }
        // A negative height scale swaps the two.
        let [a, b] = answer.height_range.map(|height| self.settings.ground_radius(height));
        chunk.radii = RadiusRange { low: a.min(b), high: a.max(b) };
        chunk.request = RequestState::Answered;
        chunk.arrival = answer.arrival;
        chunk.is_stale = false;
        chunk.is_dirty = true;
        if chunk.surface.replace(answer.surface).is_some() {
            for child in answer.id.children().into_iter().flatten() {
                self.chunks.entry(child).and_modify(|child| child.has_old_parent = true);
            }
        }
        self.received += 1;
        None
    }

    /// The faults that no earlier frame has reported.
    fn new_faults(&mut self) -> Vec<Fault> {
        let known = self.reported.len();
        let rejections = self.inbox.take_faults().into_iter().map(Fault::Rejected);
        for fault in rejections.chain(self.requests.first_timeout.map(Fault::Unanswered)) {
            if !self.reported.iter().any(|reported| reported.explains(&fault)) {
                self.reported.push(fault);
            }
        }
        self.reported[known..].to_vec()
    }
}
