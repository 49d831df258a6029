//! What a script can ask of a planet's ground.

use godot::prelude::*;
use ovenbird::glam::DVec3;
use ovenbird::terrain::{Anchor, intersect_ray, unit_directions};

use super::BakedPlanet;
use crate::convert::{color, packed, vectors};
use crate::error::{Problem, report};
use crate::job::BakeJob;
use crate::planet::ground::Ground;
use crate::planet::scatter;
use crate::planet::space::{numbers_of, point_of, points_of};

#[godot_api(secondary)]
impl BakedPlanet {
    /// Whether the ground under a world position has collision, so that a body may be dropped there. It
    /// stays true under an anchor or a viewer that walks.
    #[func]
    fn is_solid_at(&self, position: Vector3) -> bool {
        let point = self.space().to_planet(position);
        self.active.as_ref().is_some_and(|active| active.collision.is_solid_at(point))
    }

    /// The ground's distance from the centre, in a direction of the planet's own space: a Vector3, or what
    /// [method to_planet] gives.
    ///
    /// It has the builder's full detail anywhere. Only a [WgslBuilder] and a script with `_bake_requested`
    /// cannot answer at once, so for those it is by the finest chunk at hand; [method query_ground] is exact.
    #[func(gd_self)]
    fn ground_radius_at(mut this: Gd<Self>, dir: Variant) -> f64 {
        let direction = point_of("dir", &dir)
            .inspect_err(|problem| report("BakedPlanet.ground_radius_at", problem));
        let ground = this.bind_mut().ground();
        match direction.ok().and_then(DVec3::try_normalize).zip(ground) {
            Some((direction, ground)) => radius_at(&this, &ground, direction),
            None => this.bind().radius,
        }
    }

    /// Picks the ground between two world positions, at any distance and with the detail of
    /// [method ground_radius_at]. It gives an empty Dictionary, or one with the world's `position` and
    /// `normal`, the `collider`, which is this planet, and `point`, which is as [method to_planet] gives it.
    #[func(gd_self)]
    fn intersect_ray(mut this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        let ends =
            point_of("from", &from.to_variant()).and_then(|_| point_of("to", &to.to_variant()));
        let checked = ends.inspect_err(|problem| report("BakedPlanet.intersect_ray", problem));
        let space = this.bind().space();
        let ground = checked.ok().and_then(|_| this.bind_mut().ground());
        let hit = ground.and_then(|ground| {
            intersect_ray(space.to_planet(from), space.to_planet(to), |at| {
                radius_at(&this, &ground, at)
            })
        });
        hit.map_or_else(VarDictionary::new, |hit| {
            vdict! {
                "position" => space.to_world(hit.position),
                "normal" => space.normal_to_world(hit.normal),
                "collider" => &this,
                "point" => &numbers_of(&[hit.position]),
            }
        })
    }

    /// Finds the ground at full detail in any directions of the planet's own space, resident or not. They
    /// are an array of Vector3, or a PackedFloat64Array with x, y and z of each.
    ///
    /// The job's result is a Dictionary of three arrays in that order: `heights` in metres above
    /// [member radius], `normals` in the planet's own space, and linear `colors`.
    #[func]
    fn query_ground(&mut self, dirs: Variant) -> Gd<BakeJob> {
        BakeJob::spawn("BakedPlanet.query_ground", |handle| {
            let directions = unit_directions(points_of("dirs", &dirs)?)?;
            let ground = self.ground().ok_or(Problem::OutsideTree)?;
            Ok(async move {
                let depth = ground.settings.max_depth;
                let points = ground.sample(directions, depth, |done| handle.advance(done)).await?;
                let answer: VarDictionary = vdict! {
                    "heights" => &packed(points.iter().map(|point| point.elevation)),
                    "normals" => &vectors(points.iter().map(|point| point.normal)),
                    "colors" => &packed(points.iter().map(|point| color(point.color))),
                };
                Ok(answer.to_variant())
            })
        })
    }

    /// The world transforms of what a layer of [member scatter] has within `distance` of a world position.
    /// It knows only what is near a viewer or, if the layer has a shape, an anchor.
    #[func]
    fn get_scattered(&self, layer: i64, position: Vector3, distance: f64) -> Array<Transform3D> {
        if !(0..self.scatter.0.len() as i64).contains(&layer) {
            let problem = Problem::argument("layer", &layer.to_variant(), "an index into scatter");
            report("BakedPlanet.get_scattered", &problem);
        }
        let layer =
            self.active.as_ref().and_then(|active| active.layers.get(layer as usize)?.as_ref());
        let space = self.space();
        let anchor = Anchor { position: space.to_planet(position), distance };
        let fields = layer.map(|layer| &layer.field).into_iter();
        let instances = fields.flat_map(|field| {
            field.instances_near(anchor).map(|(cell, index)| &field.instances(cell)[index])
        });
        instances
            .map(|instance| space.frame_at(instance.position) * scatter::transform(instance))
            .collect()
    }
}

impl BakedPlanet {
    /// `None` outside the scene tree.
    fn ground(&mut self) -> Option<Ground> {
        // A script may ask before the planet's first frame, or just after it has changed the planet. To
        // look for changes inside the builder too would take several times as long as most queries.
        let has_radius = self
            .active
            .as_ref()
            .is_some_and(|active| active.streamer.settings().radius == self.radius);
        let has_builder =
            self.built_from.map(|version| version.id) == self.builder.as_ref().map(Gd::instance_id);
        if !(has_radius && has_builder) && self.base().is_inside_tree() {
            self.take_up_properties();
        }
        Some(self.active.as_ref()?.ground(self.current_edits()))
    }
}

/// The planet is borrowed only after any call to its builder's script has ended.
fn radius_at(planet: &Gd<BakedPlanet>, ground: &Ground, direction: DVec3) -> f64 {
    let at_hand = || {
        let planet = planet.is_instance_valid().then(|| planet.bind())?;
        planet.active.as_ref()?.streamer.ground_radius_at(direction)
    };
    ground.radius_at(direction).or_else(at_hand).unwrap_or(ground.settings.radius)
}
