//! Which chunks the viewers want.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::chunk::{Chunk, RadiusRange, Slot};
use super::tree::Chunks;
use super::{Demand, StreamSettings};

/// A margin for peaks and pits that fall between a chunk's texels, as a share of its relief.
const UNSEEN_RELIEF: f64 = 0.5;

/// How far one flat triangle across a whole root would sag under the unit sphere, rounded up from
/// 0.21. The sag falls with the square of the number of segments.
const ROOT_SAG: f64 = 0.25;

/// The whole globe is drawn to this depth at least, which is 80 chunks.
const GLOBE_DEPTH: u8 = 1;

/// How soon a chunk is needed. The most urgent is the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// It is on screen as it was before an edit. The edit shows soonest if these come before their ancestors.
    Replacing,
    Needed,
    /// It is behind the horizon, and nothing waits for it.
    Spare,
}

/// A wanted chunk that is not yet realised as its builder has it. They sort by the order of the fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    urgency: Urgency,
    /// Its depth, or a number that falls as its parent's screen error grows.
    rank: u32,
    /// Positive floats sort as their bits do.
    distance_bits: u32,
    slot: Slot,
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
        for root in Chunks::roots() {
            planet.low = planet.low.min(chunks[root].radii.low);
            planet.high = planet.high.max(chunks[root].radii.high);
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
    error_bits: u32,
    slot: Reverse<Slot>,
}

/// A choice of chunks, as it grows.
struct Selection<'a> {
    viewers: Vec<Viewer>,
    whole_globe: bool,
    settings: &'a StreamSettings,
    count: usize,
    pending: Vec<Pending>,
    too_coarse: BinaryHeap<Candidate>,
}

impl Selection<'_> {
    fn add(&mut self, slot: Slot, chunk: &mut Chunk, parent_error_bits: u32) {
        // The nearest viewer that sees it counts.
        let looks = self.viewers.iter().map(|viewer| viewer.look_at(chunk));
        let (is_hidden, distance) =
            looks.reduce(|a, b| if b < a { b } else { a }).unwrap_or((true, f64::INFINITY));
        let error = chunk.edge / (f64::from(self.settings.chunk_res) * distance);
        let depth = chunk.id.depth();
        // A chunk splits only once it has a surface, so coarse ground always comes before fine.
        let can_split = chunk.surface.is_some() && depth < self.settings.max_depth;
        let is_too_coarse = !is_hidden && error > self.settings.screen_error;
        if can_split && (is_too_coarse || (self.whole_globe && depth < GLOBE_DEPTH)) {
            self.too_coarse
                .push(Candidate { error_bits: (error as f32).to_bits(), slot: Reverse(slot) });
        }
        chunk.is_visible = !is_hidden;
        chunk.coarseness = (error / self.settings.screen_error) as f32;
        self.count += 1;
        if !chunk.is_pending() {
            return;
        }
        let (urgency, rank) = if chunk.is_drawn {
            (Urgency::Replacing, 0)
        } else if self.whole_globe {
            // Thousands of chunks take seconds, so the ground at a viewer's feet must not come last.
            (Urgency::Needed, u32::MAX - parent_error_bits)
        } else {
            (if is_hidden && depth > 0 { Urgency::Spare } else { Urgency::Needed }, depth.into())
        };
        self.pending.push(Pending {
            urgency,
            rank,
            distance_bits: (distance as f32).to_bits(),
            slot,
        });
    }
}

/// Splits chunks, the worst first, until each is fine enough or the budget is spent, and marks those
/// with `number`. Returns the chosen chunks that are pending, the most urgent first.
pub(super) fn select(
    chunks: &mut Chunks,
    demand: &Demand<'_>,
    settings: &StreamSettings,
    number: u32,
) -> Vec<Slot> {
    let viewer = |&position: &DVec3| {
        let position = if position.is_finite() { position } else { DVec3::ZERO };
        Viewer::new(position / settings.radius, chunks, settings)
    };
    let mut selection = Selection {
        viewers: demand.viewers.iter().map(viewer).collect(),
        whole_globe: demand.whole_globe,
        settings,
        count: 0,
        pending: Vec::new(),
        too_coarse: BinaryHeap::new(),
    };
    Chunks::roots().for_each(|root| selection.add(root, &mut chunks[root], u32::MAX));
    let most_chunks = settings.most_chunks();
    while let Some(Candidate { error_bits, slot: Reverse(slot) }) = selection.too_coarse.pop() {
        let Chunk { id, radii, children, .. } = chunks[slot];
        let Some(ids) = id.children().filter(|ids| selection.count + ids.len() <= most_chunks)
        else {
            break;
        };
        // Hidden children are wanted too. Otherwise, when one came over the horizon, the parent
        // would have to stand in for all four until it arrived.
        let children = children.unwrap_or_else(|| ids.map(|id| chunks.find_or_add(id, radii)));
        chunks[slot].children = Some(children);
        chunks[slot].last_split = number;
        for slot in children {
            let child = &mut chunks[slot];
            if child.surface.is_none() {
                child.radii = radii;
            }
            selection.add(slot, child, error_bits);
        }
    }
    selection.pending.sort_unstable();
    selection.pending.iter().map(|pending| pending.slot).collect()
}
