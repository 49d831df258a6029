//! Streaming a planet, as logic with no engine, thread or clock of its own.

mod chunk;
mod evict;
mod requests;
mod select;
mod settings;

use std::ops::ControlFlow;
use std::time::Duration;

use chunk::{Chunk, Chunks, RadiusRange, RequestState};
use glam::DVec3;
use requests::Requests;
use rustc_hash::FxHashMap;
use select::Wanted;
pub use settings::StreamSettings;

use super::checks::check_range;
use super::chunk::ROOT_COUNT;
use super::geometry::ROOT_EDGE;
use super::{ChunkId, Inbox, Request, Submission, SubmitError, SubmitQueue, Surface, TerrainError};

/// Each regional edit adds a tag, and the process has only 4096 for all its planets. At this many,
/// the tag with the fewest chunks is given up, and those chunks are requested again.
const MOST_TAGS: usize = 32;

/// Something wrong with the builder. A streamer reports each cause once.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It submitted a malformed surface.
    #[error("a surface was rejected: {0}")]
    Rejected(SubmitError),
    /// It left a request unanswered.
    #[error("a request had no answer after {0:.1?}; it is repeated, less and less often")]
    Unanswered(Duration),
}

impl Fault {
    /// Whether a user who has been told of this would learn nothing from `later`.
    fn explains(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Rejected(first), Self::Rejected(second)) => first.has_same_cause(second),
            (Self::Unanswered(_), Self::Rejected(_)) => false,
            // A rejected surface leaves its request unanswered too.
            (_, Self::Unanswered(_)) => true,
        }
    }
}

/// What the caller is to do after an [`update`](Streamer::update). The streamer calls no builder
/// itself, so a builder may call back into it.
#[derive(Debug, Default)]
pub struct Frame {
    /// For the builder: coarse first, then nearest first.
    pub requests: Vec<Request>,
    /// Answers without normals, for [`pack_into`](super::pack_into) and so back into the queue.
    pub unpacked: Vec<Submission>,
    /// Realised chunks to free.
    pub evicted: Vec<ChunkId>,
    /// To tell the user.
    pub faults: Vec<Fault>,
}

