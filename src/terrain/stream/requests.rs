//! When to ask a builder for a chunk, and when to ask again.

use std::time::Duration;

use super::StreamSettings;
use super::chunk::{RequestState, Slot};
use super::tree::Chunks;
use crate::terrain::{ChunkId, Request};

/// A request counts as lost after this many times the usual wait for an answer.
const TIMEOUT_IN_LATENCIES: u32 = 4;
/// The running mean of that wait covers about this many answers.
const LATENCY_WINDOW: u32 = 16;
/// The timeout doubles with each repeat. It stops here so that the shift cannot overflow.
const MOST_DOUBLINGS: u32 = 16;

#[derive(Debug, Default)]
pub(super) struct Requests {
    /// The chunks that await an answer. One that times out is removed, so that a builder which never
    /// answers it cannot hold up the others.
    in_flight: Vec<ChunkId>,
    /// A running mean of the wait from the latest request to its answer.
    latency: Duration,
    /// The timeout that the last frame used.
    timeout: Duration,
    pub is_held: bool,
    /// How long the first request to time out had waited.
    pub first_timeout: Option<Duration>,
}

impl Requests {
    pub fn answered_after(&mut self, wait: Duration) {
        // A wait beyond the timeout is likely a pause between two frames, and not a slow builder.
        let wait = wait.min(self.timeout);
        self.latency = (self.latency * (LATENCY_WINDOW - 1) + wait) / LATENCY_WINDOW;
    }

    /// Asks for the first of `wanted` that are due, within this frame's throttle.
    pub fn issue(
        &mut self,
        chunks: &mut Chunks,
        wanted: impl Iterator<Item = Slot>,
        tag: u16,
        settings: &StreamSettings,
        now: Duration,
    ) -> Vec<Request> {
        let timeout = settings.request_timeout.max(self.latency * TIMEOUT_IN_LATENCIES);
        self.timeout = timeout;
        self.in_flight.retain(|id| match chunks.get(*id).map(|chunk| chunk.request) {
            Some(RequestState::Requested { at, .. }) if now.saturating_sub(at) < timeout => true,
            Some(RequestState::Requested { .. }) => {
                self.first_timeout.get_or_insert(timeout);
                false
            }
            _ => false,
        });

        if self.is_held {
            return Vec::new();
        }
        let room = settings
            .most_in_flight()
            .saturating_sub(self.in_flight.len())
            .min(settings.max_bakes_per_frame as usize);
        let ask = |slot: Slot| {
            let chunk = &mut chunks[slot];
            chunk.request = match chunk.request {
                RequestState::NotRequested => RequestState::Requested { at: now, repeats: 0 },
                RequestState::Requested { at, repeats }
                    if now.saturating_sub(at)
                        >= timeout.saturating_mul(1 << repeats.min(MOST_DOUBLINGS)) =>
                {
                    RequestState::Requested { at: now, repeats: repeats + 1 }
                }
                _ => return None,
            };
            // A repeat keeps its handle, so that the first answer still counts if it comes after all.
            Request::new(*chunk.tag.get_or_insert(tag), chunk.id)
        };
        let requests: Vec<_> = wanted.filter_map(ask).take(room).collect();
        self.in_flight.extend(requests.iter().map(|request| request.id));
        requests
    }
}
