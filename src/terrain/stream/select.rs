//! Which chunks a viewer wants, and which of the resident ones cover the ground meanwhile.

use std::collections::BinaryHeap;

use glam::DVec3;

use super::StreamSettings;
use super::chunk::{Chunk, Chunks};
use super::settings::ROOTS;
use crate::terrain::ChunkId;

/// A chunk's detail may rise above its texels by this share of its relief.
const UNSEEN_RELIEF: f64 = 0.5;

/// A chunk that this frame wants.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wanted {
    pub id: ChunkId,
    pub is_visible: bool,
    pub distance: f64,
}

/// A viewer, in radii.
struct Viewer {
    direction: DVec3,
    level: f64,
    /// A sphere that is under all the ground.
    core: f64,
    /// The angle, at the planet's centre, from the viewer to the core's horizon.
    horizon: f64,
}

impl Viewer {
    fn new(position: DVec3, chunks: &Chunks, settings: &StreamSettings) -> Self {
        let roots = ChunkId::all_at(0).map(|id| chunks[&id].levels);
        let (lowest, highest) =
            roots.fold((f64::MAX, 0f64), |(low, high), (a, b)| (low.min(a), high.max(b)));
        // The flat triangles of a root's mesh sag under the sphere.
        let sag = 0.25 / f64::from(settings.chunk_res).powi(2);
        let (core, level) = (
            (lowest - (highest - lowest) * UNSEEN_RELIEF).max(0.0) * (1.0 - sag),
            position.length(),
        );
        // From inside the core, as an editor's camera starts, nothing is hidden.
        let horizon = if level > core { (core / level).acos() } else { f64::INFINITY };
        Self { direction: position.normalize_or(DVec3::Y), level, core, horizon }
    }

    fn look_at(&self, id: ChunkId, chunk: &Chunk) -> Wanted {
        let (angle, (low, high)) = (chunk.angle_from(self.direction), chunk.levels);
        let peak = high + (high - low) * UNSEEN_RELIEF;
        let is_visible = angle <= self.horizon
            || angle <= self.horizon + (self.core / peak.max(self.core)).acos();
        Wanted { id, is_visible, distance: chunk.distance(angle, self.level) }
    }
}

/// Splits chunks, the worst first, until each is fine enough or the budget is spent. A chunk splits
/// only once it has a surface, so coarse ground always comes before fine.
pub(super) fn select(
    chunks: &mut Chunks,
    position: DVec3,
    settings: &StreamSettings,
    frame: u64,
) -> Vec<Wanted> {
    let viewer = Viewer::new(position / settings.radius, chunks, settings);
    let (mut wanted, mut too_coarse) = (Vec::with_capacity(ROOTS), BinaryHeap::new());
    let want = |id: ChunkId, chunk: &mut Chunk, too_coarse: &mut BinaryHeap<_>| {
        let seen = viewer.look_at(id, chunk);
        let error = chunk.edge / (f64::from(settings.chunk_res) * seen.distance);
        if seen.is_visible
            && chunk.surface.is_some()
            && id.depth() < settings.max_depth
            && error > settings.screen_error
        {
            // Positive floats sort as their bits do.
            too_coarse.push((error.to_bits(), std::cmp::Reverse(id)));
        }
        chunk.is_visible = seen.is_visible;
        seen
    };
    for id in ChunkId::all_at(0) {
        wanted.extend(chunks.get_mut(&id).map(|root| want(id, root, &mut too_coarse)));
    }
    let most = settings.most_chunks();
    while let Some((_, std::cmp::Reverse(id))) =
        too_coarse.pop().filter(|_| wanted.len() + 4 <= most)
    {
        let Some(parent) = chunks.get_mut(&id) else { continue };
        parent.split_in = frame;
        let levels = parent.levels;
        // Hidden children are wanted too: else one coming over the horizon would collapse its siblings.
        for child in id.children().into_iter().flatten() {
            wanted.push(want(
                child,
                chunks.entry(child).or_insert_with(|| Chunk::new(child, levels)),
                &mut too_coarse,
            ));
        }
    }
    wanted
}

/// Adds the chunks that cover the visible part of `id` exactly once. A parent stands in whole until
/// each of its visible children is resident.
pub(super) fn cover(chunks: &Chunks, id: ChunkId, frame: u64, drawn: &mut Vec<ChunkId>) {
    let chunk = &chunks[&id];
    let is_ready = |child: &ChunkId| chunks[child].is_resident || !chunks[child].is_visible;
    match id.children().filter(|children| chunk.split_in == frame && children.iter().all(is_ready))
    {
        Some(children) => children.into_iter().for_each(|child| cover(chunks, child, frame, drawn)),
        None if chunk.is_visible && chunk.is_resident => drawn.push(id),
        None => {}
    }
}

/// Removes the children, and so on down, that this frame does not want: those outdated by an edit,
/// then the longest unused until the rest fit the budget. Returns the resident ones.
pub(super) fn evict(
    chunks: &mut Chunks,
    settings: &StreamSettings,
    frame: u64,
    after_edit: bool,
) -> Vec<ChunkId> {
    let (mut evicted, most) = (Vec::new(), settings.most_chunks());
    if chunks.len() <= most && !after_edit {
        return evicted;
    }
    let unused = chunks.iter().filter(|(_, chunk)| (1..frame).contains(&chunk.split_in));
    let mut parents: Vec<_> =
        unused.map(|(&id, chunk)| (chunk.split_in, std::cmp::Reverse(id))).collect();
    parents.sort_unstable();
    for (_, std::cmp::Reverse(parent)) in parents {
        let mut children = parent.children().into_iter().flatten();
        if chunks.len() > most
            || (after_edit && children.any(|child| chunks.get(&child).is_some_and(|c| c.is_stale)))
        {
            remove_children(chunks, parent, &mut evicted);
        }
    }
    evicted
}

fn remove_children(chunks: &mut Chunks, parent: ChunkId, evicted: &mut Vec<ChunkId>) {
    let Some(chunk) = chunks.get_mut(&parent).filter(|chunk| chunk.split_in > 0) else { return };
    chunk.split_in = 0;
    for child in parent.children().into_iter().flatten() {
        remove_children(chunks, child, evicted);
        evicted.extend(chunks.remove(&child).filter(|chunk| chunk.is_resident).map(|_| child));
    }
}
