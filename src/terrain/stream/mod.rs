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
mod tree;

use std::ops::ControlFlow;
use std::time::Duration;

use chunk::{RadiusRange, RequestState, Slot};
use cover::Cover;
pub use demand::{Demand, Fault, Frame, Realisation};
use glam::DVec3;
use requests::Requests;
pub use settings::StreamSettings;
use tree::Chunks;

use super::checks::check_range;
use super::edits::{Area, PlacedEdits};
use super::submission::Editing;
use super::{ChunkId, Inbox, Submission, SubmitQueue, Surface, TerrainError};

/// Keeps the chunks that a viewer needs requested, resident and drawn.
#[derive(Debug)]
pub struct Streamer {
    settings: StreamSettings,
    inbox: Inbox,
    /// The one store of ready surfaces, and of the chunks that wait for one.
    chunks: Chunks,
    requests: Requests,
    cover: Cover,
    /// Those of the last frame.
    pinned: Vec<(ChunkId, Slot)>,
    edits: PlacedEdits,
    now: Duration,
    /// The wanted chunks that are pending, the most urgent first.
    pending: Vec<Slot>,
    /// The viewers of the last selection, and whether it was of the whole globe. `None` before the first,
    /// and after an edit.
    selected_for: Option<(Vec<DVec3>, bool)>,
    /// A surface has come, or a setting has changed, since that selection.
    has_news: bool,
    selections: u32,
    received: u64,
    /// An edit may have outdated chunks that are not in use.
    has_stale: bool,
    reported: Vec<Fault>,
}

impl Streamer {
    /// A planet with no chunk yet, whose answers come through `queue`.
    pub fn new(queue: &SubmitQueue, settings: StreamSettings) -> Result<Self, TerrainError> {
        settings.check()?;
        Ok(Self {
            inbox: queue.open(settings.tile_res, settings.queue_capacity())?,
            settings,
            chunks: Chunks::new(),
            requests: Requests::default(),
            cover: Cover::default(),
            pinned: Vec::new(),
            edits: PlacedEdits { radius: settings.radius, ..PlacedEdits::default() },
            now: Duration::ZERO,
            pending: Vec::new(),
            selected_for: None,
            has_news: false,
            selections: 0,
            received: 0,
            has_stale: false,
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
        self.has_news |= before != settings;
        if before.radius != settings.radius || before.chunk_res != settings.chunk_res {
            self.chunks.iter_mut().for_each(|chunk| chunk.is_dirty = chunk.surface.is_some());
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
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.now, now));
        let unpacked =
            self.inbox.drain().into_iter().filter_map(|answer| self.accept(answer, now)).collect();
        let has_selected = self.select(demand);
        let pinned = self.pin(demand.pinned);

        let due = pinned.into_iter().chain(self.pending.iter().copied());
        let requests =
            self.requests.issue(&mut self.chunks, due, self.inbox.tag(), &self.settings, now);
        let has_realised = self.realise_dirty(&mut realise);
        self.pending.retain(|&slot| self.chunks[slot].is_pending());

        let mut evicted = Vec::new();
        if has_selected || has_realised || self.cover.is_morphing {
            self.cover.update(&mut self.chunks, demand, elapsed, self.selections);
            for id in std::mem::take(&mut self.cover.outdated) {
                // These are few, and cannot wait for a frame with time to spare.
                let _ = self.realisation(id).map(&mut realise);
            }
            self.has_stale |= self.cover.has_hidden_stale;
        }
        if !demand.keep_choice {
            let drop_stale = std::mem::take(&mut self.has_stale);
            evicted = evict::evict(
                &mut self.chunks,
                self.settings.most_chunks(),
                self.selections,
                drop_stale,
            );
        }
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
        // The ground must not look ready before a selection has counted what is pending.
        self.pending.len().max((self.selected_for.is_none() || self.has_news).into())
    }

    /// The surfaces taken from the builder so far, with their normals.
    pub fn received_count(&self) -> u64 {
        self.received
    }

    /// The chunks that have been realised and not evicted.
    pub fn resident_count(&self) -> usize {
        self.chunks.iter().filter(|chunk| chunk.is_resident).count()
    }

    /// Chooses the chunks again if anything has changed. Returns whether it did.
    fn select(&mut self, demand: &Demand<'_>) -> bool {
        let is_current = self.selected_for.as_ref().is_some_and(|(viewers, whole_globe)| {
            *whole_globe == demand.whole_globe
                && (demand.keep_choice || (viewers == demand.viewers && !self.has_news))
        });
        if !is_current {
            self.selections = self.selections.checked_add(1).unwrap_or(1);
            self.pending =
                select::select(&mut self.chunks, demand, &self.settings, self.selections);
            self.selected_for = Some((demand.viewers.to_vec(), demand.whole_globe));
            self.has_news = false;
        }
        !is_current
    }

    /// Keeps `pinned` among the chunks, and lets go of those that were kept only because they were
    /// pinned. Returns the ones that are not answered.
    fn pin(&mut self, pinned: &[ChunkId]) -> Vec<Slot> {
        if !self.pinned.iter().map(|(id, _)| id).eq(pinned) {
            let find = |&id| (id, self.chunks.find_or_add(id, RadiusRange::SPHERE));
            let before = std::mem::replace(&mut self.pinned, pinned.iter().map(find).collect());
            before.iter().for_each(|&(_, slot)| self.chunks[slot].is_pinned = false);
            self.pinned.iter().for_each(|&(_, slot)| self.chunks[slot].is_pinned = true);
            evict::unpin(&mut self.chunks, before.into_iter().map(|(id, _)| id));
        }
        let slots = self.pinned.iter().map(|&(_, slot)| slot);
        slots.filter(|&slot| self.chunks[slot].request != RequestState::Answered).collect()
    }

    /// Hands new surfaces to the caller, the most urgent first, until this frame can take no more.
    /// Returns whether there was any.
    fn realise_dirty(
        &mut self,
        mut realise: impl FnMut(Realisation<'_>) -> ControlFlow<()>,
    ) -> bool {
        let mut count = 0;
        for &slot in &self.pending {
            let chunk = &mut self.chunks[slot];
            if !std::mem::take(&mut chunk.is_dirty) {
                continue;
            }
            chunk.is_resident = true;
            chunk.has_old_parent = false;
            count += 1;
            let id = chunk.id;
            let is_out_of_time =
                self.realisation(id).map(&mut realise).is_some_and(|flow| flow.is_break());
            if is_out_of_time || count == self.settings.max_bakes_per_frame {
                break;
            }
        }
        count > 0
    }

    fn realisation(&self, id: ChunkId) -> Option<Realisation<'_>> {
        Some(Realisation {
            id,
            surface: self.surface(id)?,
            parent: self.surface(id.parent().unwrap_or(id))?,
        })
    }

    /// Stores an answer in its chunk, or gives it back if it still needs normals or edits. One that an
    /// edit or a newer answer has overtaken is dropped.
    fn accept(&mut self, mut answer: Submission, now: Duration) -> Option<Submission> {
        let is_current = |chunk: &&mut chunk::Chunk| {
            chunk.tag == Some(answer.tag) && chunk.arrival <= answer.arrival
        };
        let chunk = self.chunks.get_mut(answer.id).filter(is_current)?;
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
        chunk.surface = Some(Box::new(answer.surface));
        for child in chunk.children.into_iter().flatten() {
            self.chunks[child].has_old_parent = true;
        }
        self.has_news = true;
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
