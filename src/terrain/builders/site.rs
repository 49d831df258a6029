//! One tile with all that a bake needs to know of its place.

use glam::DVec3;

use super::brush::Brush;
use crate::terrain::Corners;
use crate::terrain::edits::{Area, PlacedEdits};
use crate::terrain::geometry::Tile;

pub(in crate::terrain) struct Site {
    /// The tile's corner 0, before it was rounded.
    pub corner: DVec3,
    pub tile: Tile,
    /// The edits that touch it, oldest first.
    pub brushes: Vec<Brush>,
}

impl Site {
    pub fn of_chunk(
        corners: &Corners,
        tile_res: u32,
        edits: &PlacedEdits,
        height_scale: f32,
    ) -> Self {
        let tile = Tile::new(corners, tile_res);
        let corner = corners.0[0];
        let area = Area::of(corners, tile_res);
        Self { corner, tile, brushes: edits.brushes(area, corner, height_scale) }
    }

    /// One texel, in a unit direction.
    pub fn of_point(
        corner: DVec3,
        texel_angle: f32,
        edits: &PlacedEdits,
        height_scale: f32,
    ) -> Self {
        let area = Area { centre: corner, reach: 0.0, texel_angle: texel_angle.into() };
        let brushes = edits.brushes(area, corner, height_scale);
        Self { corner, tile: Tile::point(corner, texel_angle), brushes }
    }
}
