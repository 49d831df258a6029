//! The diffuse light in a box, from probes that know what they can see.

use glam::{IVec3, Vec3, Vec4};

use super::capture::Capture;
use super::error::ProbeError;
use super::grid::{ProbeGrid, corner_offset};
use super::sight::{SAMPLES, Sight};
use crate::environment::Harmonics;
use crate::schedule::Rows;
use crate::{RowScheduler, Watcher};

/// A probe is buried if it sees past a surface by this share of the way to its neighbour. Half floats
/// and the views' pixels err by less.
const BURIAL_TOLERANCE: f32 = 0.03;

/// A grid of diffuse probes. A probe lights only what it can see, so no light passes through a wall,
/// and one that is buried in a wall lights nothing.
#[derive(Debug, Clone, PartialEq)]
pub struct ProbeVolume {
    pub(super) grid: ProbeGrid,
    pub(super) light: Vec<Harmonics>,
    pub(super) sights: Vec<Sight>,
    pub(super) is_buried: Vec<bool>,
}

impl ProbeVolume {
    /// Even in a white room, the bounce after this many adds a few percent at most.
    pub const MOST_BOUNCES: u32 = 16;
    /// A point on a surface is lifted off it by this share of the longest step, so that the surface does
    /// not hide it. That is more than a probe misjudges a room's corner by.
    pub const LIFT: f32 = 0.1;
    /// A point that no probe sees is moved towards the eye by this share of the longest step, which
    /// takes it out of any right-angled corner of its cell.
    pub const RETREAT: f32 = 0.7;
    /// A probe's weight halves when a point is this share of the longest step behind what it sees. At
    /// the thickness of a wall, about a tenth of a step, it is under a thousandth.
    pub const SOFTNESS: f32 = 0.04;
    /// The weight of a buried probe. It is less than that of any other in the same cell.
    pub const BURIED_WEIGHT: f32 = 1e-20;

    /// A volume with no light, to [`update`](Self::update).
    pub fn dark(grid: ProbeGrid) -> Self {
        let open = Sight([0.0; SAMPLES]);
        Self::of(grid, vec![Harmonics::BLACK; grid.count()], vec![open; grid.count()])
    }

    pub(super) fn of(grid: ProbeGrid, light: Vec<Harmonics>, sights: Vec<Sight>) -> Self {
        let is_buried = find_buried(&grid, &sights);
        Self { grid, light, sights, is_buried }
    }

    /// Refuses a number of bounces that [`update`](Self::update) would.
    pub fn check_bounces(bounces: u32) -> Result<(), ProbeError> {
        let most = Self::MOST_BOUNCES;
        if bounces <= most { Ok(()) } else { Err(ProbeError::Bounces { bounces, most }) }
    }

