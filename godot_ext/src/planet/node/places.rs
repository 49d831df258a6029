//! Where a planet is, and the nodes that it follows.

use godot::classes::{EditorInterface, Engine};
use godot::prelude::*;
use ovenbird::glam::DVec3;
use ovenbird::terrain::Anchor;

use super::BakedPlanet;
use crate::convert::{dvec3, vector3};
use crate::error::{Problem, report};
use crate::planet::collision::Placement;
use crate::planet::drawing::Appearance;
use crate::planet::space::{Space, from_stored, numbers_of, point_of, to_stored};

/// Where there is no viewer and no camera, the planet is streamed as if seen from here, in radii.
const DEFAULT_VIEWER: DVec3 = DVec3::new(0.0, 0.0, 3.0);

#[godot_api(secondary)]
impl BakedPlanet {
    /// Gives another node detail and solid ground, beside [member viewer] or the camera.
    #[func]
    fn add_viewer(&mut self, node: Option<Gd<Node3D>>) {
        self.remove_viewer(node.clone());
        self.followed.viewers.extend(id_of("BakedPlanet.add_viewer", node));
    }

    /// Undoes [method add_viewer]. Freeing the node does too.
    #[func]
    fn remove_viewer(&mut self, node: Option<Gd<Node3D>>) {
        self.followed.viewers.retain(|&id| Some(id) != node.as_ref().map(Gd::instance_id));
    }

    /// Keeps the ground solid round a node, whether or not anyone sees it. A negative `distance` stands for
    /// [member collision_distance]. Wait for [method is_solid_at] before letting the node fall.
    #[func]
    fn add_anchor(&mut self, node: Option<Gd<Node3D>>, #[opt(default = -1.0)] distance: f64) {
        const CONTEXT: &str = "BakedPlanet.add_anchor";
        if distance.is_nan() {
            return report(
                CONTEXT,
                &Problem::argument("distance", &distance.to_variant(), "a number of metres"),
            );
        }
        self.remove_anchor(node.clone());
        let distance = (distance >= 0.0).then_some(distance);
        self.followed.anchors.extend(id_of(CONTEXT, node).map(|id| (id, distance)));
    }

    /// Undoes [method add_anchor]. Freeing the node does too.
    #[func]
    fn remove_anchor(&mut self, node: Option<Gd<Node3D>>) {
        self.followed.anchors.retain(|&(id, _)| Some(id) != node.as_ref().map(Gd::instance_id));
    }

    /// Makes the world position `offset` the world's origin: the planet and each of `nodes` move by minus
    /// that. The planet keeps its place in 64 bits, bakes nothing again, and is solid throughout.
    #[func(gd_self)]
    fn move_origin(mut this: Gd<Self>, offset: Vector3, nodes: AnyArray) {
        let movable = |node: Variant| {
            let found = node.try_to::<Gd<Node3D>>().ok().filter(|node| node.is_inside_tree());
            found.ok_or_else(|| {
                Problem::argument("one of nodes", &node, "a Node3D in the scene tree")
            })
        };
        let checked = point_of("offset", &offset.to_variant())
            .and_then(|_| this.is_inside_tree().then_some(()).ok_or(Problem::OutsideTree))
            .and_then(|()| nodes.iter_shared().map(movable).collect::<Result<Vec<_>, _>>());
        let nodes = match checked {
            Ok(nodes) => nodes,
            Err(problem) => return report("BakedPlanet.move_origin", &problem),
        };
        // Every place is found before any node moves, since one may be another's child.
        let mut moves: Vec<_> =
            nodes.into_iter().map(|node| (node.get_global_position() - offset, node)).collect();
        let centre = this.bind().space().centre() - dvec3(offset);
        moves.push((vector3(centre.as_vec3()), this.clone().upcast()));
        moves.sort_by_cached_key(|(_, node)| node.get_path().get_name_count());
        for (position, node) in &mut moves {
            node.set_global_position(*position);
        }
        let global_position = this.get_global_position();
        this.bind_mut().precise_centre =
            to_stored(bytemuck::cast_slice(&[centre, dvec3(global_position)]));
        for (_, node) in &mut moves {
            node.force_update_transform();
            node.reset_physics_interpolation();
        }
        this.bind_mut().follow_transform();
    }

