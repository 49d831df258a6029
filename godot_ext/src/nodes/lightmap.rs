//! Brings a volume to stock materials, as the probes of one of Godot's lightmaps.

use std::f32::consts::FRAC_1_PI;

use godot::classes::RenderingServer;
use godot::prelude::*;
use ovenbird::probes::{Branch, Split};

use super::volume_data::Contents;
use crate::convert::{color, mat3, packed, vector3, vectors};
use crate::server::Owned;

/// What the lightmap's data is made from.
#[derive(Clone, PartialEq)]
struct Source {
    contents: Contents,
    /// The engine turns harmonics in a basis with other signs than its shaders read, which gets most
    /// turns wrong. So they are turned here, and the instance is only moved.
    basis: Basis,
    energy: f32,
}

pub struct Lightmap {
    instance: Owned,
    base: Option<(Owned, Source)>,
}

impl Lightmap {
    pub fn new(scenario: Rid) -> Self {
        let mut server = RenderingServer::singleton();
        let instance = Owned(server.instance_create());
        server.instance_set_scenario(instance.0, scenario);
        // Its probes work unseen. If a camera saw it before any mesh used it, Forward+ would build
        // pipelines from shaders that it has not compiled yet.
        server.instance_set_layer_mask(instance.0, 0);
        Self { instance, base: None }
    }

    pub fn show(&mut self, contents: &Contents, transform: Transform3D, energy: f32) {
        let mut server = RenderingServer::singleton();
        let source = Source { contents: contents.clone(), basis: transform.basis, energy };
        if self.base.as_ref().is_none_or(|(_, shown)| *shown != source) {
            // Only a new base makes the engine sample it again for the meshes that stand still.
            let base = source.upload();
            server.instance_set_base(self.instance.0, base.0);
            self.base = Some((base, source));
        }
        server.instance_set_transform(
            self.instance.0,
            Transform3D::new(Basis::IDENTITY, transform.origin),
        );
    }
}

impl Source {
    fn upload(&self) -> Owned {
        let mesh = self.contents.tetrahedra.turned(mat3(self.basis));
        let gain = self.energy.max(0.0) * FRAC_1_PI;
        let harmonics: Vec<_> =
            mesh.light.iter().flat_map(|light| (*light * gain).radiance()).collect();
        let corners = mesh.corners.as_flattened().iter().map(|&corner| corner as i32);
        let tree: Vec<_> = mesh.splits.iter().flat_map(tree_node).collect();
        let size = vector3(mat3(self.basis).abs() * self.contents.volume.grid().size());

        let mut server = RenderingServer::singleton();
        let lightmap = Owned(server.lightmap_create());
        server.lightmap_set_probe_bounds(lightmap.0, Aabb::new(-size / 2.0, size));
        server.lightmap_set_probe_capture_data(
            lightmap.0,
            &vectors(mesh.points.iter().copied()),
            &packed(harmonics.into_iter().map(color)),
            &packed(corners),
            &tree.into(),
        );
        lightmap
    }
}

/// A plane as the bits of four floats, and then its two sides. A tetrahedron t is written as -(t + 1).
fn tree_node(split: &Split) -> [i32; 6] {
    let [x, y, z, distance] = bytemuck::cast(split.normal.extend(split.distance).to_array());
    let [over, under] = [split.over, split.under].map(|branch| match branch {
        Branch::Split(index) => index as i32,
        Branch::Tetrahedron(index) => -(index as i32) - 1,
    });
    [x, y, z, distance, over, under]
}
