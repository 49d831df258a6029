//! The resource that holds a planet's edits.

use godot::prelude::*;
use ovenbird::glam::Vec3;
use ovenbird::terrain::{Change, Edit, Edits};

use super::space::{from_stored, point_of, to_stored};
use crate::error::{Problem, report};

/// Craters, mounds, level places and paint, on top of any builder. Give it to [member BakedPlanet.edits].
///
/// It is saved with the scene, or to a file with [ResourceSaver]. Lengths are in metres. Each `at` is a
/// point or a direction in the planet's own space: a Vector3, or what [method BakedPlanet.to_planet] gives,
/// which stays exact on a large planet. `hardness` is the share of the radius that has the full effect.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct TerrainEdits {
    /// The edits as they are stored.
    #[var(get, set, usage_flags = [STORAGE])]
    data: PhantomVar<PackedByteArray>,
    pub(super) edits: Edits,
    base: Base<Resource>,
}

#[godot_api]
impl TerrainEdits {
    /// Lifts the ground by `height`.
    #[func]
    fn raise(
        &mut self,
        at: Variant,
        radius: f64,
        height: f64,
        #[opt(default = 0.0)] hardness: f32,
    ) {
        self.add("TerrainEdits.raise", &at, radius, hardness, Change::Raise(height));
    }

    /// Lowers the ground by `depth`.
    #[func]
    fn dig(&mut self, at: Variant, radius: f64, depth: f64, #[opt(default = 0.0)] hardness: f32) {
        self.add("TerrainEdits.dig", &at, radius, hardness, Change::Raise(-depth));
    }

    /// Brings the ground to `height` above the planet's radius.
    #[func]
    fn flatten(
        &mut self,
        at: Variant,
        radius: f64,
        height: f64,
        #[opt(default = 0.5)] hardness: f32,
    ) {
        self.add("TerrainEdits.flatten", &at, radius, hardness, Change::Flatten(height));
    }

    /// Paints the ground. The colour is sRGB, as a colour picker's is, and its alpha is the opacity.
    #[func]
    fn paint(
        &mut self,
        at: Variant,
        radius: f64,
        color: Color,
        #[opt(default = 0.5)] hardness: f32,
    ) {
        let Color { r, g, b, a } = color.srgb_to_linear();
        let change = Change::Paint { color: Vec3::new(r, g, b), opacity: a };
        self.add("TerrainEdits.paint", &at, radius, hardness, change);
    }

    /// How many edits there are.
    #[func]
    fn get_count(&self) -> i64 {
        self.edits.len() as i64
    }

    /// Takes back the latest edit.
    #[func]
    fn undo(&mut self) {
        self.edits.truncate(self.edits.len().saturating_sub(1));
        self.conclude("TerrainEdits.undo", Ok(()));
    }

    /// Takes back every edit.
    #[func]
    fn clear(&mut self) {
        self.edits = Edits::default();
        self.conclude("TerrainEdits.clear", Ok(()));
    }

    #[func]
    fn get_data(&self) -> PackedByteArray {
        to_stored(&self.edits.to_numbers())
    }

    #[func]
    fn set_data(&mut self, data: PackedByteArray) {
        let outcome = Edits::from_numbers(&from_stored(&data)).map(|edits| self.edits = edits);
        self.conclude("TerrainEdits.data", outcome.map_err(Problem::from));
    }
}

impl TerrainEdits {
    fn add(&mut self, context: &str, at: &Variant, radius: f64, hardness: f32, change: Change) {
        let outcome = point_of("at", at).and_then(|direction| {
            Ok(self.edits.push(Edit { direction, radius, hardness, change })?)
        });
        self.conclude(context, outcome);
    }

    fn conclude(&mut self, context: &str, outcome: Result<(), Problem>) {
        match outcome {
            Ok(()) => self.base_mut().emit_changed(),
            Err(problem) => report(context, &problem),
        }
    }
}