    /// A world position in the planet's own space, as x, y and z in 64 bits.
    #[func]
    fn to_planet(&self, position: Vector3) -> PackedFloat64Array {
        numbers_of(&[self.space().to_planet(position)])
    }

    /// The world position of a point of the planet's own space: a Vector3, or what [method to_planet] gave.
    #[func(rename = from_planet)]
    fn to_world(&self, point: Variant) -> Vector3 {
        let point = point_of("point", &point)
            .inspect_err(|problem| report("BakedPlanet.from_planet", problem));
        point.map_or(Vector3::ZERO, |point| self.space().to_world(point))
    }
}

fn id_of(context: &str, node: Option<Gd<Node3D>>) -> Option<InstanceId> {
    if node.is_none() {
        report(context, &Problem::argument("node", &Variant::nil(), "a Node3D"));
    }
    Some(node?.instance_id())
}

fn position_of(id: InstanceId) -> Option<Vector3> {
    let node = Gd::<Node3D>::try_from_instance_id(id).ok()?;
    node.is_inside_tree().then(|| node.get_global_position())
}

impl BakedPlanet {
    pub(super) fn space(&self) -> Space {
        let node = self.base();
        let Transform3D { basis, origin } =
            if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() };
        let centre = match *from_stored(&self.precise_centre).as_chunks().0 {
            [centre, holds_at] if DVec3::from(holds_at) == dvec3(origin) => centre.into(),
            _ => dvec3(origin),
        };
        Space::new(basis, centre)
    }

    /// `None` while the node is in no world.
    pub(super) fn placement(&self) -> Option<Placement> {
        Some(Placement {
            space: self.space(),
            layer: self.collision_layer,
            physics_space: self.base().get_world_3d()?.get_space(),
            owner: self.base().instance_id(),
        })
    }

    pub(super) fn appearance(&self) -> Appearance {
        Appearance {
            is_visible: self.base().is_visible_in_tree(),
            layers: self.layers,
            casts_shadows: self.cast_shadow,
        }
    }

    /// Moves the chunks and the bodies to where the node is.
    pub(super) fn follow_transform(&mut self) {
        let Some(placement) = self.active.as_ref().and_then(|_| self.placement()) else { return };
        let appearance = self.appearance();
        self.active.iter_mut().for_each(|active| active.place(placement, appearance));
    }

    /// The viewers, and all that the ground is solid round, in the planet's space.
    pub(super) fn viewers_and_anchors(&mut self, space: &Space) -> (Vec<DVec3>, Vec<Anchor>) {
        self.followed.viewers.retain(|id| id.lookup_validity());
        self.followed.anchors.retain(|(id, _)| id.lookup_validity());
        let in_planet =
            |position| Some(space.to_planet(position)).filter(|point| point.is_finite());
        let added = self.followed.viewers.iter().filter_map(|&id| position_of(id));
        let mut viewers: Vec<_> =
            self.viewer_position().into_iter().chain(added).filter_map(in_planet).collect();

        let round_viewer = |&position| Anchor { position, distance: self.collision_distance };
        let round_node = |&(id, distance): &(_, Option<f64>)| {
            let position = in_planet(position_of(id)?)?;
            Some(Anchor { position, distance: distance.unwrap_or(self.collision_distance) })
        };
        let round_nodes = self.followed.anchors.iter().filter_map(round_node);
        let mut anchors: Vec<_> = viewers.iter().map(round_viewer).chain(round_nodes).collect();
        anchors.retain(|anchor| anchor.distance > 0.0 && !Engine::singleton().is_editor_hint());
        if viewers.is_empty() {
            viewers.push(DEFAULT_VIEWER * self.radius);
        }
        (viewers, anchors)
    }

    /// The global position of the `viewer` node, or else of the camera.
    fn viewer_position(&self) -> Option<Vector3> {
        if let Some(position) = self.viewer_id.and_then(position_of) {
            return Some(position);
        }
        let editor_viewport = if Engine::singleton().is_editor_hint() {
            EditorInterface::singleton().get_editor_viewport_3d()
        } else {
            None
        };
        let viewport = editor_viewport.map(Gd::upcast).or_else(|| self.base().get_viewport())?;
        Some(viewport.get_camera_3d()?.get_global_position())
    }
}