    /// Replaces the probes that have a capture, each given with its index, and bounces the light to
    /// them so many times. The other probes keep their light, and take part in the bounces.
    pub fn update(
        mut self,
        captures: &[(usize, Capture)],
        bounces: u32,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<Self, ProbeError> {
        Self::check_bounces(bounces)?;
        let count = self.grid.count();
        for &(probe, ref capture) in captures {
            let light =
                self.light.get_mut(probe).ok_or(ProbeError::NoSuchProbe { probe, count })?;
            *light = capture.direct;
            self.sights[probe] = capture.sight.clone();
        }
        self.is_buried = find_buried(&self.grid, &self.sights);
        self.fill_buried();

        let rows = Rows::new(scheduler, watcher, captures.len() as u64 * u64::from(bounces));
        for _ in 0..bounces {
            let mut bounced = vec![Harmonics::BLACK; captures.len()];
            rows.bake(bounced.iter_mut().zip(captures), |(light, (probe, capture))| {
                *light = capture.direct + self.bounced_to(*probe, capture);
                1
            })?;
            for (light, (probe, _)) in bounced.into_iter().zip(captures) {
                self.light[*probe] = light;
            }
            self.fill_buried();
        }
        Ok(self)
    }

    /// Where the probes are.
    pub fn grid(&self) -> ProbeGrid {
        self.grid
    }

    /// Whether a probe is inside a wall, or behind a surface that has only one side.
    ///
    /// # Panics
    /// If the grid has no such probe.
    pub fn is_buried(&self, probe: usize) -> bool {
        self.is_buried[probe]
    }

    /// E / π on a surface with this unit normal, which is seen from `eye`. A point outside the box gets
    /// the light at its border. The twin of `baked_volume_light` in the Godot add-on's shaders.
    pub fn diffuse(&self, point: Vec3, normal: Vec3, eye: Vec3) -> Vec3 {
        let step = self.grid.step().max_element();
        let lifted = point + normal * (Self::LIFT * step);
        let (light, seen) = self.interpolate(lifted, normal);
        if seen >= 0.5 {
            return light;
        }
        // In a tight corner, all of a cell's probes may be behind walls. The way to the eye is free.
        let retreat = (eye - point).clamp_length_max(Self::RETREAT * step);
        let (other_light, other_seen) = self.interpolate(lifted + retreat, normal);
        let other_weight = other_seen * (1.0 - 2.0 * seen);
        light.lerp(other_light, other_weight / (seen + other_weight))
    }

    /// The light from the eight probes round a point, and the best visibility among them.
    fn interpolate(&self, point: Vec3, normal: Vec3) -> (Vec3, f32) {
        let (cell, across) = self.grid.locate(point);
        let mut sum = Vec4::ZERO;
        let mut seen = 0f32;
        for offset in (0..8).map(corner_offset) {
            let probe = self.grid.probe_at(cell + offset);
            let visibility = self.visibility(probe, point);
            // No share is quite 0, since the probe may be the only one that sees the point.
            let share = Vec3::select(offset.cmpeq(IVec3::ONE), across, 1.0 - across) + 1e-3;
            let light = self.light[probe].diffuse(normal).max(Vec3::ZERO);
            sum += light.extend(1.0) * (share.element_product() * visibility);
            seen = seen.max(visibility);
        }
        (sum.truncate() / sum.w, seen)
    }

    /// From 1 where the probe sees the point, down towards 0. It never is 0, so that a point which no
    /// probe sees is lit by the least hidden one.
    pub(super) fn visibility(&self, probe: usize, point: Vec3) -> f32 {
        if self.is_buried[probe] {
            return Self::BURIED_WEIGHT;
        }
        let offset = point - self.grid.position(probe);
        let behind = offset.length() - self.sights[probe].distance(offset.normalize_or(Vec3::X));
        let step = self.grid.step().max_element();
        // No point of a cell is more than two steps from a corner.
        1.0 / (1.0 + (behind.clamp(0.0, 2.0 * step) / (Self::SOFTNESS * step)).powi(8))
    }

    /// The light that the surfaces round a probe reflect to it, of what the volume gives them.
    fn bounced_to(&self, probe: usize, capture: &Capture) -> Harmonics {
        let position = self.grid.position(probe);
        let half = self.grid.size() / 2.0;
        Harmonics::of_lights(capture.surfels.iter().map(|surfel| {
            // A surface beyond the box is lit as the place where the way to it leaves the box.
            let exits = (half.copysign(surfel.offset) - position) / surfel.offset;
            let point = position + surfel.offset * exits.min_element().min(1.0);
            (
                surfel.offset.normalize(),
                surfel.reflectance * self.diffuse(point, surfel.normal, position),
            )
        }))
    }

    /// Gives each buried probe the light of its dimmest free neighbour. It counts only where a whole
    /// cell is buried, as in a narrow passage, and there too little light shows less than too much.
    fn fill_buried(&mut self) {
        for probe in (0..self.grid.count()).filter(|&probe| self.is_buried[probe]) {
            let free = self.grid.neighbours(probe).filter(|&other| !self.is_buried[other]);
            let mean = |other: &usize| self.light[*other].0[0].element_sum();
            if let Some(dimmest) = free.min_by(|a, b| mean(a).total_cmp(&mean(b))) {
                self.light[probe] = self.light[dimmest];
            }
        }
    }
}

/// A renderer does not draw the backs of surfaces, so a probe in a wall sees out of it. It is found
/// by a neighbour that sees a surface between the two, which the probe itself sees past.
fn find_buried(grid: &ProbeGrid, sights: &[Sight]) -> Vec<bool> {
    let is_hidden_from = |probe: usize, neighbour: usize| {
        let (towards, gap) =
            (grid.position(probe) - grid.position(neighbour)).normalize_and_length();
        let (nearest, farthest) = sights[neighbour].bounds(towards);
        let (seen_back, _) = sights[probe].bounds(-towards);
        let limit = gap * (1.0 + BURIAL_TOLERANCE);
        farthest < limit && nearest + seen_back > limit
    };
    let is_buried = |probe| grid.neighbours(probe).any(|other| is_hidden_from(probe, other));
    (0..grid.count()).map(is_buried).collect()
}
