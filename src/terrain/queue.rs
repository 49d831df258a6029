//! The channel through which surfaces come back, from any thread to the planet that asked.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::checks::check_length;
use super::submission::parse_handle;
use super::tags::Tag;
use super::{
    RawSubmission, Submission, SubmitError, TerrainError, check_tile_res, validate_submission,
};
use crate::schedule::sync::lock;

/// Takes surfaces from a script, the CPU pool or a GPU readback alike.
pub trait Submit: Send + Sync {
    /// Takes the surface, or gives it back with the reason. It must not block.
    fn submit(&self, submission: Submission) -> Result<(), Box<Refusal>>;

    /// False if a surface for this handle would be refused for good, so that it need not be baked.
    fn wants(&self, _handle: i64) -> bool {
        true
    }
}

/// A surface that was not taken. After [`SubmitError::Full`] it can be submitted again.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Refusal {
    /// Why.
    pub error: SubmitError,
    /// The surface.
    pub submission: Submission,
}

/// One builder's hand-back channel. Each planet that uses the builder opens an [`Inbox`] on it, and a
/// handle's tag decides which gets a surface. Clones share the queue.
#[derive(Debug, Clone, Default)]
pub struct SubmitQueue {
    /// By tag. A planet that holds several tags is here under each.
    planets: Arc<Mutex<FxHashMap<u16, Arc<PlanetQueue>>>>,
}

/// The part of the queue that belongs to one planet.
#[derive(Debug)]
struct PlanetQueue {
    tile_res: u32,
    capacity: usize,
    contents: Mutex<Contents>,
}

#[derive(Debug, Default)]
struct Contents {
    waiting: FxHashMap<Slot, Submission>,
    /// How many surfaces have arrived so far. It gives each its place in the order.
    arrivals: u64,
    /// The first wrong length of each array since they were last taken.
    faults: Vec<SubmitError>,
}

/// A place in the queue. A newer surface replaces an older one in the same slot.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Slot {
    handle: i64,
    /// The surface has been through the queue before, and is back with its normals. It has a slot of
    /// its own, or else a producer that resubmits every frame would always replace it.
    is_returning: bool,
}

impl SubmitQueue {
    /// A queue with no planet yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Opens a planet's side of the queue, which holds at most `capacity` surfaces, and at least one.
    pub fn open(&self, tile_res: u32, capacity: usize) -> Result<Inbox, TerrainError> {
        check_tile_res(tile_res)?;
        let planet = Arc::new(PlanetQueue {
            tile_res,
            capacity: capacity.max(1),
            contents: Mutex::default(),
        });
        let mut inbox = Inbox { queue: self.clone(), planet, tags: Vec::new() };
        inbox.add_tag()?;
        Ok(inbox)
    }

    /// Validates `raw` for the planet that its handle names, on this thread, and submits it. A
    /// malformed surface never displaces a good one.
    pub fn submit_raw(&self, raw: &RawSubmission) -> Result<(), SubmitError> {
        let planet = self.planet_for(parse_handle(raw.handle)?.0)?;
        let submission = validate_submission(raw, planet.tile_res).inspect_err(|error| {
            let faults = &mut lock(&planet.contents).faults;
            if !faults.iter().any(|known| known.has_same_cause(error)) {
                faults.push(error.clone());
            }
        })?;
        self.submit(submission).map_err(|refusal| refusal.error)
    }

    fn planet_for(&self, tag: u16) -> Result<Arc<PlanetQueue>, SubmitError> {
        lock(&self.planets).get(&tag).cloned().ok_or(SubmitError::ForeignTag(tag))
    }
}

impl Submit for SubmitQueue {
    /// The last surface for a handle replaces any that is still queued, even when the queue is full.
    fn submit(&self, mut submission: Submission) -> Result<(), Box<Refusal>> {
        let check_size = |planet: Arc<PlanetQueue>| {
            check_length("heights", submission.surface.heights.len(), planet.tile_res)
                .map(|()| planet)
        };
        let planet = match self.planet_for(submission.tag).and_then(check_size) {
            Ok(planet) => planet,
            Err(error) => return Err(Refusal { error, submission }.into()),
        };
        let mut contents = lock(&planet.contents);
        let slot = Slot { handle: submission.handle, is_returning: submission.arrival.is_some() };
        if contents.waiting.len() >= planet.capacity && !contents.waiting.contains_key(&slot) {
            return Err(Refusal { error: SubmitError::Full(planet.capacity), submission }.into());
        }
        contents.arrivals += 1;
        submission.arrival.get_or_insert(contents.arrivals);
        if contents.waiting.get(&slot).is_none_or(|queued| queued.arrival <= submission.arrival) {
            contents.waiting.insert(slot, submission);
        }
        Ok(())
    }

    fn wants(&self, handle: i64) -> bool {
        parse_handle(handle).is_ok_and(|(tag, _)| self.planet_for(tag).is_ok())
    }
}

/// A planet's side of a [`SubmitQueue`]. It holds tags that no other live planet has.
#[derive(Debug)]
pub struct Inbox {
    queue: SubmitQueue,
    planet: Arc<PlanetQueue>,
    /// Never empty. The newest is last.
    tags: Vec<Tag>,
}

impl Inbox {
    /// The tag for new requests.
    pub fn tag(&self) -> u16 {
        self.tags.last().map_or(0, |tag| tag.0)
    }

    /// Takes a new tag for the requests that follow an edit. The earlier ones stay until retired.
    pub fn add_tag(&mut self) -> Result<u16, TerrainError> {
        let tag = Tag::take().ok_or(TerrainError::NoFreeTag)?;
        lock(&self.queue.planets).insert(tag.0, self.planet.clone());
        self.tags.push(tag);
        Ok(self.tag())
    }

    /// Gives up each earlier tag that `keep` does not want. Answers under those are refused from now on.
    pub fn retire_tags(&mut self, keep: impl Fn(u16) -> bool) {
        let newest = self.tag();
        for tag in self.tags.extract_if(.., |tag| tag.0 != newest && !keep(tag.0)) {
            lock(&self.queue.planets).remove(&tag.0);
        }
    }

    /// Takes what is queued, oldest first. No texel is copied.
    pub fn drain(&self) -> Vec<Submission> {
        let waiting = std::mem::take(&mut lock(&self.planet.contents).waiting);
        let mut drained: Vec<_> =
            waiting.into_values().filter(|s| self.tags.iter().any(|tag| tag.0 == s.tag)).collect();
        drained.sort_by_key(|submission| submission.arrival);
        drained
    }

    /// The surfaces queued now.
    pub fn queued(&self) -> usize {
        lock(&self.planet.contents).waiting.len()
    }

    /// Takes the causes for which surfaces meant for this planet were rejected, one of each.
    pub fn take_faults(&self) -> Vec<SubmitError> {
        std::mem::take(&mut lock(&self.planet.contents).faults)
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        lock(&self.queue.planets).retain(|_, planet| !Arc::ptr_eq(planet, &self.planet));
    }
}
