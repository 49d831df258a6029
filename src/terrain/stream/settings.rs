//! The settings of a streamer, and the limits that follow from them.

use std::time::Duration;

use crate::terrain::checks::{check_height_scale, check_radius, check_range};
use crate::terrain::chunk::ROOT_COUNT;
use crate::terrain::{MAX_HANDLE_DEPTH, Surface, TerrainError, check_tile_res};

/// The memory of the surfaces that may wait in the queue: a quarter of the default budget.
const QUEUE_BYTES: usize = 64 << 20;

/// How many frames' requests may await an answer at once. More than one keeps a builder busy whose
/// answers take a few frames; many would leave it baking ground that the viewer has left behind.
const FRAMES_IN_FLIGHT: usize = 4;

/// How a [`Streamer`](super::Streamer) chooses, requests and keeps chunks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StreamSettings {
    /// The planet's radius at height 0. The default is 1000.
    pub radius: f64,
    /// The builder's height scale. The default is 1.
    pub height_scale: f32,
    /// The edge of a surface, in texels. The default is 32.
    pub tile_res: u32,
    /// Mesh segments along a chunk's edge, from 1 to 128. The default is 16.
    pub chunk_res: u32,
    /// Up to [`MAX_HANDLE_DEPTH`]. The default is 16.
    pub max_depth: u8,
    /// A chunk splits while `edge / (chunk_res distance)` exceeds this. The default is 0.02.
    pub screen_error: f64,
    /// The most chunks requested in a frame, and the most realised. The default is 48.
    pub max_bakes_per_frame: u32,
    /// The bytes of surfaces kept. Where the view needs more, its least important detail goes. The
    /// default is 256 MiB.
    pub memory_budget: usize,
    /// What the caller keeps for each realised chunk, which counts against the budget too. The default is 0.
    pub realised_bytes: usize,
    /// The least wait before a request is repeated. It doubles with each repeat, and stretches for a
    /// slow builder. The default is 2 s.
    pub request_timeout: Duration,
}

impl Default for StreamSettings {
    fn default() -> Self {
        Self {
            radius: 1000.0,
            height_scale: 1.0,
            tile_res: 32,
            chunk_res: 16,
            max_depth: 16,
            screen_error: 0.02,
            max_bakes_per_frame: 48,
            memory_budget: 256 << 20,
            realised_bytes: 0,
            request_timeout: Duration::from_secs(2),
        }
    }
}

impl StreamSettings {
    /// Refuses a value outside its range.
    pub fn check(&self) -> Result<(), TerrainError> {
        check_radius(self.radius)?;
        check_height_scale(self.height_scale)?;
        check_tile_res(self.tile_res)?;
        check_range("chunk_res", self.chunk_res, 1.0, 128.0)?;
        check_range("max_depth", self.max_depth, 0.0, MAX_HANDLE_DEPTH.into())?;
        check_range("screen_error", self.screen_error, 1e-4, 10.0)?;
        check_range("max_bakes_per_frame", self.max_bakes_per_frame, 1.0, 4096.0)?;
        check_range("request_timeout in seconds", self.request_timeout.as_secs_f64(), 1e-3, 3600.0)
    }

    /// The chunks that the budget has room for. The twenty roots are kept whatever the budget.
    pub fn most_chunks(&self) -> usize {
        (self.memory_budget / Surface::bytes_at(self.tile_res).saturating_add(self.realised_bytes))
            .max(ROOT_COUNT)
    }

    /// The surfaces that may wait in the queue.
    pub(super) fn queue_capacity(&self) -> usize {
        (QUEUE_BYTES / Surface::bytes_at(self.tile_res)).max(ROOT_COUNT)
    }

    /// The requests that may await an answer at once.
    pub(super) fn most_in_flight(&self) -> usize {
        (FRAMES_IN_FLIGHT * self.max_bakes_per_frame as usize).min(self.queue_capacity())
    }

    /// The ground's distance from the centre, in radii.
    pub(in crate::terrain) fn ground_radius(&self, height: f32) -> f64 {
        (1.0 + f64::from(height) * f64::from(self.height_scale)).max(0.0)
    }
}
