//! What a streamer knows of one chunk.

use std::time::Duration;

use glam::DVec3;

use crate::terrain::{ChunkId, Surface};

/// A chunk's place in its streamer's array. It holds until that chunk is removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot(pub u32);

/// Where a chunk stands with its builder.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum RequestState {
    /// It has not been requested since it appeared, or since an edit.
    NotRequested,
    Requested {
        /// The time of the latest request.
        at: Duration,
        /// How many times it has been requested again for want of an answer.
        repeats: u32,
    },
    Answered,
}

/// The distances from the planet's centre between which some ground lies. The planet's radius is 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct RadiusRange {
    pub low: f64,
    pub high: f64,
}

impl RadiusRange {
    pub const SPHERE: Self = Self { low: 1.0, high: 1.0 };

    pub fn relief(self) -> f64 {
        self.high - self.low
    }
}

/// Lengths are in planet radii, and angles are seen from the planet's centre.
#[derive(Debug)]
pub(super) struct Chunk {
    pub id: ChunkId,
    pub centre: DVec3,
    /// The angle from the centre to the farthest corner.
    pub reach: f64,
    pub edge: f64,
    /// Until the chunk has a surface, this is its parent's range.
    pub radii: RadiusRange,

    pub request: RequestState,
    /// The one tag under which its answers count.
    pub tag: Option<u16>,
    /// When the latest answer reached the queue.
    pub arrival: Option<u64>,
    /// An edit has outdated the surface, which is drawn until the next arrives.
    pub is_stale: bool,

    pub surface: Option<Box<Surface>>,
    /// The caller has realised this surface or an earlier one, so the chunk can be drawn.
    pub is_resident: bool,
    /// The caller has yet to realise this surface.
    pub is_dirty: bool,
    /// `None` while it has none in the tree.
    pub children: Option<[Slot; 4]>,
    /// The number of the last selection that wanted them. Selections count from 1.
    pub last_split: u32,
    /// It was above the horizon in the last selection that wanted it.
    pub is_visible: bool,
    /// Its screen error over the allowed one, in that selection.
    pub coarseness: f32,
    /// How far its children have morphed from it. At 0 they are not drawn.
    pub unfolded: f32,
    /// Its parent has had a new surface since it was realised.
    pub has_old_parent: bool,
    pub is_drawn: bool,
    pub is_pinned: bool,
}

impl Chunk {
    pub fn new(id: ChunkId, radii: RadiusRange) -> Self {
        let corners = id.corners();
        Self {
            id,
            centre: corners.centre(),
            reach: angle_of_chord(corners.reach()),
            edge: corners.edge(),
            radii,
            request: RequestState::NotRequested,
            tag: None,
            arrival: None,
            is_stale: false,
            surface: None,
            is_resident: false,
            is_dirty: false,
            children: None,
            last_split: 0,
            is_visible: true,
            coarseness: 0.0,
            unfolded: 0.0,
            has_old_parent: false,
            is_drawn: false,
            is_pinned: false,
        }
    }

    /// Refuses the answers to its requests so far.
    pub fn forget_requests(&mut self) {
        self.request = RequestState::NotRequested;
        self.tag = None;
    }

    /// Whether the builder has yet to answer, or the caller has yet to realise the answer.
    pub fn is_pending(&self) -> bool {
        self.request != RequestState::Answered || self.is_dirty
    }

    /// The distance from a point that is `angle` away from the chunk and `radius` from the planet's
    /// centre. It is measured to the terrain and not to the sphere, or else detail would stop rising
    /// as a viewer neared high ground.
    pub fn distance(&self, angle: f64, radius: f64) -> f64 {
        let ground = radius.clamp(self.radii.low, self.radii.high);
        // The law of cosines, with 2 (1 - cos θ) taken as θ².
        ((radius - ground).powi(2) + angle * angle * radius * ground).sqrt()
    }

    /// The angle between a unit direction and the nearest that the chunk can be.
    pub fn angle_from(&self, direction: DVec3) -> f64 {
        (angle_of_chord(self.centre.distance(direction)) - self.reach).max(0.0)
    }
}

/// The angle between two unit vectors that are `chord` apart. The arc cosine of their dot product
/// would lose the small angles of deep chunks.
fn angle_of_chord(chord: f64) -> f64 {
    // Up to here the series' first two terms are good to 5e-8 radians, and far quicker.
    const SHORT: f64 = 0.1;
    if chord < SHORT { chord + chord.powi(3) / 24.0 } else { 2.0 * (chord / 2.0).min(1.0).asin() }
}
