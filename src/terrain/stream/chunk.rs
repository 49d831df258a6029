//! What a streamer knows of one chunk.

use std::time::Duration;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::terrain::{ChunkId, Surface};

/// Every chunk here has its parent and its siblings here too.
pub(super) type Chunks = FxHashMap<ChunkId, Chunk>;

/// Where a chunk stands with its builder.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Need {
    /// It has not been requested since it appeared, or since an edit.
    Unasked,
    Asked {
        last: Duration,
        repeats: u32,
    },
    Answered,
}

#[derive(Debug)]
pub(super) struct Chunk {
    pub centre: DVec3,
    /// The angle from the centre to the farthest corner.
    pub reach: f64,
    pub edge: f64,
    /// The lowest and the highest ground, in radii: its parent's until it has a surface.
    pub levels: (f64, f64),

    pub need: Need,
    /// The one tag under which its answers count.
    pub tag: Option<u16>,
    /// When the latest answer reached the queue.
    pub arrival: Option<u64>,
    /// An edit has outdated the surface, which is drawn until the next arrives.
    pub is_stale: bool,

    pub surface: Option<Surface>,
    /// The caller has realised some surface of it.
    pub is_resident: bool,
    /// The caller has yet to realise this one.
    pub is_dirty: bool,
    /// The last frame that wanted its children.
    pub split_in: u64,
    /// As of the last frame that wanted it.
    pub is_visible: bool,
}

impl Chunk {
    pub fn new(id: ChunkId, levels: (f64, f64)) -> Self {
        let corners = id.corners();
        Self {
            centre: corners.centre(),
            reach: 2.0 * (corners.reach() / 2.0).asin(),
            edge: corners.edge(),
            levels,
            need: Need::Unasked,
            tag: None,
            arrival: None,
            is_stale: false,
            surface: None,
            is_resident: false,
            is_dirty: false,
            split_in: 0,
            is_visible: true,
        }
    }

    /// Refuses the answers to its requests so far.
    pub fn forget_requests(&mut self) {
        (self.need, self.tag) = (Need::Unasked, None);
    }

    /// In radii, from a point at this angle and level. It is to the terrain, not to the sphere, or
    /// detail would stop rising on high ground.
    pub fn distance(&self, angle: f64, level: f64) -> f64 {
        let ground = level.clamp(self.levels.0, self.levels.1);
        ((level - ground).powi(2) + angle * angle * level * ground).sqrt()
    }

    /// The angle between a unit direction and the nearest that the chunk can be.
    pub fn angle_from(&self, direction: DVec3) -> f64 {
        // From the chord, since acos loses the small angles of deep chunks.
        (2.0 * (self.centre.distance(direction) / 2.0).min(1.0).asin() - self.reach).max(0.0)
    }
}
