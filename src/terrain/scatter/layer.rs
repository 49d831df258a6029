//! Where one kind of thing stands.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Quat, Vec3};

use crate::noise::hash;
use crate::terrain::checks::check_range;
use crate::terrain::chunk::ROOT_COUNT;
use crate::terrain::geometry::depth_of_edge;
use crate::terrain::patch::Patch;
use crate::terrain::{ChunkId, GroundPoint, TerrainError};

/// The largest triangle of a depth, at the middle of a face, has this many times the mean area.
const LARGEST_AREA: f64 = 1.21;
/// A cell is at most this many levels above the lattice, so it has at most 4096 spots.
const MOST_CELL_LEVELS: u8 = 6;
/// The most instances that a layer may have in sight of one viewer.
const MOST_IN_SIGHT: f64 = 250_000.0;

/// The rules of one kind of thing. Lengths are in metres, and angles in radians.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScatterLayer {
    /// Picks the places.
    pub seed: u32,
    /// Instances on a square metre, where the limits allow them. The default is 0.005.
    pub density: f64,
    /// The lowest and the highest ground, above the planet's radius. The default is any.
    pub elevation: [f64; 2],
    /// The least and the greatest slope. The default is 0 to 35°.
    pub slope: [f32; 2],
    /// The least and the greatest size. The default is 0.8 to 1.25.
    pub scale: [f32; 2],
    /// From 0 for upright to 1 for square to the ground. The default is 0.
    pub lean: f32,
    /// How far from a viewer it is shown. The default is 300.
    pub distance: f64,
}

impl Default for ScatterLayer {
    fn default() -> Self {
        Self {
            seed: 0,
            density: 0.005,
            elevation: [f64::NEG_INFINITY, f64::INFINITY],
            slope: [0.0, 35f32.to_radians()],
            scale: [0.8, 1.25],
            lean: 0.0,
            distance: 300.0,
        }
    }
}

/// A place that has an instance if its ground is within the layer's limits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot {
    /// A unit vector.
    pub direction: DVec3,
    /// From 0 to 1: its turn about its own axis, and its size.
    turn: f64,
    size: f64,
}

/// One thing on the ground, in the planet's space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Instance {
    /// Its foot.
    pub position: DVec3,
    /// Its own +Y is its top.
    pub rotation: Quat,
    /// Its size.
    pub scale: f32,
}

impl ScatterLayer {
    /// Refuses a value outside its range.
    pub fn check(&self) -> Result<(), TerrainError> {
        check_range("the scatter's distance", self.distance, 1.0, 1e6)?;
        let densest = MOST_IN_SIGHT / (PI * self.distance * self.distance);
        check_range("the scatter's density, at its distance,", self.density, 0.0, densest)?;
        let [lowest, highest] = self.elevation;
        check_range("the scatter's greatest height", highest, lowest, f64::INFINITY)?;
        check_range("the scatter's greatest slope", self.slope[1], self.slope[0].into(), PI)?;
        check_range("the scatter's least scale", self.scale[0], 1e-3, 1e6)?;
        check_range("the scatter's greatest scale", self.scale[1], self.scale[0].into(), 1e6)?;
        check_range("the scatter's lean", self.lean, 0.0, 1.0)
    }

    /// The first depth at which no triangle is due more than one instance.
    fn lattice_depth(&self, radius: f64) -> u8 {
        let on_a_root =
            self.density * LARGEST_AREA * 2.0 * TAU * radius * radius / ROOT_COUNT as f64;
        (on_a_root.log(4.0).ceil() as u8).min(ChunkId::MAX_DEPTH)
    }

    /// The depth of the cells that are baked and shown whole. They are about 0.7 of the layer's
    /// distance long, so that a few dozen surround a viewer.
    pub(super) fn cell_depth(&self, radius: f64) -> u8 {
        let lattice = self.lattice_depth(radius);
        depth_of_edge(0.7 * self.distance / radius)
            .clamp(lattice.saturating_sub(MOST_CELL_LEVELS), lattice)
    }

    /// For a producer that bakes only whole chunks: the depth of those to stand the instances on. Each
    /// has at most sixteen spots, so its texels are much closer together than they are.
    pub fn ground_depth(&self, radius: f64) -> u8 {
        self.lattice_depth(radius).saturating_sub(2)
    }

    /// The spots in a cell of a [`ScatterField`](super::ScatterField), on a planet of this radius.
    pub fn spots(&self, cell: ChunkId, radius: f64) -> Vec<Spot> {
        let depth = self.lattice_depth(radius);
        let mut spots = Vec::new();
        let mut patches = vec![Patch::of(cell)];
        while let Some(patch) = patches.pop() {
            if patch.id.depth() < depth {
                patches.extend(patch.children());
            } else {
                spots.extend(self.spot_in(&patch, radius));
            }
        }
        spots
    }

    fn spot_in(&self, &Patch { id, flat: [a, b, c] }: &Patch, radius: f64) -> Option<Spot> {
        let words = [id.face().into(), (id.path() >> 32) as u32, id.path() as u32];
        let mut bits = words.into_iter().fold(hash(self.seed), |bits, word| hash(bits ^ word));
        let mut random = || {
            bits = hash(bits);
            f64::from(bits) / (1u64 << 32) as f64
        };
        // The solid angle of a small flat triangle.
        let middle = (a + b + c) / 3.0;
        let area = (b - a).cross(c - a).dot(middle) / 2.0 / middle.length().powi(3);
        if random() >= self.density * area * radius * radius {
            return None;
        }
        let [u, v] = [random(), random()];
        // The far half of the parallelogram is folded back onto the triangle.
        let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
        let direction = (a + (b - a) * u + (c - a) * v).normalize();
        Some(Spot { direction, turn: random(), size: random() })
    }

    /// The instances at those `spots` whose `ground` is within the limits.
    pub fn instances(&self, spots: &[Spot], ground: &[GroundPoint], radius: f64) -> Vec<Instance> {
        let place = |(spot, ground): (&Spot, &GroundPoint)| {
            let up = spot.direction.as_vec3();
            let is_allowed = (self.elevation[0]..=self.elevation[1]).contains(&ground.elevation)
                && (self.slope[0]..=self.slope[1]).contains(&up.angle_between(ground.normal));
            is_allowed.then(|| Instance {
                position: spot.direction * (radius + ground.elevation),
                rotation: Quat::from_rotation_arc(
                    Vec3::Y,
                    up.lerp(ground.normal, self.lean).normalize_or(up),
                ) * Quat::from_rotation_y((spot.turn * TAU) as f32),
                scale: self.scale[0] + (self.scale[1] - self.scale[0]) * spot.size as f32,
            })
        };
        spots.iter().zip(ground).filter_map(place).collect()
    }
}
