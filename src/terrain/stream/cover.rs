//! Which of the resident chunks cover the ground, and how far each has morphed from its parent.

use std::time::Duration;

use super::Demand;
use super::chunk::Chunks;
use crate::terrain::ChunkId;

/// Each level that is no longer wanted folds this many times faster than the one above it. Its chunks
/// are half as long on screen, and so have a quarter of the area.
const HASTE_A_LEVEL: f32 = 4.0;

#[derive(Debug, Default)]
pub(super) struct Cover {
    pub drawn: Vec<ChunkId>,
    pub morphs: Vec<f32>,
    pub is_morphing: bool,
    /// Chunks that have begun to morph towards a parent that has changed since they were realised.
    pub outdated: Vec<ChunkId>,
    /// A chunk that an edit outdated has just gone out of use.
    pub has_hidden_stale: bool,
}

/// One frame's walk down the tree.
struct Walk<'a> {
    cover: &'a mut Cover,
    chunks: &'a mut Chunks,
    whole_globe: bool,
    /// The share of a morph that this frame's time is worth.
    step: f32,
    frame: u64,
}

impl Cover {
    pub fn update(
        &mut self,
        chunks: &mut Chunks,
        demand: &Demand<'_>,
        elapsed: Duration,
        frame: u64,
    ) {
        self.drawn.clear();
        self.morphs.clear();
        self.is_morphing = false;
        self.has_hidden_stale = false;
        let step = if demand.morph_time.is_zero() {
            1.0
        } else {
            elapsed.div_duration_f32(demand.morph_time)
        };
        let mut walk = Walk { cover: self, chunks, whole_globe: demand.whole_globe, step, frame };
        for root in ChunkId::all_at(0) {
            walk.visit(root, 1.0, 1.0);
        }
    }
}

impl Walk<'_> {
    /// Adds the chunks that cover `id` exactly once.
    fn visit(&mut self, id: ChunkId, morph: f32, haste: f32) {
        let chunk = &self.chunks[&id];
        let is_wanted_split = chunk.last_split == Some(self.frame);
        if (is_wanted_split || chunk.unfolded > 0.0) && self.visit_children(id, morph, haste) {
            return;
        }
        let Some(chunk) = self.chunks.get_mut(&id) else { return };
        if chunk.is_resident && (chunk.is_visible || self.whole_globe) {
            chunk.last_drawn = self.frame;
            self.cover.drawn.push(id);
            self.cover.morphs.push(morph);
            if morph < 1.0 && std::mem::take(&mut chunk.has_old_parent) {
                self.cover.outdated.push(id);
            }
        }
    }

    /// Moves a chunk's children one step, and covers it with them unless they have folded into it.
    fn visit_children(&mut self, id: ChunkId, morph: f32, haste: f32) -> bool {
        let Some(children) = id.children() else { return false };
        let parent = &self.chunks[&id];
        let is_wanted = parent.last_split == Some(self.frame);
        let before = parent.unfolded;
        // A parent stands in whole until each child that has to be drawn is resident.
        let is_ready = |child: &ChunkId| {
            let child = &self.chunks[child];
            child.is_resident || (is_wanted && !child.is_visible && !self.whole_globe)
        };
        let is_folding_deeper = || children.iter().any(|child| self.chunks[child].unfolded > 0.0);
        let is_known_ready = self.whole_globe && before > 0.0;

        let unfolded = if !is_known_ready && !children.iter().all(is_ready) {
            0.0
        } else if is_wanted {
            // Children wait for their parent's own morph, since they start from its finished shape.
            self.cover.is_morphing |= before < 1.0 && self.step < 1.0;
            let step = self.step * parent.coarseness.max(1.0).powi(2);
            if morph < 1.0 { before } else { (before + step).min(1.0) }
        } else if self.step * haste < 1.0 && is_folding_deeper() {
            before
        } else {
            (before - self.step * haste).max(0.0)
        };
        if unfolded != before {
            self.set_unfolded(id, unfolded);
        }
        if unfolded == 0.0 {
            return false;
        }
        self.cover.is_morphing |= !is_wanted;
        let haste = if is_wanted { 1.0 } else { haste * HASTE_A_LEVEL };
        for child in children {
            self.visit(child, unfolded, haste);
        }
        true
    }

    /// At 0, all below the chunk folds with it.
    fn set_unfolded(&mut self, id: ChunkId, unfolded: f32) {
        let Some(chunk) = self.chunks.get_mut(&id) else { return };
        let before = std::mem::replace(&mut chunk.unfolded, unfolded);
        self.cover.has_hidden_stale |= unfolded == 0.0 && chunk.is_stale;
        if unfolded == 0.0 && before > 0.0 {
            id.children().into_iter().flatten().for_each(|child| self.set_unfolded(child, 0.0));
        }
    }
}
