//! Which of the resident chunks cover the ground, and how far each has morphed from its parent.

use std::time::Duration;

use super::Demand;
use super::chunk::Slot;
use super::tree::Chunks;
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
    selection: u32,
}

impl Cover {
    pub fn update(
        &mut self,
        chunks: &mut Chunks,
        demand: &Demand<'_>,
        elapsed: Duration,
        selection: u32,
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
        let mut walk =
            Walk { cover: self, chunks, whole_globe: demand.whole_globe, step, selection };
        Chunks::roots().for_each(|root| walk.visit(root, 1.0, 1.0));
    }
}

impl Walk<'_> {
    /// Adds the chunks that cover one exactly once.
    fn visit(&mut self, slot: Slot, morph: f32, haste: f32) {
        let children = self.chunks[slot].children;
        let is_covered =
            children.is_some_and(|children| self.visit_children(slot, children, morph, haste));
        let chunk = &mut self.chunks[slot];
        chunk.is_drawn = !is_covered && chunk.is_resident && (chunk.is_visible || self.whole_globe);
        if chunk.is_drawn {
            self.cover.drawn.push(chunk.id);
            self.cover.morphs.push(morph);
            if morph < 1.0 && std::mem::take(&mut chunk.has_old_parent) {
                self.cover.outdated.push(chunk.id);
            }
        }
    }

    /// Moves a chunk's children one step, and covers it with them unless they have folded into it.
    fn visit_children(&mut self, slot: Slot, children: [Slot; 4], morph: f32, haste: f32) -> bool {
        let parent = &self.chunks[slot];
        let is_wanted = parent.last_split == self.selection;
        let before = parent.unfolded;
        // A parent stands in whole until each child that has to be drawn is resident.
        let is_ready = |child: Slot| {
            let child = &self.chunks[child];
            child.is_resident || (is_wanted && !child.is_visible && !self.whole_globe)
        };
        let is_folding_deeper = || children.iter().any(|&child| self.chunks[child].unfolded > 0.0);

        let unfolded = if (!is_wanted && before == 0.0) || !children.into_iter().all(is_ready) {
            0.0
        } else if is_wanted {
            self.cover.is_morphing |= before < 1.0 && self.step < 1.0;
            let step = self.step * parent.coarseness.max(1.0).powi(2);
            // Children wait for their parent's own morph, since they start from its finished shape.
            if morph < 1.0 { before } else { (before + step).min(1.0) }
        } else if self.step * haste < 1.0 && is_folding_deeper() {
            before
        } else {
            (before - self.step * haste).max(0.0)
        };
        if unfolded == 0.0 {
            self.fold(slot);
            return false;
        }
        self.chunks[slot].unfolded = unfolded;
        self.cover.is_morphing |= !is_wanted;
        let haste = if is_wanted { 1.0 } else { haste * HASTE_A_LEVEL };
        children.into_iter().for_each(|child| self.visit(child, unfolded, haste));
        true
    }

    /// Takes all that is below a chunk off the screen.
    fn fold(&mut self, slot: Slot) {
        let chunk = &mut self.chunks[slot];
        let was_unfolded = std::mem::take(&mut chunk.unfolded) > 0.0;
        for child in chunk.children.filter(|_| was_unfolded).into_iter().flatten() {
            self.chunks[child].is_drawn = false;
            self.cover.has_hidden_stale |= self.chunks[child].is_stale;
            self.fold(child);
        }
    }
}
