//! What a stage does to one node of its world, all on the rendering server, and undoing it.

use std::rc::Rc;

use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::light_3d::BakeMode;
use godot::classes::rendering_server::InstanceFlags;
use godot::classes::{
    Camera3D, Decal, GeometryInstance3D, Light3D, ReflectionProbe, RenderingServer,
    VisualInstance3D,
};
use godot::prelude::*;

use super::boxes::Gathered;
use super::layers::{self, StandIns};
use super::materials::{Materials, Shared};
use super::surfaces::{Slots, Surfaces};
use crate::lighting::{ProbeTextures, Surroundings};
use crate::planet::BakedPlanet;

/// In metres. A mesh is seen only every few frames, and may move about so far between two of them.
const APPROACH: f32 = 1.0;

/// What the members share during one frame.
pub struct Visit<'a> {
    pub gathered: &'a Gathered,
    pub materials: &'a mut Materials,
    pub stand_ins: &'a mut StandIns,
    pub probes: Option<ProbeTextures>,
    pub is_capturing: bool,
}

pub struct Member {
    pub node: Gd<Node3D>,
    /// The nearest `BakedLighting` above it.
    lighting: Option<InstanceId>,
    /// Whether it is the editor's own, such as its preview sun.
    is_foreign: bool,
    /// The materials are kept for as long as the server draws with their copies.
    materials: Vec<Option<Shared>>,
    drawn: Drawn,
    layers: Overridden<u32>,
    takes_probes: Overridden<bool>,
    is_never_culled: Overridden<bool>,
    masks: [Overridden<u32>; 2],
    warning: Option<Rc<str>>,
}

/// The node's choice of materials, and our copies of them.
#[derive(Default, PartialEq)]
struct Drawn {
    slots: Slots,
    originals: Vec<Option<InstanceId>>,
    copies: Vec<Option<Rid>>,
}

/// A node's own value and ours, while the server has ours.
#[derive(Default)]
struct Overridden<T>(Option<(T, T)>);

impl<T: Copy + PartialEq> Overridden<T> {
    /// When the node's own value changes, it has written that over ours.
    fn set(&mut self, own: T, wanted: T, write: impl FnOnce(T)) {
        let now = (own != wanted).then_some((own, wanted));
        if std::mem::replace(&mut self.0, now) != now {
            write(wanted);
        }
    }
}

impl Member {
    /// `None` for a node that neither draws nor looks.
    pub fn new(node: Gd<Node3D>, gathered: &Gathered) -> Option<Self> {
        let classes = ["VisualInstance3D", "Camera3D", "GridMap", "BakedPlanet"];
        if !classes.iter().any(|&class| node.is_class(class)) {
            return None;
        }
        let ancestors = std::iter::successors(node.get_parent(), |parent| parent.get_parent());
        let lighting = ancestors
            .map(|parent| parent.instance_id())
            .find(|id| gathered.lightings.contains_key(id));
        let edited = node.get_tree().get_edited_scene_root();
        let is_foreign = edited.is_some_and(|scene| {
            scene.instance_id() != node.instance_id() && !scene.is_ancestor_of(&node)
        });
        Some(Self {
            node,
            lighting,
            is_foreign,
            materials: Vec::new(),
            drawn: Drawn::default(),
            layers: Overridden::default(),
            takes_probes: Overridden::default(),
            is_never_culled: Overridden::default(),
            masks: Default::default(),
            warning: None,
        })
    }

    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    pub fn visit(&mut self, visit: &mut Visit<'_>) {
        self.observe(visit.stand_ins);
        if let Ok(mut planet) = self.node.clone().try_cast::<BakedPlanet>() {
            let lighting = self.lighting.and_then(|node| visit.gathered.lightings.get(&node));
            let lighting = lighting.map(|lighting| lighting.uniforms);
            return planet
                .bind_mut()
                .set_surroundings(Surroundings { lighting, probes: visit.probes });
        }
        let instance = self.node.clone().try_cast::<VisualInstance3D>().ok();
        if instance.as_ref().is_some_and(|instance| instance.get_layer_mask() & layers::USERS == 0)
        {
            return self.restore();
        }
        let is_stock = self.convert(visit);
        if let Ok(geometry) = self.node.clone().try_cast::<GeometryInstance3D>() {
            let is_dynamic = geometry.get_gi_mode() == GiMode::DYNAMIC;
            self.let_engine_light(
                &geometry,
                is_dynamic && engine_may_light(&geometry, is_stock, visit.gathered),
            );
        }
        if let Some(instance) = instance {
            let own = instance.get_layer_mask();
            visit.stand_ins.note_used(own);
            let is_hidden = visit.is_capturing && self.is_left_out();
            let shown =
                is_hidden.then(|| visit.stand_ins.stand_in_for(own)).flatten().unwrap_or(own);
            self.ignore_culling(
                &instance,
                visit.is_capturing && !is_hidden && needs_every_view(&instance),
            );
            let is_marked =
                is_stock && !self.materials.is_empty() && !visit.gathered.probes.is_empty();
            self.show_on(&instance, if is_marked { shown | layers::STOCK } else { shown });
        }
    }

