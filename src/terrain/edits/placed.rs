//! Which edits touch which ground.

use glam::DVec3;

use super::edit::Edit;
use super::list::Edits;
use crate::terrain::Corners;
use crate::terrain::builders::brush::Brush;

/// An edit whose radius is under this share of a texel would at most flicker in one, and is left out.
/// So a coarse chunk costs no more for the many small edits on it.
const LEAST_RADIUS_IN_TEXELS: f64 = 0.25;

/// With more differences than this, baking all again is quicker than finding what each touches.
const MOST_DIFFERENCES: usize = 256;

/// Some ground, as a disc on the unit sphere.
#[derive(Debug, Clone, Copy)]
pub(in crate::terrain) struct Area {
    pub centre: DVec3,
    /// The chord to its rim.
    pub reach: f64,
    pub texel_angle: f64,
}

impl Area {
    pub fn of(corners: &Corners, tile_res: u32) -> Self {
        let texel_angle = corners.nominal_edge() / f64::from(tile_res);
        Self { centre: corners.centre(), reach: corners.reach(), texel_angle }
    }
}

/// Edits on a planet of some radius.
#[derive(Debug, Clone)]
pub(in crate::terrain) struct PlacedEdits {
    pub edits: Edits,
    pub radius: f64,
}

impl Default for PlacedEdits {
    fn default() -> Self {
        Self { edits: Edits::default(), radius: 1.0 }
    }
}

impl PlacedEdits {
    /// Oldest first.
    pub fn touching(&self, area: Area) -> impl Iterator<Item = &Edit> {
        let least_radius = LEAST_RADIUS_IN_TEXELS * area.texel_angle * self.radius;
        let older = self.edits.indexed.near(area.centre, area.reach, least_radius, self.radius);
        older
            .chain(&self.edits.recent)
            .filter(move |edit| Footprint::of(edit, self.radius).touches(area))
    }

    /// Those edits for a tile whose corner 0 is in the unit direction `corner`.
    pub fn brushes(&self, area: Area, corner: DVec3, height_scale: f32) -> Vec<Brush> {
        self.touching(area).map(|edit| edit.brush(corner, self.radius, height_scale)).collect()
    }

    /// Where the ground differs between these edits and `other`.
    pub fn changes_to(&self, other: &Self) -> Changes {
        let has_edits = !self.edits.is_empty() || !other.edits.is_empty();
        let differences = self.edits.differences(&other.edits).take(MOST_DIFFERENCES + 1);
        let footprints: Vec<_> = differences.map(|edit| Footprint::of(edit, self.radius)).collect();
        let is_everywhere =
            footprints.len() > MOST_DIFFERENCES || (has_edits && self.radius != other.radius);
        Changes { footprints, is_everywhere }
    }
}

/// The ground that has to be baked again.
#[derive(Debug)]
pub(in crate::terrain) struct Changes {
    footprints: Vec<Footprint>,
    is_everywhere: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        !self.is_everywhere && self.footprints.is_empty()
    }

    pub fn touch(&self, area: Area) -> bool {
        self.is_everywhere || self.footprints.iter().any(|footprint| footprint.touches(area))
    }
}

/// An edit's disc on the unit sphere.
#[derive(Debug)]
struct Footprint {
    centre: DVec3,
    radius: f64,
}

impl Footprint {
    fn of(edit: &Edit, planet_radius: f64) -> Self {
        Self { centre: edit.direction.normalize(), radius: edit.radius / planet_radius }
    }

    fn touches(&self, area: Area) -> bool {
        self.radius >= LEAST_RADIUS_IN_TEXELS * area.texel_angle
            && self.centre.distance_squared(area.centre) <= (self.radius + area.reach).powi(2)
    }
}
