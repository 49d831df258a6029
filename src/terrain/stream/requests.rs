//! When to ask a builder for a chunk, and when to ask again.

use std::time::Duration;

use super::StreamSettings;
use super::chunk::{Chunks, Need};
use super::select::Wanted;
use crate::terrain::{ChunkId, Request};

/// A request counts as lost after this many times the usual wait for an answer.
const PATIENCE: u32 = 4;

#[derive(Debug, Default)]
pub(super) struct Requests {
    /// Asked lately and not yet answered. One that times out leaves, so silence never halts streaming.
    in_flight: Vec<ChunkId>,
    /// A running mean of the wait from the latest request to its answer.
    latency: Duration,
    /// As of the last frame.
    timeout: Duration,
    pub is_held: bool,
    /// How long the first request to time out had waited.
    pub first_silence: Option<Duration>,
}

impl Requests {
    pub fn answered_after(&mut self, wait: Duration) {
        // A much longer wait was a pause between two frames, not the builder.
        self.latency = (self.latency * 15 + wait.min(self.timeout)) / 16;
    }

    /// Asks for the first of `wanted` that are due, within this frame's throttle.
    pub fn issue(
        &mut self,
        chunks: &mut Chunks,
        wanted: &[Wanted],
        tag: u16,
        settings: &StreamSettings,
        now: Duration,
    ) -> Vec<Request> {
        let timeout = settings.request_timeout.max(self.latency * PATIENCE);
        self.timeout = timeout;
        self.in_flight.retain(|id| match chunks.get(id).map(|chunk| chunk.need) {
            Some(Need::Asked { last, .. }) if now.saturating_sub(last) < timeout => true,
            Some(Need::Asked { .. }) => {
                self.first_silence.get_or_insert(timeout);
                false
            }
            _ => false,
        });

        let room = settings
            .most_in_flight()
            .saturating_sub(self.in_flight.len())
            .min(settings.max_bakes_per_frame as usize);
        let ask = |&Wanted { id, .. }: &Wanted| {
            let chunk = chunks.get_mut(&id)?;
            chunk.need = match chunk.need {
                Need::Unasked => Need::Asked { last: now, repeats: 0 },
                Need::Asked { last, repeats }
                    if now.saturating_sub(last) >= timeout.saturating_mul(1 << repeats.min(16)) =>
                {
                    Need::Asked { last: now, repeats: repeats + 1 }
                }
                _ => return None,
            };
            // A repeat keeps its handle, so that the first answer still counts if it comes after all.
            Request::new(*chunk.tag.get_or_insert(tag), id)
        };
        let requests: Vec<_> =
            wanted.iter().filter_map(ask).take(if self.is_held { 0 } else { room }).collect();
        self.in_flight.extend(requests.iter().map(|request| request.id));
        requests
    }
}
