//! The node that lights the meshes under it.

use std::collections::BTreeSet;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{DirectionalLight3D, Engine};
use godot::prelude::*;

use super::presence::Presence;
use super::sky_follower::SkyFollower;
use crate::convert::count;
use crate::error::warn;
use crate::lighting::{BakedEnvironment, Light, Sunlight};
use crate::stage::{Gathered, Lighting, Warnings};

/// Lights every mesh under it from a [BakedEnvironment], and from any [BakedProbe] or [BakedProbeVolume].
///
/// Each [StandardMaterial3D] and [ORMMaterial3D] is drawn through a copy that takes baked light. The
/// meshes and their materials are not changed. A material that cannot be copied stays as it is, and the
/// node warns of it.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct BakedLighting {
    /// The light outside all probes. Without one, that is the scene's own sky.
    #[export]
    environment: Option<Gd<BakedEnvironment>>,
    /// Turns that light and its sun, as [member Environment.sky_rotation] turns a sky.
    #[var(hint = RANGE, hint_string = "-360,360,0.1,or_less,or_greater,radians_as_degrees", usage_flags = [DEFAULT])]
    environment_rotation: Vector3,
    /// Multiplies that light and its sun.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    energy: f32,
    /// The light that an extracted sun sets up. Without one, the node makes its own, with shadows.
    #[export]
    #[var(get, set)]
    sun: PhantomVar<Option<Gd<DirectionalLight3D>>>,

    /// The bake that the light fades to, as [member blend] goes to 1.
    #[export_group(name = "Cross-fade")]
    #[export]
    next_environment: Option<Gd<BakedEnvironment>>,
    /// From 0 for [member environment] to 1 for [member next_environment].
    #[export(range = (0.0, 1.0, 0.01))]
    blend: f32,

    /// Bakes the scene's sky in the background, again and again, and lights with that in place of
    /// [member environment].
    #[export_group(name = "Changing sky")]
    #[export]
    follow_sky: bool,
    /// The seconds from one bake of the sky to the next. Each fades in over as long.
    #[export(range = (0.05, 10.0, 0.05, or_greater, suffix = "s"))]
    #[init(val = 1.0)]
    sky_interval: f32,
    /// The edge of those bakes.
    #[export(enum = (_32 = 32, _64 = 64, _128 = 128, _256 = 256, _512 = 512))]
    #[init(val = 128)]
    sky_size: i64,

    /// By id, since the node may be freed first.
    sun_id: Option<InstanceId>,
    own_sun: Option<Gd<DirectionalLight3D>>,
    /// The light that was last set up, and how.
    sun_as_set: Option<(InstanceId, Sunlight, Basis)>,
    follower: SkyFollower,
    warnings: Warnings,
    shown_warnings: BTreeSet<String>,
    presence: Option<Presence>,
    base: Base<Node3D>,
}

#[godot_api]
impl BakedLighting {
    /// Reads every mesh and material again before the next frame. Changes are found without this, but in
    /// a scene of thousands of meshes that takes some frames.
    #[func]
    fn refresh(&self) {
        self.presence.iter().for_each(|presence| presence.stage().refresh());
    }

    /// What the node could not light, and why.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.shown_warnings.iter().map(GString::from).collect()
    }

    /// The newest bake of the sky while [member follow_sky] is on, and else [member environment].
    #[func]
    fn get_current_environment(&self) -> Option<Gd<BakedEnvironment>> {
        self.follower.fade.now.clone().or_else(|| self.environment.clone())
    }

    #[func]
    fn get_sun(&self) -> Option<Gd<DirectionalLight3D>> {
        Gd::try_from_instance_id(self.sun_id?).ok()
    }

    #[func]
    fn set_sun(&mut self, sun: Option<Gd<DirectionalLight3D>>) {
        self.sun_id = sun.as_ref().map(Gd::instance_id);
    }
}

#[godot_api]
impl INode3D for BakedLighting {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.presence = Presence::enter(self.to_gd(), Self::contribute);
            }
            Node3DNotification::EXIT_WORLD => {
                self.presence = None;
                self.follower = SkyFollower::default();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

impl BakedLighting {
    fn contribute(&mut self, gathered: &mut Gathered) {
        let node = self.to_gd().upcast();
        match &mut self.presence {
            Some(presence) if self.follow_sky => {
                self.follower.advance(&node, presence, count(self.sky_size), self.sky_interval);
            }
            _ => self.follower = SkyFollower::default(),
        }
        let light = self.light();
        self.set_up_sun(light.sun());
        self.show_warnings();
        let lighting = Lighting { uniforms: light.uniforms(), warnings: self.warnings.clone() };
        gathered.lightings.insert(node.instance_id(), lighting);
    }

    fn light(&self) -> Light {
        let followed = &self.follower.fade;
        let (environment, next_environment, blend) = match (&followed.earlier, &followed.now) {
            (_, None) => (&self.environment, &self.next_environment, self.blend),
            (None, now) => (now, &None, 0.0),
            (earlier, now) => (earlier, now, followed.share),
        };
        Light {
            environment: environment.clone(),
            next_environment: next_environment.clone(),
            blend,
            energy: self.energy,
            rotation: self.environment_rotation,
        }
    }

    /// A light of the user's is left alone while there has been no sun.
    fn set_up_sun(&mut self, sunlight: Sunlight) {
        let chosen = self.get_sun();
        let needs_own = chosen.is_none() && sunlight.energy > 0.0;
        if let Some(own) = self.own_sun.take_if(|own| !needs_own || !own.is_instance_valid())
            && own.is_instance_valid()
        {
            let _reentrant = self.base_mut();
            own.free();
        }
        if needs_own && self.own_sun.is_none() {
            let mut own = DirectionalLight3D::new_alloc();
            own.set_shadow(true);
            self.base_mut().add_child_ex(&own).internal(InternalMode::BACK).done();
            self.own_sun = Some(own);
        }
        let Some(mut light) =
            chosen.or_else(|| self.own_sun.clone()).filter(|light| light.is_inside_tree())
        else {
            return;
        };
        let was_set = self.sun_as_set.is_some_and(|(id, ..)| id == light.instance_id());
        // Its basis is compared too, since its parent may have turned.
        let state = |light: &Gd<DirectionalLight3D>| {
            Some((light.instance_id(), sunlight, light.get_global_basis()))
        };
        if (was_set || sunlight.energy > 0.0) && state(&light) != self.sun_as_set {
            sunlight.apply_to(&mut light);
            self.sun_as_set = state(&light);
        }
    }

    /// The editor shows them on the node, and a game prints each once.
    fn show_warnings(&mut self) {
        self.warnings.borrow_mut().retain(|warning| warning.strong_count() > 0);
        let current: BTreeSet<_> = self
            .warnings
            .borrow()
            .iter()
            .filter_map(|warning| Some(warning.upgrade()?.to_string()))
            .collect();
        if current == self.shown_warnings {
            return;
        }
        if !Engine::singleton().is_editor_hint() {
            let context = self.base().get_name().to_string();
            current.difference(&self.shown_warnings).for_each(|warning| warn(&context, warning));
        }
        self.shown_warnings = current;
        self.base_mut().update_configuration_warnings();
    }
}
