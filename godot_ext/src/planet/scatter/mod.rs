//! Trees and rocks on the rendering and physics servers.

mod baking;
mod resource;

use baking::CellBake;
use godot::prelude::*;
use ovenbird::glam::{DVec3, Mat4};
use ovenbird::terrain::{Anchor, ChunkId, Instance, ScatterField, Streamer};
pub use resource::{Layers, Recipe};
use rustc_hash::{FxHashMap, FxHashSet};

use super::collision::{Body, Placement};
use super::drawing::{Appearance, Batch};
use super::ground::Ground;
use crate::convert::vector3;
use crate::error::Problem;

/// The cells of a layer that bake at once. More would keep the ground's own chunks waiting.
const MOST_BAKING: usize = 3;

/// An anchor may move this many metres before the solid instances are chosen again.
const SLACK: f64 = 1.0;

/// What a layer follows in one frame.
pub struct ScatterInput<'a> {
    pub viewers: &'a [DVec3],
    pub anchors: &'a [Anchor],
    pub streamer: &'a Streamer,
    pub ground: &'a Ground,
    pub placement: &'a Placement,
    /// `None` where nothing is drawn.
    pub scenario: Option<Rid>,
}

struct DrawnCell {
    batch: Batch,
    /// The point of the planet that its instances are measured from.
    origin: DVec3,
}

/// One layer on a planet that is in a world.
pub struct ActiveLayer {
    // These two are dropped before the recipe, which holds their mesh and their shape.
    drawn: FxHashMap<ChunkId, DrawnCell>,
    bodies: FxHashMap<(ChunkId, usize), Body>,
    pub recipe: Recipe,
    pub field: ScatterField,
    baking: Vec<CellBake>,
    /// The anchors that the bodies were chosen for.
    solid_round: Vec<Anchor>,
}

impl ActiveLayer {
    pub fn new(recipe: Recipe, radius: f64) -> Result<Self, Problem> {
        let field = ScatterField::new(recipe.rules, radius)?;
        Ok(Self {
            drawn: FxHashMap::default(),
            bodies: FxHashMap::default(),
            recipe,
            field,
            baking: Vec::new(),
            solid_round: Vec::new(),
        })
    }

    /// The builder has changed. What is drawn stays until it is replaced.
    pub fn invalidate(&mut self) {
        self.baking.clear();
        self.field.invalidate_region(DVec3::Y, f64::INFINITY);
    }

    pub fn step(&mut self, input: &ScatterInput<'_>) -> Result<(), Problem> {
        let distance = self.recipe.rules.distance;
        let viewers = input.viewers.iter().map(|&position| Anchor { position, distance });
        let anchors = input.anchors.iter().copied().filter(|_| self.recipe.shape.is_some());
        let within_layer =
            |anchor: Anchor| Anchor { distance: anchor.distance.min(distance), ..anchor };
        let anchors: Vec<_> = anchors.map(within_layer).collect();
        let centres: Vec<_> = viewers.chain(anchors.iter().copied()).collect();
        let mut changed = self.field.update(&centres, input.streamer);

        for mut bake in std::mem::take(&mut self.baking) {
            let Some(instances) = bake.take().transpose()? else {
                self.baking.push(bake);
                continue;
            };
            if self.field.store(bake.request, instances) {
                changed.push(bake.request.0);
            }
        }
        while self.baking.len() < MOST_BAKING
            && let Some(request) = self.field.next_request()
        {
            self.baking.push(CellBake::start(request, self.recipe.rules, input.ground.clone()));
        }

        for &cell in &changed {
            self.draw(cell, input.scenario);
            self.bodies.retain(|(owner, _), _| *owner != cell);
        }
        let has_stayed = |(old, new): (&Anchor, &Anchor)| {
            old.distance == new.distance && old.position.distance(new.position) < SLACK
        };
        let have_stayed = self.solid_round.len() == anchors.len()
            && self.solid_round.iter().zip(&anchors).all(has_stayed);
        if !have_stayed || !changed.is_empty() {
            self.make_solid(&anchors, input.placement);
            self.solid_round = anchors;
        }
        Ok(())
    }

    pub fn show(&mut self, placement: &Placement, appearance: Appearance) {
        let appearance = Appearance { casts_shadows: self.recipe.casts_shadows, ..appearance };
        for cell in self.drawn.values_mut() {
            cell.batch.place(placement.space.frame_at(cell.origin), appearance);
        }
    }

    pub fn place_bodies(&self, placement: &Placement) {
        self.bodies.values().for_each(|body| body.place(placement));
    }

    fn draw(&mut self, cell: ChunkId, scenario: Option<Rid>) {
        self.drawn.remove(&cell);
        let instances = self.field.instances(cell);
        let (Some(mesh), Some(scenario), [first, ..]) = (&self.recipe.mesh, scenario, instances)
        else {
            return;
        };
        let origin = first.position;
        // The server takes the first three rows of each matrix.
        let rows =
            |instance| matrix(instance, origin).transpose().to_cols_array().into_iter().take(12);
        let numbers: Vec<_> = instances.iter().flat_map(rows).collect();
        let mut batch = Batch::new(mesh.get_rid(), instances.len(), false, Rid::Invalid, scenario);
        batch.set_instances(&numbers.into(), instances.len());
        self.drawn.insert(cell, DrawnCell { batch, origin });
    }

    fn make_solid(&mut self, anchors: &[Anchor], placement: &Placement) {
        let Some(shape) = &self.recipe.shape else { return };
        let near: FxHashSet<_> =
            anchors.iter().flat_map(|&anchor| self.field.instances_near(anchor)).collect();
        self.bodies.retain(|key, _| near.contains(key));
        for (cell, index) in near {
            self.bodies.entry((cell, index)).or_insert_with(|| {
                let instance = &self.field.instances(cell)[index];
                let pose = transform(instance).translated_local(self.recipe.shape_offset);
                Body::new(shape.get_rid(), pose, instance.position, placement)
            });
        }
    }
}

fn matrix(instance: &Instance, origin: DVec3) -> Mat4 {
    let scale = ovenbird::glam::Vec3::splat(instance.scale);
    Mat4::from_scale_rotation_translation(
        scale,
        instance.rotation,
        (instance.position - origin).as_vec3(),
    )
}

/// An instance's turn and size, measured from its own foot.
pub fn transform(instance: &Instance) -> Transform3D {
    let matrix = matrix(instance, instance.position);
    let [x, y, z] = [0, 1, 2].map(|axis| vector3(matrix.col(axis).truncate()));
    Transform3D::from_cols(x, y, z, Vector3::ZERO)
}
