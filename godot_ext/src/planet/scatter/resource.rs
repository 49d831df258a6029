//! One kind of scattered thing, as a resource.

use godot::classes::{Mesh, Shape3D};
use godot::prelude::*;
use godot::register::property::SimpleVar;
use ovenbird::terrain;

use crate::error::Problem;

/// The default limits of height, which no planet's ground reaches.
const ANY_HEIGHT: f64 = 1e9;

/// Trees, rocks or grass for [member BakedPlanet.scatter]. Their places depend only on this resource, its
/// index in that array and the ground, so they are the same on every machine and at every distance.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct ScatterLayer {
    /// What is drawn, with its own materials. Its origin stands on the ground, and its +Y is up.
    #[export]
    mesh: Option<Gd<Mesh>>,
    /// How many stand on a square metre, where the limits allow them.
    #[export(range = (0.0, 10.0, 0.00001, or_greater, exp))]
    #[init(val = terrain::ScatterLayer::default().density)]
    density: f64,
    /// How far from a viewer they are drawn.
    #[export(range = (1.0, 2000.0, 1.0, or_greater, suffix = "m"))]
    #[init(val = terrain::ScatterLayer::default().distance)]
    distance: f64,
    /// Picks the places.
    #[export]
    seed: i64,
    /// Whether they cast shadows.
    #[export]
    #[init(val = true)]
    cast_shadow: bool,

    /// The lowest ground that they stand on, above the planet's radius.
    #[export_group(name = "Limits")]
    #[export]
    #[init(val = -ANY_HEIGHT)]
    min_height: f64,
    /// The highest.
    #[export]
    #[init(val = ANY_HEIGHT)]
    max_height: f64,
    /// The gentlest slope that they stand on.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    min_slope_degrees: f32,
    /// The steepest.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[init(val = terrain::ScatterLayer::default().slope[1].to_degrees().round())]
    max_slope_degrees: f32,

    /// The smallest size.
    #[export_group(name = "Pose")]
    #[export(range = (0.01, 10.0, 0.01, or_greater))]
    #[init(val = terrain::ScatterLayer::default().scale[0])]
    min_scale: f32,
    /// The largest.
    #[export(range = (0.01, 10.0, 0.01, or_greater))]
    #[init(val = terrain::ScatterLayer::default().scale[1])]
    max_scale: f32,
    /// From 0 for upright, as a tree is, to 1 for lying square on the slope, as a rock does.
    #[export(range = (0.0, 1.0, 0.01))]
    lean: f32,

    /// Makes them solid wherever the ground is.
    #[export_group(name = "Collision")]
    #[export]
    shape: Option<Gd<Shape3D>>,
    /// From the mesh's origin to the shape's centre.
    #[export]
    shape_offset: Vector3,
    base: Base<Resource>,
}

/// An array of layers, typed or not, so that a script may assign a literal.
#[derive(GodotConvert, Debug, Clone)]
#[godot(transparent)]
pub struct Layers(pub AnyArray);

impl SimpleVar for Layers {}

impl Default for Layers {
    fn default() -> Self {
        Self(Array::<Option<Gd<ScatterLayer>>>::new().upcast_any_array())
    }
}

impl Layers {
    /// `None` for an empty place in the array.
    pub fn recipes(&self) -> Result<Vec<Option<Recipe>>, Problem> {
        let recipe =
            |(index, item): (usize, Variant)| match item.try_to::<Option<Gd<ScatterLayer>>>() {
                Ok(layer) => Ok(layer.map(|layer| layer.bind().recipe(index))),
                Err(_) => Err(Problem::argument("an item of scatter", &item, "a ScatterLayer")),
            };
        self.0.iter_shared().enumerate().map(recipe).collect()
    }
}

/// A layer's properties at one moment.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    pub rules: terrain::ScatterLayer,
    pub mesh: Option<Gd<Mesh>>,
    pub casts_shadows: bool,
    pub shape: Option<Gd<Shape3D>>,
    pub shape_offset: Vector3,
}

impl ScatterLayer {
    /// `index` joins the seed, or two layers of one density would stand in each other.
    fn recipe(&self, index: usize) -> Recipe {
        let rules = terrain::ScatterLayer {
            seed: self.seed as u32 ^ (index as u32).reverse_bits(),
            density: self.density,
            elevation: [self.min_height, self.max_height],
            slope: [self.min_slope_degrees, self.max_slope_degrees].map(f32::to_radians),
            scale: [self.min_scale, self.max_scale],
            lean: self.lean,
            distance: self.distance,
        };
        Recipe {
            rules,
            mesh: self.mesh.clone(),
            casts_shadows: self.cast_shadow,
            shape: self.shape.clone(),
            shape_offset: self.shape_offset,
        }
    }
}
