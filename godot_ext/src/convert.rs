//! Values between Godot's types and the library's.

use godot::meta::{GodotImmutable, PackedElement};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use godot::register::property::SimpleVar;
use ovenbird::glam::{DVec3, Mat3, Vec3};
use ovenbird::terrain::Corners;

use crate::error::Problem;

/// A Dictionary, typed or not. As an argument, it may be left out.
#[derive(GodotConvert, Debug, Clone)]
#[godot(transparent)]
pub struct Options(pub AnyDictionary);

impl SimpleVar for Options {}
impl Export for Options {}

impl Default for Options {
    fn default() -> Self {
        Self(VarDictionary::new().into_read_only().upcast_any_dictionary())
    }
}

// SAFETY: the only value that calls share is the default, which is read-only.
unsafe impl GodotImmutable for Options {}

/// A Dictionary's entry, converted as GDScript would convert an argument.
pub fn entry<T: FromGodot>(
    dictionary: &VarDictionary,
    key: &str,
    expected: &'static str,
) -> Result<T, Problem> {
    let value = dictionary.get_or_nil(key);
    value.try_to_relaxed().map_err(|_| Problem::argument(key, &value, expected))
}

/// One entry of a script's Dictionary of settings.
pub struct Setting {
    pub key: String,
    pub value: Variant,
}

impl Setting {
    pub fn all_in(settings: &AnyDictionary) -> impl Iterator<Item = Self> {
        settings.iter_shared().map(|(key, value)| Self { key: key.to_string(), value })
    }

    pub fn number(&self) -> Result<f64, Problem> {
        let whole = self.value.try_to::<i64>().map(|whole| whole as f64);
        self.value.try_to().or(whole).map_err(|_| self.wrong("a number"))
    }

    /// JSON gives whole numbers as floats, so those count too.
    pub fn count(&self) -> Result<u32, Problem> {
        let whole = self.number().ok().filter(|&number| number == f64::from(number as u32));
        whole.map(|number| number as u32).ok_or_else(|| self.wrong("a whole number, not negative"))
    }

    pub fn flag(&self) -> Result<bool, Problem> {
        self.value.try_to().map_err(|_| self.wrong("true or false"))
    }

    pub fn wrong(&self, expected: &'static str) -> Problem {
        Problem::argument(&self.key, &self.value, expected)
    }

    pub fn unknown(self, known: &'static str) -> Problem {
        Problem::UnknownSetting { key: self.key, known }
    }
}

/// Euler angles, as `Environment.sky_rotation` takes them.
pub fn turn(rotation: Vector3) -> Basis {
    Basis::from_euler(EulerOrder::YXZ, rotation)
}

pub fn mat3(basis: Basis) -> Mat3 {
    Mat3::from_cols(vec3(basis.col_a()), vec3(basis.col_b()), vec3(basis.col_c()))
}

pub fn color(linear: Vec3) -> Color {
    Color::from_rgb(linear.x, linear.y, linear.z)
}

pub fn vector3(v: Vec3) -> Vector3 {
    Vector3::new(v.x, v.y, v.z)
}

pub fn vec3(v: Vector3) -> Vec3 {
    Vec3::new(v.x, v.y, v.z)
}

pub fn dvec3(v: Vector3) -> DVec3 {
    vec3(v).as_dvec3()
}

/// Fills the array in place; `collect` would push its elements one engine call at a time.
pub fn packed<T: PackedElement>(items: impl ExactSizeIterator<Item = T>) -> PackedArray<T> {
    let mut array = PackedArray::new();
    array.resize(items.len());
    array.as_mut_slice().iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
    array
}

/// The library's vectors as a packed array.
pub fn vectors(
    all: impl IntoIterator<Item = Vec3, IntoIter: ExactSizeIterator>,
) -> PackedVector3Array {
    packed(all.into_iter().map(vector3))
}

pub fn corners(packed: &PackedVector3Array) -> Result<Corners, Problem> {
    let three = <[Vector3; 3]>::try_from(packed.as_slice());
    let three = three.map_err(|_| {
        Problem::argument("the number of corners", &(packed.len() as i64).to_variant(), "3")
    })?;
    Ok(Corners::new(three.map(dvec3))?)
}

/// A count from a script, clamped to a `u32`. The library then refuses it if it is out of range.
pub fn count(value: i64) -> u32 {
    value.clamp(0, u32::MAX.into()) as u32
}

/// Whether an entry of `get_property_list` has all of these usage flags.
pub fn has_usage(property: &VarDictionary, flags: PropertyUsageFlags) -> bool {
    let usage = property.get_or_nil("usage").try_to::<i64>().unwrap_or_default();
    usage as u64 & flags.ord() == flags.ord()
}

/// Whether the object with this instance id has not been freed.
pub fn is_alive(instance_id: i64) -> bool {
    InstanceId::try_from_i64(instance_id).is_some_and(InstanceId::lookup_validity)
}

/// The corners of anticlockwise triangles, for Godot, whose front faces wind clockwise.
pub fn clockwise(triangles: &[[u32; 3]]) -> impl ExactSizeIterator<Item = u32> {
    (0..3 * triangles.len()).map(|corner| triangles[corner / 3][2 - corner % 3])
}
