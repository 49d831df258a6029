//! The materials of a world that baked light reaches.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::classes::{BaseMaterial3D, Material, Shader, ShaderMaterial};
use godot::prelude::*;

use super::boxes::Gathered;
use super::standard::{Conversion, Names, engine_default, takes_ambient_light};
use crate::lighting::{BakedMaterial, IRRADIANCE, ProbeTextures, Surroundings};

/// Held by every mesh that uses the material. When the last lets go, all that was done to it is undone.
pub type Shared = Rc<RefCell<Lit>>;

/// A stock material has a copy for each `BakedLighting` that it is under. Any other is one and the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    material: InstanceId,
    copied_for: Option<InstanceId>,
}

#[derive(Default)]
pub struct Materials {
    all: HashMap<Key, Weak<RefCell<Lit>>>,
    names: Names,
    engine_default: Option<Gd<Material>>,
    /// Counts the frames, so that a material of many meshes is read once in each.
    frame: u64,
}

pub struct Lit {
    material: Gd<Material>,
    lighting: Option<InstanceId>,
    role: Role,
    applied: Surroundings,
    read_in: Option<u64>,
    /// A shader's code, and whether it has our includes. Listing its uniforms is slow.
    judged: Option<(GString, bool)>,
    warning: Option<Rc<str>>,
}

enum Role {
    Untouched,
    /// Its shader has our includes.
    Ours {
        has_own_bake: bool,
    },
    Converted(Conversion),
}

impl Materials {
    /// Reads a surface's material, or `None` for the engine's default. It returns `None` for a stock
    /// material that is under no `BakedLighting`.
    pub fn visit(
        &mut self,
        material: Option<Gd<Material>>,
        lighting: Option<InstanceId>,
        gathered: &Gathered,
    ) -> Option<Shared> {
        let is_stock = material.as_ref().is_none_or(|material| material.is_class("BaseMaterial3D"));
        if is_stock && lighting.is_none() {
            return None;
        }
        let material = material.unwrap_or_else(|| {
            self.engine_default.get_or_insert_with(|| engine_default().upcast()).clone()
        });
        let key =
            Key { material: material.instance_id(), copied_for: lighting.filter(|_| is_stock) };
        let shared = self.all.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let shared = Rc::new(RefCell::new(Lit::new(material)));
            self.all.insert(key, Rc::downgrade(&shared));
            shared
        });
        let mut lit = shared.borrow_mut();
        lit.lighting = lighting.or(lit.lighting);
        if lit.read_in.replace(self.frame) != Some(self.frame) {
            let obstacle = lit.read(&self.names);
            lit.warn(obstacle, gathered);
        }
        drop(lit);
        Some(shared)
    }

    /// Gives every material this frame's light.
    pub fn light(&mut self, gathered: &Gathered, probes: Option<ProbeTextures>) {
        self.frame += 1;
        self.all.retain(|_, lit| {
            let Some(lit) = lit.upgrade() else { return false };
            let mut lit = lit.borrow_mut();
            let lighting = lit.lighting.and_then(|node| gathered.lightings.get(&node));
            lit.apply(Surroundings {
                lighting: lighting.map(|lighting| lighting.uniforms),
                probes,
            });
            true
        });
    }
}

impl Lit {
    fn new(material: Gd<Material>) -> Self {
        let applied = Surroundings::default();
        Self {
            material,
            lighting: None,
            role: Role::Untouched,
            applied,
            read_in: None,
            judged: None,
            warning: None,
        }
    }

    pub fn is_ours(&self) -> bool {
        matches!(self.role, Role::Ours { .. })
    }

    /// The copy to draw in its place.
    pub fn replacement(&self) -> Option<Rid> {
        if let Role::Converted(conversion) = &self.role {
            Some(conversion.material.0)
        } else {
            None
        }
    }