    /// Makes a camera, a light, a decal or a reflection probe reach the stand-ins of what it reaches.
    pub fn observe(&mut self, stand_ins: &StandIns) {
        let mut server = RenderingServer::singleton();
        let mut set =
            |slot: usize, own: u32, id: Rid, write: fn(&mut RenderingServer, Rid, u32)| {
                self.masks[slot]
                    .set(own, stand_ins.for_observer(own), |mask| write(&mut server, id, mask));
            };
        match_class! { self.node.clone(),
            camera @ Camera3D => set(0, camera.get_cull_mask(), camera.get_camera_rid(), RenderingServer::camera_set_cull_mask),
            decal @ Decal => set(0, decal.get_cull_mask(), decal.get_base(), RenderingServer::decal_set_cull_mask),
            probe @ ReflectionProbe => set(0, probe.get_reflection_mask(), probe.get_base(), RenderingServer::reflection_probe_set_reflection_mask),
            light @ Light3D => {
                set(0, light.get_cull_mask(), light.get_base(), RenderingServer::light_set_cull_mask);
                set(1, light.get_shadow_caster_mask(), light.get_base(), RenderingServer::light_set_shadow_caster_mask);
            },
        }
    }

    /// Whether captures should not see it: it moves, or it is indirect light already.
    fn is_left_out(&self) -> bool {
        self.is_foreign
            || match_class! { self.node.clone(),
                geometry @ GeometryInstance3D => geometry.get_gi_mode() == GiMode::DYNAMIC,
                light @ Light3D => light.get_bake_mode() == BakeMode::DISABLED,
                _ @ ReflectionProbe => true,
                _ => false,
            }
    }

    /// Brings the copies of its materials up to date. Returns whether none of our shaders draws it.
    fn convert(&mut self, visit: &mut Visit<'_>) -> bool {
        let surfaces = Surfaces::of(&self.node);
        let lit = |material: &Option<_>| {
            visit.materials.visit(material.clone(), self.lighting, visit.gathered)
        };
        let materials: Vec<_> = surfaces.materials.iter().map(lit).collect();
        let mut copies: Vec<_> =
            materials.iter().map(|lit| lit.as_ref()?.borrow().replacement()).collect();
        let has_copies = copies.iter().any(Option::is_some);
        self.warn_if(has_copies && surfaces.slots == Slots::None, visit.gathered);
        if !has_copies || surfaces.slots == Slots::None {
            copies.clear();
        }
        let is_stock =
            copies.is_empty() && !materials.iter().flatten().any(|lit| lit.borrow().is_ours());

        let originals =
            surfaces.materials.iter().map(|material| material.as_ref().map(Gd::instance_id));
        let drawn = Drawn { slots: surfaces.slots, originals: originals.collect(), copies };
        if drawn != self.drawn
            && !(drawn.copies.is_empty() && self.drawn.copies.is_empty())
            && let Ok(geometry) = self.node.clone().try_cast()
        {
            surfaces.replace(&geometry, &drawn.copies);
        }
        self.drawn = drawn;
        self.materials = materials;
        is_stock
    }

