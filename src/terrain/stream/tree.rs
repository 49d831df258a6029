//! Where a streamer keeps its chunks.
//!
//! A frame walks thousands of them with cold caches. So they lie in one array, siblings usually side
//! by side, and a walk follows indices where it would otherwise hash each id.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::chunk::{Chunk, RadiusRange, Slot};
use crate::terrain::ChunkId;
use crate::terrain::chunk::ROOT_COUNT;

/// The tree of chunks, in which each has its parent and its siblings, and beside it the pinned ones.
#[derive(Debug)]
pub(super) struct Chunks {
    array: Vec<Option<Chunk>>,
    slots: FxHashMap<ChunkId, Slot>,
    free: Vec<Slot>,
}

impl Chunks {
    /// The roots alone.
    pub fn new() -> Self {
        let mut chunks = Self { array: Vec::new(), slots: FxHashMap::default(), free: Vec::new() };
        for root in ChunkId::all_at(0) {
            chunks.find_or_add(root, RadiusRange::SPHERE);
        }
        chunks
    }

    pub fn roots() -> impl Iterator<Item = Slot> {
        (0..ROOT_COUNT as u32).map(Slot)
    }

    pub fn find_or_add(&mut self, id: ChunkId, radii: RadiusRange) -> Slot {
        *self.slots.entry(id).or_insert_with(|| {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.array.push(None);
                Slot(self.array.len() as u32 - 1)
            });
            self.array[slot.0 as usize] = Some(Chunk::new(id, radii));
            slot
        })
    }

    pub fn remove(&mut self, id: ChunkId) {
        if let Some(slot) = self.slots.remove(&id) {
            self.array[slot.0 as usize] = None;
            self.free.push(slot);
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn get(&self, id: ChunkId) -> Option<&Chunk> {
        self.slots.get(&id).map(|&slot| &self[slot])
    }

    pub fn get_mut(&mut self, id: ChunkId) -> Option<&mut Chunk> {
        self.slots.get(&id).copied().map(|slot| &mut self[slot])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Chunk> {
        self.array.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        self.array.iter_mut().flatten()
    }
}

impl Index<Slot> for Chunks {
    type Output = Chunk;

    fn index(&self, slot: Slot) -> &Chunk {
        self.array[slot.0 as usize].as_ref().expect("a slot is kept no longer than its chunk")
    }
}

impl IndexMut<Slot> for Chunks {
    fn index_mut(&mut self, slot: Slot) -> &mut Chunk {
        self.array[slot.0 as usize].as_mut().expect("a slot is kept no longer than its chunk")
    }
}
