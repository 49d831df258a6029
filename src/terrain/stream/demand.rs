//! What a frame asks of a streamer, and what it gets back.

use std::time::Duration;

use glam::DVec3;

use crate::terrain::{ChunkId, Request, Submission, SubmitError, Surface};

/// What one frame needs.
#[derive(Debug, Clone, Copy, Default)]
pub struct Demand<'a> {
    /// In the planet's space. Each has detail round it.
    pub viewers: &'a [DVec3],
    /// Chunks to bake and keep whether or not anyone sees them, the most urgent first. They do not wait
    /// for their parents. Those deeper than a handle can name are never baked.
    pub pinned: &'a [ChunkId],
    /// Draws the ground behind the viewers' horizons too, coarsely, for any other camera. Chunks then
    /// come in the order of their screen error, where otherwise the coarse ones come first.
    pub whole_globe: bool,
    /// Goes on with the chunks that an earlier frame chose, though the viewers have moved. Choosing is
    /// most of a frame's cost, so a caller with a backlog may do it only every other frame.
    pub keep_choice: bool,
    /// How long four chunks take to morph from their parent, or back. They hurry if the view has
    /// left them far behind.
    pub morph_time: Duration,
}

/// A surface that is to become drawable.
#[derive(Debug, Clone, Copy)]
pub struct Realisation<'a> {
    /// The chunk.
    pub id: ChunkId,
    /// Its surface, new or replacing an earlier one.
    pub surface: &'a Surface,
    /// What it morphs from. A root has its own surface here.
    pub parent: &'a Surface,
}

/// Something wrong with the builder. A streamer reports each cause once.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It submitted a malformed surface.
    #[error("a surface was rejected: {0}")]
    Rejected(SubmitError),
    /// It left a request unanswered.
    #[error("a request had no answer after {0:.1?}; it is repeated, less and less often")]
    Unanswered(Duration),
}

impl Fault {
    /// Whether a user who has been told of this would learn nothing from `later`.
    pub(super) fn explains(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Rejected(first), Self::Rejected(second)) => first.has_same_cause(second),
            (Self::Unanswered(_), Self::Rejected(_)) => false,
            // A rejected surface leaves its request unanswered too.
            (_, Self::Unanswered(_)) => true,
        }
    }
}

/// What the caller is to do after an [`update`](super::Streamer::update). The streamer calls no builder
/// itself, so a builder may call back into it.
#[derive(Debug, Default)]
pub struct Frame {
    /// For the builder: coarse first, then nearest first.
    pub requests: Vec<Request>,
    /// Answers that lack normals or edits, for [`pack_into`](crate::terrain::pack_into) and so back into the queue.
    pub unpacked: Vec<Submission>,
    /// Realised chunks to free.
    pub evicted: Vec<ChunkId>,
    /// To tell the user.
    pub faults: Vec<Fault>,
}