/// Keeps the chunks that a viewer needs requested, resident and drawn.
#[derive(Debug)]
pub struct Streamer {
    settings: StreamSettings,
    inbox: Inbox,
    /// The one map of ready surfaces, and of the chunks that wait for one.
    chunks: Chunks,
    requests: Requests,
    drawn: Vec<ChunkId>,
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
            drawn: Vec::new(),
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
        realise: impl FnMut(ChunkId, &Surface) -> ControlFlow<()>,
    ) -> Frame {
        self.frame += 1;
        let unpacked =
            self.inbox.drain().into_iter().filter_map(|answer| self.accept(answer, now)).collect();
        let viewer = if viewer.is_finite() { viewer } else { DVec3::ZERO };
        let mut wanted = select::select(&mut self.chunks, viewer, &self.settings, self.frame);
        let after_edit = std::mem::take(&mut self.after_edit);
        let most_chunks = self.settings.most_chunks();
        let evicted = evict::evict(&mut self.chunks, most_chunks, self.frame, after_edit);

        wanted.retain(|wanted| self.chunks[&wanted.id].is_pending());
        wanted.sort_by_key(Wanted::priority);
        let requests =
            self.requests.issue(&mut self.chunks, &wanted, self.inbox.tag(), &self.settings, now);
        self.realise_dirty(&wanted, realise);
        self.pending = wanted.iter().filter(|wanted| self.chunks[&wanted.id].is_pending()).count();

        self.drawn.clear();
        ChunkId::all_at(0)
            .for_each(|root| select::cover(&self.chunks, root, self.frame, &mut self.drawn));
        Frame { requests, unpacked, evicted, faults: self.new_faults() }
    }

    /// The chunks to draw. Once the roots are resident, they cover the visible ground exactly once.
    pub fn drawn(&self) -> &[ChunkId] {
        &self.drawn
    }

    /// The ground within `distance` of a point, for collision: the drawn chunks there, nearest first, with
    /// ancestors in place of those whose mesh segments are much shorter than `cell_size`.
    pub fn near(&self, point: DVec3, distance: f64, cell_size: f64) -> Vec<ChunkId> {
        let StreamSettings { radius, chunk_res, .. } = self.settings;
        let chunk_edge = cell_size * f64::from(chunk_res);
        let deepest = (ROOT_EDGE * radius / chunk_edge).log2().round() as u8;
        let mut coarse: Vec<_> = self.drawn.iter().map(|id| id.ancestor_at(deepest)).collect();
        // `drawn` is in depth-first order, so the copies of an ancestor are side by side.
        coarse.dedup();
        let direction = point.normalize_or(DVec3::Y);
        let distance_to = |id: &ChunkId| {
            let chunk = &self.chunks[id];
            radius * chunk.distance(chunk.angle_from(direction), point.length() / radius)
        };
        coarse.retain(|id| distance_to(id) <= distance);
        coarse.sort_by_cached_key(|id| distance_to(id).to_bits());
        coarse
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

    /// A chunk's latest surface.
    pub fn surface(&self, id: ChunkId) -> Option<&Surface> {
        self.chunks.get(&id)?.surface.as_ref()
    }

    /// The ground's distance from the centre in a direction, by the finest surface at hand there.
    pub fn ground_radius_at(&self, direction: DVec3) -> Option<f64> {
        let direction = direction.try_normalize()?;
        let descent = std::iter::successors(Some(ChunkId::root_towards(direction)), |id| {
            id.child_towards(direction)
        });
        let at_hand = descent
            .map_while(|id| Some((id, self.chunks.get(&id)?)))
            .filter(|(_, chunk)| chunk.surface.is_some());
        let (id, _) = at_hand.max_by_key(|(id, chunk)| (!chunk.is_stale, id.depth()))?;
        let height = self.surface(id)?.height_at(id.corners().uv(direction));
        Some(self.settings.radius * self.settings.ground_radius(height))
    }

    /// The builder has changed everywhere. What is resident is drawn until it is replaced, and answers
    /// to earlier requests are dropped.
    pub fn invalidate(&mut self) -> Result<(), TerrainError> {
        self.invalidate_region(DVec3::Y, f64::INFINITY)
    }

    /// The same, within `angle` radians of a direction.
    pub fn invalidate_region(&mut self, direction: DVec3, angle: f64) -> Result<(), TerrainError> {
        check_range("the region's angle", angle, 0.0, f64::INFINITY)?;
        // Any direction that can be normalised safely.
        check_range("the length of the region's direction", direction.length(), 1e-30, 1e30)?;
        let direction = direction.normalize();
        self.inbox.add_tag()?;
        for chunk in self.chunks.values_mut().filter(|chunk| chunk.angle_from(direction) <= angle) {
            chunk.forget_requests();
            chunk.is_stale = chunk.surface.is_some();
        }
        self.retire_spare_tags();
        self.after_edit = true;
        // The ground must not look ready before the next frame has counted what is pending.
        self.pending = self.pending.max(1);
        Ok(())
    }

    /// Gives up the tags that no chunk uses, and one more if there are [`MOST_TAGS`].
    fn retire_spare_tags(&mut self) {
        let mut chunk_counts = FxHashMap::<u16, usize>::default();
        for tag in self.chunks.values().filter_map(|chunk| chunk.tag) {
            *chunk_counts.entry(tag).or_default() += 1;
        }
        if chunk_counts.len() >= MOST_TAGS
            && let Some((&rarest, _)) = chunk_counts.iter().min_by_key(|(_, count)| **count)
        {
            chunk_counts.remove(&rarest);
            let holders = self.chunks.values_mut().filter(|chunk| chunk.tag == Some(rarest));
            holders.for_each(Chunk::forget_requests);
        }
        self.inbox.retire_tags(|tag| chunk_counts.contains_key(&tag));
    }

    /// Hands new surfaces to the caller in the order of `wanted`, until this frame can take no more.
    fn realise_dirty(
        &mut self,
        wanted: &[Wanted],
        mut realise: impl FnMut(ChunkId, &Surface) -> ControlFlow<()>,
    ) {
        let mut allowance = self.settings.max_bakes_per_frame;
        for &Wanted { id, .. } in wanted {
            let Some(chunk) = self.chunks.get_mut(&id).filter(|chunk| chunk.is_dirty) else {
                continue;
            };
            chunk.is_resident = true;
            chunk.is_dirty = false;
            allowance -= 1;
            let is_out_of_time =
                chunk.surface.as_ref().is_some_and(|surface| realise(id, surface).is_break());
            if is_out_of_time || allowance == 0 {
                break;
            }
        }
    }

    /// Stores an answer in its chunk, or gives it back if it still needs normals. One that an edit or
    /// a newer answer has overtaken is dropped.
    fn accept(&mut self, answer: Submission, now: Duration) -> Option<Submission> {
        let is_current =
            |chunk: &&mut Chunk| chunk.tag == Some(answer.tag) && chunk.arrival <= answer.arrival;
        let chunk = self.chunks.get_mut(&answer.id).filter(is_current)?;
        if answer.surface.normals.is_none() {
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
        chunk.surface = Some(answer.surface);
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
