//! Which chunks the viewers want.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::chunk::{Chunk, Chunks, RadiusRange};
use super::{Demand, StreamSettings};
use crate::terrain::ChunkId;

/// A margin for peaks and pits that fall between a chunk's texels, as a share of its relief.
const UNSEEN_RELIEF: f64 = 0.5;

/// How far one flat triangle across a whole root would sag under the unit sphere, rounded up from
/// 0.21. The sag falls with the square of the number of segments.
const ROOT_SAG: f64 = 0.25;

/// The whole globe is drawn to this depth at least, which is 80 chunks.
const GLOBE_DEPTH: u8 = 1;

/// A chunk that this frame wants, and that is not yet realised as its builder has it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wanted {
    pub id: ChunkId,
    /// Nothing can be drawn without it.
    is_needed: bool,
    /// It is on screen as it was before an edit.
    is_shown_stale: bool,
    distance: f64,
}

impl Wanted {
    /// A key that sorts the most urgent first. An edit shows soonest if the chunks on screen come before
    /// their ancestors. After those it is needed before spare, coarse before fine, and near before far.
    pub fn priority(&self) -> impl Ord + use<> {
        let depth = if self.is_shown_stale { 0 } else { self.id.depth() };
        // Positive floats sort as their bits do.
        (!self.is_shown_stale, !self.is_needed, depth, self.distance.to_bits())
    }
}

/// Where the viewer is, and how far it can see. Lengths are in planet radii.
struct Viewer {
    direction: DVec3,
    radius: f64,
    /// The radius of a sphere that is under all the ground. What it hides is surely hidden.
    occluder: f64,
    /// The angle, at the planet's centre, from the viewer to that sphere's horizon.
    horizon: f64,
}

impl Viewer {
    fn new(position: DVec3, chunks: &Chunks, settings: &StreamSettings) -> Self {
        let mut planet = RadiusRange { low: f64::MAX, high: 0.0 };
        for root in ChunkId::all_at(0) {
            planet.low = planet.low.min(chunks[&root].radii.low);
            planet.high = planet.high.max(chunks[&root].radii.high);
        }
        let sag = ROOT_SAG / f64::from(settings.chunk_res).powi(2);
        let occluder = (planet.low - planet.relief() * UNSEEN_RELIEF).max(0.0) * (1.0 - sag);
        let radius = position.length();
        // An editor's camera often starts inside the planet. From there nothing counts as hidden.
        let horizon = if radius > occluder { (occluder / radius).acos() } else { f64::INFINITY };
        Self { direction: position.normalize_or(DVec3::Y), radius, occluder, horizon }
    }

    /// Whether a chunk is hidden, and its distance.
    fn look_at(&self, chunk: &Chunk) -> (bool, f64) {
        let angle = chunk.angle_from(self.direction);
        let peak = chunk.radii.high + chunk.radii.relief() * UNSEEN_RELIEF;
        // A peak beyond the horizon shows if its own horizon reaches back to the viewer's.
        let is_visible = angle <= self.horizon
            || angle <= self.horizon + (self.occluder / peak.max(self.occluder)).acos();
        (!is_visible, chunk.distance(angle, self.radius))
    }
}

/// A chunk that is too coarse for the viewer. The greatest is the one to split first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// Its screen error. Positive floats sort as their bits do.
    error_bits: u64,
    id: Reverse<ChunkId>,
}

/// One frame's choice of chunks, as it grows.
struct Selection<'a> {
    viewers: Vec<Viewer>,
    whole_globe: bool,
    settings: &'a StreamSettings,
    frame: u64,
    count: usize,
    pending: Vec<Wanted>,
    too_coarse: BinaryHeap<Candidate>,
}

impl Selection<'_> {
    fn add(&mut self, id: ChunkId, chunk: &mut Chunk) {
        // The nearest viewer that sees it counts.
        let looks = self.viewers.iter().map(|viewer| viewer.look_at(chunk));
        let (is_hidden, distance) =
            looks.reduce(|a, b| if b < a { b } else { a }).unwrap_or((true, f64::INFINITY));
        let error = chunk.edge / (f64::from(self.settings.chunk_res) * distance);
        // A chunk splits only once it has a surface, so coarse ground always comes before fine.
        let can_split = chunk.surface.is_some() && id.depth() < self.settings.max_depth;
        let is_too_coarse = !is_hidden && error > self.settings.screen_error;
        if can_split && (is_too_coarse || (self.whole_globe && id.depth() < GLOBE_DEPTH)) {
            self.too_coarse.push(Candidate { error_bits: error.to_bits(), id: Reverse(id) });
        }
        chunk.is_visible = !is_hidden;
        chunk.coarseness = (error / self.settings.screen_error) as f32;
        self.count += 1;
        if chunk.is_pending() {
            self.pending.push(Wanted {
                id,
                is_needed: !is_hidden || self.whole_globe || id.depth() == 0,
                is_shown_stale: chunk.is_resident && chunk.last_drawn + 1 == self.frame,
                distance,
            });
        }
    }
}

/// Splits chunks, the worst first, until each is fine enough or the budget is spent. Returns the
/// chosen chunks that are pending.
pub(super) fn select(
    chunks: &mut Chunks,
    demand: &Demand<'_>,
    settings: &StreamSettings,
    frame: u64,
) -> Vec<Wanted> {
    let viewer = |&position: &DVec3| {
        let position = if position.is_finite() { position } else { DVec3::ZERO };
        Viewer::new(position / settings.radius, chunks, settings)
    };
    let mut selection = Selection {
        viewers: demand.viewers.iter().map(viewer).collect(),
        whole_globe: demand.whole_globe,
        settings,
        frame,
        count: 0,
        pending: Vec::new(),
        too_coarse: BinaryHeap::new(),
    };
    for id in ChunkId::all_at(0) {
        if let Some(root) = chunks.get_mut(&id) {
            selection.add(id, root);
        }
    }
    let most_chunks = settings.most_chunks();
    while let Some(Candidate { id: Reverse(id), .. }) = selection.too_coarse.pop() {
        let Some(children) = id.children() else { continue };
        if selection.count + children.len() > most_chunks {
            break;
        }
        let Some(parent) = chunks.get_mut(&id) else { continue };
        parent.last_split = Some(frame);
        let radii = parent.radii;
        // Hidden children are wanted too. Otherwise, when one came over the horizon, the parent
        // would have to stand in for all four until it arrived.
        for id in children {
            let child = chunks.entry(id).or_insert_with(|| Chunk::new(id, radii));
            if child.surface.is_none() {
                child.radii = radii;
            }
            selection.add(id, child);
        }
    }
    selection.pending
}
