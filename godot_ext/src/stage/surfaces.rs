//! The materials that a node draws with, and putting copies in their place on the rendering server.
//! The node itself is not changed, so nothing of this is saved with a scene.

use godot::classes::{
    GeometryInstance3D, Material, Mesh, MeshInstance3D, MultiMeshInstance3D, RenderingServer,
};
use godot::prelude::*;

/// Where a copy can be put.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Slots {
    /// The node's materials belong to instances that cannot be reached.
    #[default]
    None,
    /// One, for the whole instance.
    Whole,
    /// One for each surface of the mesh with this id.
    Each(InstanceId),
}

#[derive(Default)]
pub struct Surfaces {
    pub slots: Slots,
    /// `None` is the engine's default.
    pub materials: Vec<Option<Gd<Material>>>,
}

impl Surfaces {
    /// CSG and `GridMap` are called by name, since an engine may be built without them.
    pub fn of(node: &Gd<Node3D>) -> Self {
        let geometry = node.clone().try_cast::<GeometryInstance3D>().ok();
        let found = if let Some(material) =
            geometry.and_then(|geometry| geometry.get_material_override())
        {
            Some(Self { slots: Slots::Whole, materials: vec![Some(material)] })
        } else if let Ok(instance) = node.clone().try_cast::<MeshInstance3D>() {
            instance.get_mesh().map(|mesh| Self {
                slots: Slots::Each(mesh.instance_id()),
                materials: (0..mesh.get_surface_count())
                    .map(|surface| instance.get_active_material(surface))
                    .collect(),
            })
        } else if let Ok(instance) = node.clone().try_cast::<MultiMeshInstance3D>() {
            instance.get_multimesh().and_then(|many| many.get_mesh()).map(|mesh| {
                let materials = materials_of(&mesh);
                Self {
                    slots: if materials.len() == 1 { Slots::Whole } else { Slots::None },
                    materials,
                }
            })
        } else if node.is_class("CSGShape3D") {
            csg_mesh(node.clone()).map(|mesh| Self {
                slots: Slots::Each(mesh.instance_id()),
                materials: materials_of(&mesh),
            })
        } else if node.is_class("GridMap") {
            grid_map_materials(node).map(|materials| Self { slots: Slots::None, materials })
        } else {
            None
        };
        found.unwrap_or_default()
    }

    /// Draws each slot with its copy, or with the node's own choice where it has none.
    pub fn replace(&self, geometry: &Gd<GeometryInstance3D>, copies: &[Option<Rid>]) {
        let mut server = RenderingServer::singleton();
        let instance = geometry.get_instance();
        let copy = |slot: usize| copies.get(slot).copied().flatten();
        let id_of = |material: Option<Gd<Material>>| {
            material.map_or(Rid::Invalid, |material| material.get_rid())
        };
        let whole = copy(0).filter(|_| self.slots == Slots::Whole);
        server.instance_geometry_set_material_override(
            instance,
            whole.unwrap_or_else(|| id_of(geometry.get_material_override())),
        );
        if let Slots::Each(_) = self.slots {
            let mesh_instance = geometry.clone().try_cast::<MeshInstance3D>().ok();
            for surface in 0..self.materials.len() {
                let own = || mesh_instance.as_ref()?.get_surface_override_material(surface as i32);
                server.instance_set_surface_override_material(
                    instance,
                    surface as i32,
                    copy(surface).unwrap_or_else(|| id_of(own())),
                );
            }
        }
    }
}

fn materials_of(mesh: &Gd<Mesh>) -> Vec<Option<Gd<Material>>> {
    (0..mesh.get_surface_count()).map(|surface| mesh.surface_get_material(surface)).collect()
}

/// Only the root of a tree of shapes has one.
fn csg_mesh(mut shape: Gd<Node3D>) -> Option<Gd<Mesh>> {
    shape.call("get_meshes", &[]).try_to::<AnyArray>().ok()?.get(1)?.try_to().ok()
}

fn grid_map_materials(map: &Gd<Node3D>) -> Option<Vec<Option<Gd<Material>>>> {
    let library: Gd<godot::classes::MeshLibrary> = map.get("mesh_library").try_to().ok()?;
    let items = library.get_item_list();
    let meshes = items.as_slice().iter().filter_map(|&item| library.get_item_mesh(item));
    Some(meshes.flat_map(|mesh| materials_of(&mesh)).collect())
}
