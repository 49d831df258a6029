//! Having ground baked again after a change.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::Streamer;
use super::chunk::Chunk;
use crate::terrain::checks::check_range;
use crate::terrain::edits::{Area, PlacedEdits};
use crate::terrain::geometry::ROOT_EDGE;
use crate::terrain::{Edits, TerrainError};

/// Each regional edit adds a tag, and the process has only 4096 for all its planets. At this many,
/// the tag with the fewest chunks is given up, and those chunks are requested again.
const MOST_TAGS: usize = 32;

impl Streamer {
    /// The builder has changed everywhere. What is resident is drawn until it is replaced, and answers
    /// to earlier requests are dropped.
    pub fn invalidate(&mut self) -> Result<(), TerrainError> {
        self.invalidate_region(DVec3::Y, f64::INFINITY)
    }

    /// The same, within `angle` radians of a direction.
    pub fn invalidate_region(&mut self, direction: DVec3, angle: f64) -> Result<(), TerrainError> {
        check_range("the region's angle", angle, 0.0, f64::INFINITY)?;
        // Any direction that can be normalised safely.
        check_range("the length of the region's direction", direction.length(), 1e-30, 1e30)?;
        let direction = direction.normalize();
        self.invalidate_where(|chunk| chunk.angle_from(direction) <= angle)
    }

    /// The edits in force.
    pub fn edits(&self) -> &Edits {
        &self.edits.edits
    }

    /// Changes the edits, and invalidates the chunks that differ. Answer the requests that follow from a
    /// builder [with the same edits](crate::terrain::Builder::with_edits). Any other answer that they
    /// touch comes back in [`Frame::unpacked`](super::Frame::unpacked), to have them applied.
    pub fn set_edits(&mut self, edits: Edits) -> Result<(), TerrainError> {
        let edits = PlacedEdits { edits, radius: self.settings.radius };
        let changes = self.edits.changes_to(&edits);
        if !changes.is_empty() {
            let root_texel = ROOT_EDGE / f64::from(self.settings.tile_res);
            self.invalidate_where(|chunk| {
                let texel_angle = root_texel / (1u64 << chunk.id.depth()) as f64;
                changes.touch(Area { centre: chunk.centre, reach: chunk.reach, texel_angle })
            })?;
        }
        self.edits = edits;
        Ok(())
    }

    fn invalidate_where(
        &mut self,
        is_changed: impl Fn(&Chunk) -> bool,
    ) -> Result<(), TerrainError> {
        self.inbox.add_tag()?;
        for chunk in self.chunks.iter_mut().filter(|chunk| is_changed(chunk)) {
            chunk.forget_requests();
            chunk.is_stale = chunk.surface.is_some();
        }
        self.retire_spare_tags();
        self.has_stale = true;
        self.selected_for = None;
        Ok(())
    }

    /// Gives up the tags that no chunk uses, and one more if there are [`MOST_TAGS`].
    fn retire_spare_tags(&mut self) {
        let mut chunk_counts = FxHashMap::<u16, usize>::default();
        for tag in self.chunks.iter().filter_map(|chunk| chunk.tag) {
            *chunk_counts.entry(tag).or_default() += 1;
        }
        if chunk_counts.len() >= MOST_TAGS
            && let Some((&rarest, _)) = chunk_counts.iter().min_by_key(|(_, count)| **count)
        {
            chunk_counts.remove(&rarest);
            let holders = self.chunks.iter_mut().filter(|chunk| chunk.tag == Some(rarest));
            holders.for_each(Chunk::forget_requests);
        }
        self.inbox.retire_tags(|tag| chunk_counts.contains_key(&tag));
    }
}
