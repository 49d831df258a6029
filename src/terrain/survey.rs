//! The ground in any directions, from a producer that bakes only whole chunks.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::{ChunkId, GroundPoint, MAX_HANDLE_DEPTH, Streamer};

/// The most chunks pinned at once, which bounds a survey's memory.
const MOST_PINS: usize = 256;

/// Pin its [chunks](Self::pins) in each frame's [`Demand`](super::Demand), and call
/// [`collect`](Self::collect) after the frame, until that gives the answer.
#[derive(Debug)]
pub struct Survey {
    directions: Vec<DVec3>,
    /// The chunks still to be read, each with the indices of its directions.
    due: BTreeMap<ChunkId, Vec<usize>>,
    points: Vec<GroundPoint>,
}

impl Survey {
    /// For unit directions, by the chunks of this depth or of [`MAX_HANDLE_DEPTH`].
    pub fn new(directions: Vec<DVec3>, depth: u8) -> Self {
        let mut due = BTreeMap::<_, Vec<_>>::new();
        for (index, &direction) in directions.iter().enumerate() {
            due.entry(ChunkId::towards(direction, depth.min(MAX_HANDLE_DEPTH)))
                .or_default()
                .push(index);
        }
        let unknown = GroundPoint { elevation: 0.0, normal: Vec3::ZERO, color: Vec3::ZERO };
        Self { points: vec![unknown; directions.len()], directions, due }
    }

    /// The chunks that it waits for now.
    pub fn pins(&self) -> impl Iterator<Item = ChunkId> {
        self.due.keys().copied().take(MOST_PINS)
    }

    /// Reads the chunks that have come. Once all have, it gives the ground in the directions' order.
    pub fn collect(&mut self, streamer: &Streamer) -> Option<Vec<GroundPoint>> {
        let arrived: Vec<_> =
            self.pins().filter(|&id| streamer.current_surface(id).is_some()).collect();
        for id in arrived {
            for index in self.due.remove(&id)? {
                self.points[index] = streamer.ground_on(id, self.directions[index])?;
            }
        }
        self.due.is_empty().then(|| std::mem::take(&mut self.points))
    }
}
