//! What a streamer can tell of the ground from the surfaces at hand.

use glam::DVec3;

use super::Streamer;
use super::chunk::{Chunk, RequestState};
use crate::terrain::geometry::depth_of_edge;
use crate::terrain::{ChunkId, GroundPoint, MAX_HANDLE_DEPTH, StreamSettings, Surface};

impl Streamer {
    /// The ground within `distance` of a point, for collision: the drawn chunks there, nearest first, with
    /// ancestors in place of those whose mesh segments are much shorter than `cell_size`.
    pub fn near(&self, point: DVec3, distance: f64, cell_size: f64) -> Vec<ChunkId> {
        let StreamSettings { radius, chunk_res, .. } = self.settings;
        let chunk_edge = cell_size * f64::from(chunk_res);
        let deepest = depth_of_edge(chunk_edge / radius);
        let mut coarse: Vec<_> = self.drawn().iter().map(|id| id.ancestor_at(deepest)).collect();
        // `drawn` is in depth-first order, so the copies of an ancestor are side by side.
        coarse.dedup();
        let direction = point.normalize_or(DVec3::Y);
        let distance_to = |id: &ChunkId| {
            let to_chunk = |chunk: &Chunk| {
                chunk.distance(chunk.angle_from(direction), point.length() / radius)
            };
            radius * self.chunks.get(*id).map_or(f64::INFINITY, to_chunk)
        };
        coarse.retain(|id| distance_to(id) <= distance);
        coarse.sort_by_cached_key(|id| distance_to(id).to_bits());
        coarse
    }

    /// A chunk's latest surface.
    pub fn surface(&self, id: ChunkId) -> Option<&Surface> {
        self.chunks.get(id)?.surface.as_deref()
    }

    /// The same if no edit has outdated it, with a number that changes whenever the surface does.
    pub fn current_surface(&self, id: ChunkId) -> Option<(&Surface, u64)> {
        let chunk = self.chunks.get(id).filter(|chunk| chunk.request == RequestState::Answered)?;
        chunk.surface.as_deref().zip(chunk.arrival)
    }

    /// The ground's distance from the centre in a direction, by the finest surface at hand there.
    pub fn ground_radius_at(&self, direction: DVec3) -> Option<f64> {
        let direction = direction.try_normalize()?;
        let finest = ChunkId::towards(direction, MAX_HANDLE_DEPTH);
        let at_hand = std::iter::successors(Some(finest), |id| id.parent())
            .filter_map(|id| Some((id, self.chunks.get(id)?)))
            .filter(|(_, chunk)| chunk.surface.is_some());
        let (id, _) = at_hand.max_by_key(|(id, chunk)| (!chunk.is_stale, id.depth()))?;
        let height = self.surface(id)?.height_at(id.corners().uv(direction));
        Some(self.settings.radius * self.settings.ground_radius(height))
    }

    /// The ground in a direction through a chunk, by its [current surface](Self::current_surface).
    pub fn ground_on(&self, id: ChunkId, direction: DVec3) -> Option<GroundPoint> {
        let StreamSettings { radius, height_scale, .. } = self.settings;
        let (surface, _) = self.current_surface(id)?;
        Some(GroundPoint::on(surface, id.corners().uv(direction), radius, height_scale))
    }
}
