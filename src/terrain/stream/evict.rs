//! Dropping the chunks that are no longer wanted.

use std::cmp::Reverse;

use super::tree::Chunks;
use crate::terrain::ChunkId;

/// Removes subtrees that the latest selection does not want, the longest unused first, until
/// `most_chunks` are left. With `drop_stale`, those that an edit outdated go too. Returns the removed
/// chunks that were resident.
pub(super) fn evict(
    chunks: &mut Chunks,
    most_chunks: usize,
    selection: u32,
    drop_stale: bool,
) -> Vec<ChunkId> {
    let mut evicted = Vec::new();
    if chunks.len() <= most_chunks && !drop_stale {
        return evicted;
    }
    // The chunks whose children are unused. Among those of one age, the deepest come first.
    let mut parents: Vec<_> = chunks
        .iter()
        .filter(|chunk| {
            chunk.children.is_some() && chunk.last_split != selection && chunk.unfolded == 0.0
        })
        .map(|chunk| (chunk.last_split, Reverse(chunk.id)))
        .collect();
    parents.sort_unstable();
    for (_, Reverse(parent)) in parents {
        if chunks.len() > most_chunks || (drop_stale && has_stale_child(chunks, parent)) {
            remove_children(chunks, parent, &mut evicted);
        }
    }
    evicted
}

fn has_stale_child(chunks: &Chunks, parent: ChunkId) -> bool {
    let children = chunks.get(parent).and_then(|chunk| chunk.children);
    children.into_iter().flatten().any(|child| chunks[child].is_stale)
}

fn remove_children(chunks: &mut Chunks, parent: ChunkId, evicted: &mut Vec<ChunkId>) {
    let children = chunks.get_mut(parent).and_then(|chunk| chunk.children.take());
    for slot in children.into_iter().flatten().rev() {
        let id = chunks[slot].id;
        remove_children(chunks, id, evicted);
        let child = &mut chunks[slot];
        evicted.extend(std::mem::take(&mut child.is_resident).then_some(id));
        if child.is_pinned {
            child.is_dirty = child.surface.is_some();
        } else {
            chunks.remove(id);
        }
    }
}

/// Removes those of `once_pinned` that are pinned no more, unless they are in the tree.
pub(super) fn unpin(chunks: &mut Chunks, once_pinned: impl Iterator<Item = ChunkId>) {
    for id in once_pinned {
        let is_split = |parent| chunks.get(parent).is_some_and(|parent| parent.children.is_some());
        if chunks.get(id).is_some_and(|chunk| !chunk.is_pinned) && !id.parent().is_none_or(is_split)
        {
            chunks.remove(id);
        }
    }
}