    /// Brings its role up to date, and returns what keeps baked light from it.
    fn read(&mut self, names: &Names) -> Option<String> {
        if let Ok(stock) = self.material.clone().try_cast::<BaseMaterial3D>() {
            return self.read_stock(&stock, names).map(|property| format!("it uses {property}"));
        }
        let has_own_bake = match self.material.clone().try_cast::<BakedMaterial>() {
            Ok(mut ours) => Some(ours.bind_mut().has_bake()),
            Err(other) => other.try_cast().ok().and_then(|material| self.read_custom(&material)),
        };
        self.role =
            has_own_bake.map_or(Role::Untouched, |has_own_bake| Role::Ours { has_own_bake });
        has_own_bake
            .is_none()
            .then(|| "its shader does not include baked_probes.gdshaderinc".into())
    }

    fn read_stock(&mut self, stock: &Gd<BaseMaterial3D>, names: &Names) -> Option<&'static str> {
        let is_wanted = takes_ambient_light(stock);
        let obstacle = names.obstacle(stock).filter(|_| is_wanted);
        if !is_wanted || obstacle.is_some() {
            self.role = Role::Untouched;
        } else if let Role::Untouched = self.role {
            self.role = Role::Converted(Conversion::new());
            self.applied = Surroundings::default();
        }
        if let Role::Converted(conversion) = &mut self.role {
            conversion.follow(stock, names);
        }
        obstacle
    }

    /// Whether it has a bake of its own, or `None` if it can take none.
    fn read_custom(&mut self, material: &Gd<ShaderMaterial>) -> Option<bool> {
        let shader = material.get_shader()?;
        let code = shader.get_code();
        self.judged.take_if(|(judged, _)| *judged != code);
        let (_, has_includes) = self.judged.get_or_insert_with(|| (code, has_includes(shader)));
        has_includes.then(|| material.get_shader_parameter(IRRADIANCE).booleanize())
    }

    fn warn(&mut self, obstacle: Option<String>, gathered: &Gathered) {
        let lighting = self.lighting.and_then(|node| gathered.lightings.get(&node));
        let (Some(obstacle), Some(lighting)) = (obstacle, lighting) else {
            self.warning = None;
            return;
        };
        let text =
            format!("The material {} is left as it is, since {obstacle}.", title(&self.material));
        if self.warning.as_deref() != Some(&text) {
            lighting.warnings.borrow_mut().push(Rc::downgrade(self.warning.insert(text.into())));
        }
    }

    fn apply(&mut self, mut wanted: Surroundings) {
        let target = match &self.role {
            Role::Untouched => return,
            Role::Converted(conversion) => conversion.material.0,
            Role::Ours { has_own_bake } => {
                if *has_own_bake {
                    wanted.lighting = None;
                    self.applied.lighting = None;
                }
                self.material.get_rid()
            }
        };
        if wanted.lighting != self.applied.lighting {
            wanted.lighting.unwrap_or_default().apply(target, self.applied.lighting.as_ref());
        }
        if wanted.probes != self.applied.probes {
            ProbeTextures::apply(wanted.probes, target);
        }
        self.applied = wanted;
    }
}

impl Drop for Lit {
    fn drop(&mut self) {
        if self.is_ours() {
            // It may have been given a bake since it was last read, which must stay.
            self.read(&Names::default());
            self.apply(Surroundings::default());
        }
    }
}

fn has_includes(shader: Gd<Shader>) -> bool {
    let is_ours = |uniform: Variant| {
        uniform
            .try_to::<VarDictionary>()
            .is_ok_and(|uniform| uniform.get_or_nil("name").to_string() == IRRADIANCE)
    };
    shader.get_shader_uniform_list().iter_shared().any(is_ours)
}

/// The best name that a user could find it by.
fn title(material: &Gd<Material>) -> String {
    let names = [material.get_name(), material.get_path(), material.get_class()];
    format!("\"{}\"", names.into_iter().find(|name| !name.is_empty()).unwrap_or_default())
}
