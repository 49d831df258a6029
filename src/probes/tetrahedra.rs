//! A volume as tetrahedra, for an engine that interpolates probes itself.
//!
//! Such an engine knows nothing of walls. So a cell that a wall runs through is cut into parts, and
//! each part has tetrahedra of its own, whose corners hold only the light of the probes that it sees.

use std::collections::HashMap;

use glam::{IVec3, Mat3, Vec3};

use super::grid::corner_offset;
use super::volume::ProbeVolume;
use crate::environment::Harmonics;
use crate::schedule::Rows;
use crate::{RowScheduler, RunError, Watcher};

/// A cell with a wall is judged at so many places along each axis. The wall is then placed within a
/// twelfth of a step, which is less than half of it and half of a small prop together.
const PARTS: i32 = 6;

/// A bit for each corner of a cell whose probe is in sight.
type Seen = u8;

/// Points with their light, the tetrahedra between them, and a tree that finds the one round a place.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tetrahedra {
    /// Several may be in one place, with other light.
    pub points: Vec<Vec3>,
    /// At each point.
    pub light: Vec<Harmonics>,
    /// Each is four indices of `points`.
    pub corners: Vec<[u32; 4]>,
    /// A binary space partition. The first is its root, and each leads only to later ones.
    pub splits: Vec<Split>,
}

/// A plane of a binary space partition.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Split {
    /// Of any length.
    pub normal: Vec3,
    /// A place is over the plane if its dot product with `normal` is more than this.
    pub distance: f32,
    /// Where to go from a place over the plane.
    pub over: Branch,
    /// Where to go from any other.
    pub under: Branch,
}

/// One side of a [`Split`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    /// The index of another split.
    Split(u32),
    /// The index of a tetrahedron.
    Tetrahedron(u32),
}

impl Tetrahedra {
    /// The same, turned about the origin by a rotation.
    pub fn turned(&self, rotation: Mat3) -> Self {
        let turn = |&split: &Split| Split { normal: rotation * split.normal, ..split };
        Self {
            points: self.points.iter().map(|&point| rotation * point).collect(),
            light: self.light.iter().map(|light| light.turned(rotation)).collect(),
            corners: self.corners.clone(),
            splits: self.splits.iter().map(turn).collect(),
        }
    }
}

impl ProbeVolume {
    /// The volume as tetrahedra. They reach well beyond its box, with the light at its border.
    pub fn tetrahedra(
        &self,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<Tetrahedra, RunError> {
        // Cell -1 lies before the first probe along an axis, and the last cell after the last probe.
        let end = self.grid.counts().as_ivec3();
        let cells: Vec<_> = box_of(IVec3::NEG_ONE, end).collect();
        let mut seen = vec![Vec::new(); cells.len()];
        let rows = Rows::new(scheduler, watcher, cells.len() as u64);
        rows.bake(seen.iter_mut().zip(&cells), |(seen, &cell)| {
            *seen = self.seen_in(cell);
            1
        })?;

        let seen = cells.into_iter().zip(seen).collect();
        let mut builder =
            Builder { volume: self, seen, mesh: Tetrahedra::default(), points: HashMap::new() };
        builder.cells(IVec3::NEG_ONE, end);
        Ok(builder.finish())
    }

    /// The corner of the lattice at these coordinates: a probe, or a point `margin` outside the box.
    fn lattice_point(&self, at: IVec3, margin: f32) -> Vec3 {
        let outside = self.grid.size() / 2.0 + margin;
        let point = Vec3::select(at.cmplt(IVec3::ZERO), -outside, self.grid.position_at(at));
        Vec3::select(at.cmpge(self.grid.counts().as_ivec3()), outside, point)
    }

    /// A place in the part of a cell that is inside the box, counted in [`PARTS`].
    fn place_in(&self, cell: IVec3, parts: Vec3) -> Vec3 {
        let low = self.lattice_point(cell, 0.0);
        low + (self.lattice_point(cell + 1, 0.0) - low) * parts / PARTS as f32
    }

    /// What is seen from each part of a cell, or a single entry if nothing stands in it.
    fn seen_in(&self, cell: IVec3) -> Vec<Seen> {
        let probes: [_; 8] =
            std::array::from_fn(|corner| self.grid.probe_at(cell + corner_offset(corner)));
        let seen_from = |parts: Vec3| {
            let place = self.place_in(cell, parts);
            let weights = probes.map(|probe| self.visibility(probe, place));
            let best = weights.into_iter().fold(0.0, f32::max);
            (0..8).map(|corner| Seen::from(weights[corner] >= best / 2.0) << corner).sum()
        };
        let mut at_corners =
            (0..8).map(|corner| seen_from((corner_offset(corner) * PARTS).as_vec3()));
        if at_corners.all(|seen| seen == Seen::MAX) {
            return vec![Seen::MAX];
        }
        box_of(IVec3::ZERO, IVec3::splat(PARTS))
            .map(|part| seen_from(part.as_vec3() + 0.5))
            .collect()
    }
}

/// The coordinates from `low` up to but not including `high`, along x first.
fn box_of(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let rows = (low.z..high.z).flat_map(move |z| (low.y..high.y).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (low.x..high.x).map(move |x| IVec3::new(x, y, z)))
}

/// A box of coordinates, cut in two across its longest axis.
struct Halves {
    axis: usize,
    /// The end of the lower half.
    lower_end: IVec3,
    /// The start of the upper half.
    upper_start: IVec3,
}

impl Halves {
    /// `None` if the box holds one coordinate.
    fn of(low: IVec3, high: IVec3) -> Option<Self> {
        let axis = (high - low).max_position();
        let middle = low[axis] + (high[axis] - low[axis]) / 2;
        let mut halves = Self { axis, lower_end: high, upper_start: low };
        halves.lower_end[axis] = middle;
        halves.upper_start[axis] = middle;
        (middle > low[axis]).then_some(halves)
    }
}

/// Adds each split after those that it leads to.
struct Builder<'a> {
    volume: &'a ProbeVolume,
    seen: HashMap<IVec3, Vec<Seen>>,
    mesh: Tetrahedra,
    /// By their place in the lattice, and the probes whose mean they hold.
    points: HashMap<(IVec3, Vec<usize>), u32>,
}

