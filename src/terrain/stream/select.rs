//! Which chunks a viewer wants, and which of the resident ones cover the ground meanwhile.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::StreamSettings;
use super::chunk::{Chunk, Chunks, RadiusRange};
use crate::terrain::ChunkId;
use crate::terrain::chunk::ROOT_COUNT;

/// A margin for peaks and pits that fall between a chunk's texels, as a share of its relief.
const UNSEEN_RELIEF: f64 = 0.5;

/// How far one flat triangle across a whole root would sag under the unit sphere, rounded up from
/// 0.21. The sag falls with the square of the number of segments.
const ROOT_SAG: f64 = 0.25;

/// A chunk that this frame wants.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wanted {
    pub id: ChunkId,
    pub is_visible: bool,
    pub distance: f64,
}

impl Wanted {
    /// A key that sorts the most urgent first: visible before hidden, then coarse before fine, then
    /// near before far. The roots are needed even when hidden.
    pub fn priority(&self) -> impl Ord + use<> {
        let can_wait = !self.is_visible && self.id.depth() > 0;
        // Positive floats sort as their bits do.
        (can_wait, self.id.depth(), self.distance.to_bits())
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

    fn look_at(&self, id: ChunkId, chunk: &Chunk) -> Wanted {
        let angle = chunk.angle_from(self.direction);
        let peak = chunk.radii.high + chunk.radii.relief() * UNSEEN_RELIEF;
        // A peak beyond the horizon shows if its own horizon reaches back to the viewer's.
        let is_visible = angle <= self.horizon
            || angle <= self.horizon + (self.occluder / peak.max(self.occluder)).acos();
        Wanted { id, is_visible, distance: chunk.distance(angle, self.radius) }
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
    viewer: Viewer,
    settings: &'a StreamSettings,
    wanted: Vec<Wanted>,
    too_coarse: BinaryHeap<Candidate>,
}

impl Selection<'_> {
    fn add(&mut self, id: ChunkId, chunk: &mut Chunk) {
        let seen = self.viewer.look_at(id, chunk);
        let error = chunk.edge / (f64::from(self.settings.chunk_res) * seen.distance);
        // A chunk splits only once it has a surface, so coarse ground always comes before fine.
        let can_split = chunk.surface.is_some() && id.depth() < self.settings.max_depth;
        if seen.is_visible && can_split && error > self.settings.screen_error {
            self.too_coarse.push(Candidate { error_bits: error.to_bits(), id: Reverse(id) });
        }
        chunk.is_visible = seen.is_visible;
        self.wanted.push(seen);
    }
}

/// Splits chunks, the worst first, until each is fine enough or the budget is spent.
pub(super) fn select(
    chunks: &mut Chunks,
    position: DVec3,
    settings: &StreamSettings,
    frame: u64,
) -> Vec<Wanted> {
    let mut selection = Selection {
        viewer: Viewer::new(position / settings.radius, chunks, settings),
        settings,
        wanted: Vec::with_capacity(ROOT_COUNT),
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
        if selection.wanted.len() + children.len() > most_chunks {
            break;
        }
        let Some(parent) = chunks.get_mut(&id) else { continue };
        parent.last_split = Some(frame);
        let radii = parent.radii;
        // Hidden children are wanted too. Otherwise, when one came over the horizon, the parent
        // would have to stand in for all four until it arrived.
        for child in children {
            selection.add(child, chunks.entry(child).or_insert_with(|| Chunk::new(child, radii)));
        }
    }
    selection.wanted
}

/// Adds the chunks that cover the visible part of `id` exactly once. A parent stands in whole until
/// each of its visible children is resident.
pub(super) fn cover(chunks: &Chunks, id: ChunkId, frame: u64, drawn: &mut Vec<ChunkId>) {
    let chunk = &chunks[&id];
    let is_split = chunk.last_split == Some(frame);
    let is_ready = |child: &ChunkId| chunks[child].is_resident || !chunks[child].is_visible;
    match id.children().filter(|children| is_split && children.iter().all(is_ready)) {
        Some(children) => children.into_iter().for_each(|child| cover(chunks, child, frame, drawn)),
        None if chunk.is_visible && chunk.is_resident => drawn.push(id),
        None => {}
    }
}