    fn warn_if(&mut self, cannot_replace: bool, gathered: &Gathered) {
        if !cannot_replace {
            self.warning = None;
        } else if self.warning.is_none()
            && let Some(lighting) = self.lighting.and_then(|node| gathered.lightings.get(&node))
        {
            let text = format!(
                "The materials of \"{}\" are left as they are, since Godot cannot replace them in a GridMap or in a MultiMesh of several surfaces. Give its meshes a BakedMaterial.",
                self.node.get_name()
            );
            lighting.warnings.borrow_mut().push(Rc::downgrade(self.warning.insert(text.into())));
        }
    }

    fn let_engine_light(&mut self, geometry: &Gd<GeometryInstance3D>, is_allowed: bool) {
        self.takes_probes.set(geometry.get_gi_mode() == GiMode::DYNAMIC, is_allowed, |is_on| {
            RenderingServer::singleton().instance_geometry_set_flag(
                geometry.get_instance(),
                InstanceFlags::USE_DYNAMIC_GI,
                is_on,
            );
        });
    }

    fn ignore_culling(&mut self, instance: &Gd<VisualInstance3D>, is_ignored: bool) {
        self.is_never_culled.set(false, is_ignored, |is_ignored| {
            RenderingServer::singleton()
                .instance_set_ignore_culling(instance.get_instance(), is_ignored);
        });
    }

    fn show_on(&mut self, instance: &Gd<VisualInstance3D>, layers: u32) {
        self.layers.set(instance.get_layer_mask(), layers, |layers| {
            RenderingServer::singleton().instance_set_layer_mask(instance.get_instance(), layers);
        });
    }

    fn restore(&mut self) {
        if let Ok(geometry) = self.node.clone().try_cast::<GeometryInstance3D>() {
            if !std::mem::take(&mut self.drawn).copies.is_empty() {
                Surfaces::of(&self.node).replace(&geometry, &[]);
            }
            self.let_engine_light(&geometry, geometry.get_gi_mode() == GiMode::DYNAMIC);
        }
        if let Ok(instance) = self.node.clone().try_cast::<VisualInstance3D>() {
            self.show_on(&instance, instance.get_layer_mask());
            self.ignore_culling(&instance, false);
        }
        self.materials.clear();
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.restore();
            self.observe(&StandIns::default());
            if let Ok(mut planet) = self.node.clone().try_cast::<BakedPlanet>() {
                planet.bind_mut().set_surroundings(Surroundings::default());
            }
        }
    }
}

/// The engine adds a volume's light to whatever our shaders give. And it makes a mesh black that
/// touches a volume's box while its centre is outside.
fn engine_may_light(
    geometry: &Gd<GeometryInstance3D>,
    is_stock: bool,
    gathered: &Gathered,
) -> bool {
    if gathered.volumes.is_empty() {
        return true;
    }
    let bounds = geometry.get_global_transform() * geometry.get_aabb();
    let distances =
        gathered.volumes.iter().map(|volume| volume.placed.distance_to(bounds.center()));
    let nearest = distances.fold(f32::INFINITY, f32::min);
    (is_stock && nearest == 0.0) || nearest > bounds.size.length() / 2.0 + APPROACH
}

/// In Mobile and Compatibility, a lamp that one view of a frame sees and the next does not keeps its place
/// in the list of lights, and so doubles another. Ignoring culling ignores the layers too, so it is done
/// only for the first layer, which cameras almost always have.
fn needs_every_view(instance: &Gd<VisualInstance3D>) -> bool {
    let is_lamp = instance.is_class("OmniLight3D") || instance.is_class("SpotLight3D");
    is_lamp
        && instance.get_layer_mask_value(1)
        && RenderingServer::singleton().get_current_rendering_method() != "forward_plus"
}
