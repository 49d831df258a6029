//! Where a volume's probes are.

use glam::{IVec3, UVec3, Vec3};

use super::error::ProbeError;

/// In metres. Single floats place a probe badly beyond these.
const SHORTEST: f32 = 0.01;
const LONGEST: f32 = 100_000.0;
/// The outermost probes are this share of a step inside the box. A box is often fitted to a room,
/// and probes on its faces would lie in the walls.
const INSET: f32 = 0.25;

/// A regular grid of probes in a box whose centre is the origin. Probes are numbered along x first.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ProbeGrid {
    size: Vec3,
    counts: UVec3,
}

impl ProbeGrid {
    /// So many take minutes to capture, and 64 MB of video memory.
    pub const MOST_PROBES: usize = 16_384;

    /// Fills a box of this size with probes that are at most `spacing` apart, and at least two along each axis.
    pub fn new(size: Vec3, spacing: f32) -> Result<Self, ProbeError> {
        check_length("spacing", spacing)?;
        // A size that is a whole number of spacings must not gain a probe from rounding.
        let cells = (size / spacing - 1e-3).ceil().max(Vec3::ONE);
        Self::with_counts(size, (cells + 1.0).as_uvec3())
    }

    pub(super) fn with_counts(size: Vec3, counts: UVec3) -> Result<Self, ProbeError> {
        size.to_array().into_iter().try_for_each(|edge| check_length("size", edge))?;
        let probes: u128 = counts.to_array().into_iter().map(u128::from).product();
        if probes > Self::MOST_PROBES as u128 {
            return Err(ProbeError::TooMany { probes, most: Self::MOST_PROBES });
        }
        Ok(Self { size, counts })
    }

    /// The edges of the box.
    pub fn size(&self) -> Vec3 {
        self.size
    }

    /// The probes along each axis.
    pub fn counts(&self) -> UVec3 {
        self.counts
    }

    /// The number of probes.
    pub fn count(&self) -> usize {
        self.counts.element_product() as usize
    }

    /// From one probe to the next, along each axis.
    pub fn step(&self) -> Vec3 {
        self.size / (self.counts.as_vec3() - 1.0 + 2.0 * INSET)
    }

    /// Where a probe is.
    pub fn position(&self, probe: usize) -> Vec3 {
        self.position_at(self.coordinates(probe))
    }

    /// The probes whose light reaches into the box between two corners.
    pub fn probes_around(&self, low: Vec3, high: Vec3) -> Vec<usize> {
        let reaches = |&probe: &usize| {
            let position = self.position(probe);
            let nearest = position.max(low.min(high)).min(low.max(high));
            (nearest - position).abs().cmplt(self.step()).all()
        };
        (0..self.count()).filter(reaches).collect()
    }

    pub(super) fn position_at(&self, coordinates: IVec3) -> Vec3 {
        (coordinates.as_vec3() + INSET) * self.step() - self.size / 2.0
    }

    pub(super) fn coordinates(&self, probe: usize) -> IVec3 {
        let probe = probe as u32;
        let UVec3 { x: across, y: up, .. } = self.counts;
        UVec3::new(probe % across, probe / across % up, probe / (across * up)).as_ivec3()
    }

    /// The probe at these coordinates, or else the nearest.
    pub(super) fn probe_at(&self, coordinates: IVec3) -> usize {
        let at = coordinates.clamp(IVec3::ZERO, self.counts.as_ivec3() - 1).as_uvec3();
        (at.x + self.counts.x * (at.y + self.counts.y * at.z)) as usize
    }

    /// Up to 26.
    pub(super) fn neighbours(&self, probe: usize) -> impl Iterator<Item = usize> {
        let own = self.coordinates(probe);
        let around = (0..27).map(move |at| own + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
        let exists = move |&at: &IVec3| at != own && self.coordinates(self.probe_at(at)) == at;
        around.filter(exists).map(|at| self.probe_at(at))
    }

    /// The lowest corner of the cell round a point, and how far across that cell the point is.
    pub(super) fn locate(&self, point: Vec3) -> (IVec3, Vec3) {
        let last = self.counts.as_vec3() - 1.0;
        let in_steps = ((point + self.size / 2.0) / self.step() - INSET).clamp(Vec3::ZERO, last);
        let cell = in_steps.floor().min(last - 1.0);
        (cell.as_ivec3(), in_steps - cell)
    }
}

/// One of a cell's eight corners, as an offset from its lowest. Bit 0 of `corner` is x.
pub(super) fn corner_offset(corner: usize) -> IVec3 {
    IVec3::splat(corner as i32) >> IVec3::new(0, 1, 2) & 1
}

fn check_length(what: &'static str, got: f32) -> Result<(), ProbeError> {
    if (SHORTEST..=LONGEST).contains(&got) {
        Ok(())
    } else {
        Err(ProbeError::Length { what, got, least: SHORTEST, most: LONGEST })
    }
}
