//! Between a planet's own space and the world's, in f64.

use godot::prelude::*;
use ovenbird::glam::{DAffine3, DVec3, Vec3};

use crate::convert::{dvec3, mat3, vector3};
use crate::error::Problem;

/// Where a planet is. A position is rounded to f32 only after the planet's own has been added, when
/// whatever is near the world's origin has become a small number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Space {
    basis: Basis,
    to_world: DAffine3,
    to_planet: DAffine3,
}

impl Space {
    pub fn new(basis: Basis, centre: DVec3) -> Self {
        let to_world = DAffine3::from_mat3_translation(mat3(basis).as_dmat3(), centre);
        Self { basis, to_world, to_planet: to_world.inverse() }
    }

    /// The planet's centre in the world.
    pub fn centre(&self) -> DVec3 {
        self.to_world.translation
    }

    /// It is not finite if the planet is scaled to nothing.
    pub fn to_planet(self, position: Vector3) -> DVec3 {
        self.to_planet.transform_point3(dvec3(position))
    }

    pub fn to_world(self, point: DVec3) -> Vector3 {
        vector3(self.to_world.transform_point3(point).as_vec3())
    }

    pub fn normal_to_world(self, normal: Vec3) -> Vector3 {
        vector3((self.to_planet.matrix3.transpose() * normal.as_dvec3()).normalize().as_vec3())
    }

    /// The world transform of something whose coordinates are measured from a point of the planet.
    pub fn frame_at(&self, point: DVec3) -> Transform3D {
        Transform3D::new(self.basis, self.to_world(point))
    }
}

/// A point or a direction that a script gave, as a Vector3 or precisely as three numbers.
pub fn point_of(name: &str, value: &Variant) -> Result<DVec3, Problem> {
    let precise = || {
        let numbers = value.try_to_relaxed::<PackedFloat64Array>().ok()?;
        <[f64; 3]>::try_from(numbers.as_slice()).ok().map(DVec3::from)
    };
    let point = value.try_to_relaxed().ok().map(dvec3).or_else(precise);
    let expected = "a finite Vector3, or a PackedFloat64Array of x, y and z";
    point.filter(|point| point.is_finite()).ok_or_else(|| Problem::argument(name, value, expected))
}

/// Several of those.
pub fn points_of(name: &str, value: &Variant) -> Result<Vec<DVec3>, Problem> {
    let expected = "an array of Vector3, or a PackedFloat64Array with three numbers for each";
    let wrong = || Problem::argument(name, value, expected);
    match value.get_type() {
        VariantType::PACKED_FLOAT64_ARRAY => {
            match value.to::<PackedFloat64Array>().as_slice().as_chunks() {
                (points, []) => Ok(points.iter().copied().map(DVec3::from).collect()),
                _ => Err(wrong()),
            }
        }
        VariantType::PACKED_VECTOR3_ARRAY => {
            Ok(value.to::<PackedVector3Array>().as_slice().iter().copied().map(dvec3).collect())
        }
        VariantType::ARRAY => {
            let name = format!("one of {name}");
            value.to::<AnyArray>().iter_shared().map(|point| point_of(&name, &point)).collect()
        }
        _ => Err(wrong()),
    }
}

/// x, y and z of each in turn.
pub fn numbers_of(points: &[DVec3]) -> PackedFloat64Array {
    bytemuck::cast_slice::<_, f64>(points).into()
}

/// For storing. A text scene would round those of a PackedFloat64Array that fit 32 bits to fewer digits.
pub fn to_stored(numbers: &[f64]) -> PackedByteArray {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// The inverse of [`to_stored`]. A last number that is cut short becomes NaN.
pub fn from_stored(bytes: &PackedByteArray) -> Vec<f64> {
    let number = |bytes: &[u8]| bytes.try_into().map_or(f64::NAN, f64::from_le_bytes);
    bytes.as_slice().chunks(size_of::<f64>()).map(number).collect()
}
