//! Dropping the chunks that the viewer no longer wants.

use std::cmp::Reverse;

use super::chunk::Chunks;
use crate::terrain::ChunkId;

/// Removes subtrees that this frame does not want, the longest unused first, until `most_chunks` are
/// left. After an edit, those that it outdated go too. Returns the removed chunks that were resident.
pub(super) fn evict(
    chunks: &mut Chunks,
    most_chunks: usize,
    frame: u64,
    after_edit: bool,
) -> Vec<ChunkId> {
    let mut evicted = Vec::new();
    if chunks.len() <= most_chunks && !after_edit {
        return evicted;
    }
    // The chunks whose children are unused. Among those of one age, the deepest come first.
    let mut parents: Vec<_> = chunks
        .iter()
        .filter(|(_, chunk)| chunk.unfolded == 0.0)
        .filter_map(|(&id, chunk)| Some((chunk.last_split?, Reverse(id))))
        .filter(|&(last_split, _)| last_split < frame)
        .collect();
    parents.sort_unstable();
    for (_, Reverse(parent)) in parents {
        if chunks.len() > most_chunks || (after_edit && has_stale_child(chunks, parent)) {
            remove_children(chunks, parent, frame, &mut evicted);
        }
    }
    evicted
}

fn has_stale_child(chunks: &Chunks, parent: ChunkId) -> bool {
    let children = parent.children().into_iter().flatten();
    children.filter_map(|child| chunks.get(&child)).any(|child| child.is_stale)
}

fn remove_children(chunks: &mut Chunks, parent: ChunkId, frame: u64, evicted: &mut Vec<ChunkId>) {
    let was_split = chunks.get_mut(&parent).and_then(|chunk| chunk.last_split.take()).is_some();
    if !was_split {
        return;
    }
    for child in parent.children().into_iter().flatten() {
        remove_children(chunks, child, frame, evicted);
        let Some(chunk) = chunks.get_mut(&child) else { continue };
        evicted.extend(std::mem::take(&mut chunk.is_resident).then_some(child));
        if chunk.last_pinned == frame {
            chunk.is_dirty = chunk.surface.is_some();
        } else {
            chunks.remove(&child);
        }
    }
}

/// Removes those of `once_pinned` that this frame does not pin, unless they are in the tree.
pub(super) fn unpin(chunks: &mut Chunks, once_pinned: &[ChunkId], frame: u64) {
    for id in once_pinned {
        let is_split =
            |parent| chunks.get(&parent).is_some_and(|parent| parent.last_split.is_some());
        let is_pinned = chunks.get(id).is_some_and(|chunk| chunk.last_pinned == frame);
        if !is_pinned && !id.parent().is_none_or(is_split) {
            chunks.remove(id);
        }
    }
}