impl Builder<'_> {
    fn cells(&mut self, low: IVec3, high: IVec3) -> Branch {
        let Some(Halves { axis, lower_end, upper_start }) = Halves::of(low, high) else {
            return self.parts(low, IVec3::ZERO, IVec3::splat(PARTS), &mut HashMap::new());
        };
        let under = self.cells(low, lower_end);
        let over = self.cells(upper_start, high);
        let distance = self.volume.grid.position_at(upper_start)[axis];
        self.split(Split { normal: Vec3::AXES[axis], distance, over, under })
    }

    /// Parts of a cell that see the same probes share their tetrahedra, through `made`.
    fn parts(
        &mut self,
        cell: IVec3,
        low: IVec3,
        high: IVec3,
        made: &mut HashMap<Seen, Branch>,
    ) -> Branch {
        let all = &self.seen[&cell];
        let halves = Halves::of(low, high).filter(|_| all.len() > 1);
        let Some(Halves { axis, lower_end, upper_start }) = halves else {
            let seen = all[(low.x + PARTS * (low.y + PARTS * low.z)) as usize];
            return *made.entry(seen).or_insert_with(|| self.six_tetrahedra(cell, seen));
        };
        let under = self.parts(cell, low, lower_end, made);
        let over = self.parts(cell, upper_start, high, made);
        if under == over {
            return under;
        }
        let distance = self.volume.place_in(cell, upper_start.as_vec3())[axis];
        self.split(Split { normal: Vec3::AXES[axis], distance, over, under })
    }

    /// Cuts a cell by the planes x = y, y = z and x = z of its own coordinates.
    fn six_tetrahedra(&mut self, cell: IVec3, seen: Seen) -> Branch {
        let points: [_; 8] = std::array::from_fn(|corner| self.point(cell, corner, seen));
        let low = self.mesh.points[points[0] as usize];
        let edges = self.mesh.points[points[7] as usize] - low;
        // Where `first` is the largest coordinate and `second` the next.
        let mut tetrahedron = |(first, second): (usize, usize)| {
            let path = [0, 1 << first, 1 << first | 1 << second, 7];
            self.mesh.corners.push(path.map(|corner| points[corner]));
            Branch::Tetrahedron(self.mesh.corners.len() as u32 - 1)
        };
        let [xy, xz, zx, yx, yz, zy] =
            [(0, 1), (0, 2), (2, 0), (1, 0), (1, 2), (2, 1)].map(&mut tetrahedron);
        let mut if_larger = |axis: usize, other: usize, over: Branch, under: Branch| {
            let normal = (Vec3::AXES[axis] - Vec3::AXES[other]) / edges;
            self.split(Split { normal, distance: normal.dot(low), over, under })
        };
        let y_last = if_larger(0, 2, xz, zx);
        let x_before_y = if_larger(1, 2, xy, y_last);
        let x_last = if_larger(1, 2, yz, zy);
        let y_before_x = if_larger(0, 2, yx, x_last);
        if_larger(0, 1, x_before_y, y_before_x)
    }

    /// A corner that is out of sight takes the mean of the nearest that are in sight.
    fn point(&mut self, cell: IVec3, corner: usize, seen: Seen) -> u32 {
        let ProbeVolume { grid, light, .. } = self.volume;
        let in_sight = (0..8).filter(|other| seen >> other & 1 == 1);
        let edges_to = |other: &usize| (corner ^ other).count_ones();
        let fewest = in_sight.clone().map(|other| edges_to(&other)).min();
        let nearest = in_sight.filter(|other| Some(edges_to(other)) == fewest);
        let probes = nearest.map(|other| grid.probe_at(cell + corner_offset(other))).collect();
        let key = (cell + corner_offset(corner), probes);
        *self.points.entry(key).or_insert_with_key(|(at, probes)| {
            let sum = probes.iter().fold(Harmonics::BLACK, |sum, &probe| sum + light[probe]);
            self.mesh.light.push(sum * (1.0 / probes.len() as f32));
            // However the box is turned, the upright box round it stays within this margin.
            self.mesh.points.push(self.volume.lattice_point(*at, grid.size().length()));
            self.mesh.points.len() as u32 - 1
        })
    }

    fn split(&mut self, split: Split) -> Branch {
        self.mesh.splits.push(split);
        Branch::Split(self.mesh.splits.len() as u32 - 1)
    }

    /// Puts the root first.
    fn finish(mut self) -> Tetrahedra {
        let last = self.mesh.splits.len() as u32 - 1;
        self.mesh.splits.reverse();
        for split in &mut self.mesh.splits {
            for branch in [&mut split.over, &mut split.under] {
                if let Branch::Split(index) = branch {
                    *index = last - *index;
                }
            }
        }
        self.mesh
    }
}
