//! One change to the ground.

use glam::{DVec3, Vec3};

use crate::terrain::TerrainError;
use crate::terrain::builders::brush::Brush;
use crate::terrain::checks::{check_range, unit_direction};

/// Lengths beyond this many metres are taken for mistakes. It is the largest planet's radius.
const LONGEST: f64 = 1e12;
/// A brush always keeps this share of its radius as a rim, since a sheer wall has no finite slope.
const LEAST_RIM: f32 = 0.01;

/// What an [`Edit`] does where it has its full effect.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// Lifts the ground by this many metres. A negative number digs.
    Raise(f64),
    /// Brings the ground to this many metres above the planet's radius.
    Flatten(f64),
    /// Paints the ground.
    Paint {
        /// Linear, from 0 to 1.
        color: Vec3,
        /// From 0 to 1.
        opacity: f32,
    },
}

/// A round change to the ground, which fades out towards its rim.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Edit {
    /// From the planet's centre to the edit's, of any length.
    pub direction: DVec3,
    /// In metres.
    pub radius: f64,
    /// The share of the radius that has the full effect, from 0 to 1.
    pub hardness: f32,
    /// What it does.
    pub change: Change,
}

impl Edit {
    /// How many numbers an edit is stored as.
    pub const NUMBERS: usize = 10;

    pub(super) fn check(&self) -> Result<(), TerrainError> {
        unit_direction("the edit's direction", self.direction)?;
        check_range("the edit's radius", self.radius, 1e-3, LONGEST)?;
        check_range("the edit's hardness", self.hardness, 0.0, 1.0)?;
        match self.change {
            Change::Raise(metres) | Change::Flatten(metres) => {
                check_range("the edit's height", metres, -LONGEST, LONGEST)
            }
            Change::Paint { color, opacity } => (color.extend(opacity).to_array().into_iter())
                .try_for_each(|channel| check_range("a channel of the paint", channel, 0.0, 1.0)),
        }
    }

    /// The stored form: the kind of change, the direction, the radius, the hardness, and four numbers
    /// of the change's own.
    pub(super) fn to_numbers(self) -> [f64; Self::NUMBERS] {
        let (kind, [a, b, c, d]) = match self.change {
            Change::Raise(metres) => (0.0, [metres, 0.0, 0.0, 0.0]),
            Change::Flatten(metres) => (1.0, [metres, 0.0, 0.0, 0.0]),
            Change::Paint { color, opacity } => (2.0, color.extend(opacity).as_dvec4().to_array()),
        };
        let DVec3 { x, y, z } = self.direction;
        [kind, x, y, z, self.radius, self.hardness.into(), a, b, c, d]
    }

    pub(super) fn from_numbers(numbers: [f64; Self::NUMBERS]) -> Result<Self, TerrainError> {
        let [kind, x, y, z, radius, hardness, a, b, c, d] = numbers;
        let change = match kind {
            0.0 => Change::Raise(a),
            1.0 => Change::Flatten(a),
            2.0 => Change::Paint { color: DVec3::new(a, b, c).as_vec3(), opacity: d as f32 },
            _ => return Err(TerrainError::EditKind(kind)),
        };
        let edit =
            Self { direction: DVec3::new(x, y, z), radius, hardness: hardness as f32, change };
        edit.check().map(|()| edit)
    }

    /// The edit for a tile whose corner 0 is in the unit direction `corner`.
    pub(super) fn brush(&self, corner: DVec3, planet_radius: f64, height_scale: f32) -> Brush {
        let metres_a_unit = planet_radius * f64::from(height_scale);
        // With a height scale of 0 no height moves the ground.
        let height =
            |metres: f64| if metres_a_unit == 0.0 { 0.0 } else { (metres / metres_a_unit) as f32 };
        let idle = Brush {
            centre: (self.direction.normalize() - corner).as_vec3(),
            per_radius: (planet_radius / self.radius) as f32,
            hardness: self.hardness.min(1.0 - LEAST_RIM),
            ..bytemuck::Zeroable::zeroed()
        };
        match self.change {
            Change::Raise(metres) => Brush { lift: height(metres), ..idle },
            Change::Flatten(metres) => Brush { lift: height(metres), levelling: 1.0, ..idle },
            Change::Paint { color, opacity } => Brush { tint: color, opacity, ..idle },
        }
    }
}
