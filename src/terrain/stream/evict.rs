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
        .filter_map(|(&id, chunk)| Some((chunk.last_split?, Reverse(id))))
        .filter(|&(last_split, _)| last_split < frame)
        .collect();
    parents.sort_unstable();
    for (_, Reverse(parent)) in parents {
        if chunks.len() > most_chunks || (after_edit && has_stale_child(chunks, parent)) {
            remove_children(chunks, parent, &mut evicted);
        }
    }
    evicted
}

fn has_stale_child(chunks: &Chunks, parent: ChunkId) -> bool {
    let children = parent.children().into_iter().flatten();
    children.filter_map(|child| chunks.get(&child)).any(|child| child.is_stale)
}

fn remove_children(chunks: &mut Chunks, parent: ChunkId, evicted: &mut Vec<ChunkId>) {
    let was_split = chunks.get_mut(&parent).and_then(|chunk| chunk.last_split.take()).is_some();
    if !was_split {
        return;
    }
    for child in parent.children().into_iter().flatten() {
        remove_children(chunks, child, evicted);
        if chunks.remove(&child).is_some_and(|chunk| chunk.is_resident) {
            evicted.push(child);
        }
    }
}
