//! The two materials that draw with a baked environment.

use godot::classes::{
    IShaderMaterial, Material, RenderingServer, ShaderMaterial, Texture2D, shader,
};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::environment::BakedEnvironment;
use super::light::Light;
use super::uniforms::Uniforms;
use crate::server::set_uniform;
use crate::shaders;

/// What both materials share. Their shader is set on the rendering server and not as the `shader`
/// property, or else the engine would list and save every uniform a second time.
struct LitMaterial {
    material: Rid,
    light: Light,
    /// `None` while the material has no bake. A `BakedLighting` node may then be setting its uniforms.
    applied: Option<Uniforms>,
}

impl LitMaterial {
    /// `owner._relight` is called whenever the data of either environment changes.
    fn change(&mut self, owner: &Gd<Material>, change: impl FnOnce(&mut Light)) {
        let relight = Callable::from_object_method(owner, "_relight");
        let before = self.light.clone();
        change(&mut self.light);
        if before.both() != self.light.both() {
            for mut environment in before.both().into_iter().flatten().cloned() {
                if environment.is_connected("changed", &relight) {
                    environment.disconnect("changed", &relight);
                }
            }
            for mut environment in self.light.both().into_iter().flatten().cloned() {
                if !environment.is_connected("changed", &relight) {
                    environment.connect("changed", &relight);
                }
            }
        }
        self.relight();
    }

    fn relight(&mut self) {
        let uniforms = self.light.uniforms();
        if uniforms.has_bake() || self.applied.is_some() {
            uniforms.apply(self.material, self.applied.as_ref());
        }
        self.applied = uniforms.has_bake().then_some(uniforms);
    }
}

/// The accessors and the overrides that both materials have, and a setter for each uniform.
macro_rules! lit_material {
    ($name:ident, $shader:expr, $mode:expr, $uniforms:tt) => {
        lit_material!($name, $shader, $mode, $uniforms, light {
            get_environment set_environment: environment: Option<Gd<BakedEnvironment>>,
            get_next_environment set_next_environment: next_environment: Option<Gd<BakedEnvironment>>,
            get_blend set_blend: blend: f32,
            get_energy set_energy: energy: f32,
            get_rotation set_rotation: rotation: Vector3,
        });
    };
    (
        $name:ident, $shader:expr, $mode:expr,
        { $($setter:ident: $field:ident: $type:ty = $default:expr,)* },
        light { $($get:ident $set:ident: $part:ident: $part_type:ty,)* }
    ) => {
        impl $name {
            /// Attaches the shader if that has not been done. Every setter calls this, because `init`
            /// cannot: it can reach its base only on the main thread, and scenes load on others.
            /// Until then the engine draws its default material.
            fn with_shader(&mut self) -> &mut LitMaterial {
                if !self.lit.material.is_valid() {
                    self.lit.material = self.base().get_rid();
                    RenderingServer::singleton().material_set_shader(self.lit.material, shaders::rid($shader));
                }
                &mut self.lit
            }
        }

        #[godot_api]
        impl $name {
            $(#[func]
            fn $get(&self) -> $part_type {
                self.lit.light.$part.clone()
            }

            #[func]
            fn $set(&mut self, value: $part_type) {
                let owner = self.to_gd().upcast();
                self.with_shader().change(&owner, |light| light.$part = value);
            })*

            #[func]
            fn _relight(&mut self) {
                self.lit.relight();
            }

            $(#[func]
            fn $setter(&mut self, value: $type) {
                set_uniform(self.with_shader().material, stringify!($field), value.to_variant());
                self.$field = value;
            })*
        }

        #[godot_api]
        impl IShaderMaterial for $name {
            fn init(base: Base<ShaderMaterial>) -> Self {
                let lit = LitMaterial { material: Rid::Invalid, light: Light::NONE, applied: None };
                Self {
                    $($part: PhantomVar::default(),)*
                    $($field: $default,)*
                    lit,
                    base,
                }
            }

            fn get_shader_rid(&self) -> Rid {
                shaders::rid($shader)
            }

            fn get_shader_mode(&self) -> shader::Mode {
                $mode
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                if property.property_name == "shader" {
                    property.usage = PropertyUsageFlags::NONE;
                }
            }
        }
    };
}

/// A surface lit by a [BakedEnvironment] in place of the scene's sky. The scene's lights still apply,
/// and so does any [BakedProbe] or [BakedProbeVolume] round it.
#[derive(GodotClass)]
#[class(tool, base = ShaderMaterial)]
pub struct BakedMaterial {
    /// The lighting. Without one, a [BakedLighting] above the mesh lights it, or else the scene's sky.
    #[export]
    #[var(get, set)]
    environment: PhantomVar<Option<Gd<BakedEnvironment>>>,
    /// Turns the lighting, as [member Environment.sky_rotation] turns a sky.
    #[var(get, set, hint = RANGE, hint_string = "-360,360,0.1,or_less,or_greater,radians_as_degrees", usage_flags = [DEFAULT])]
    rotation: PhantomVar<Vector3>,
    /// The bake that the light fades to, as [member blend] goes to 1.
    #[export]
    #[var(get, set)]
    next_environment: PhantomVar<Option<Gd<BakedEnvironment>>>,
    /// From 0 for [member environment] to 1 for [member next_environment].
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(get, set)]
    blend: PhantomVar<f32>,
    /// Multiplies the light of both.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[var(get, set)]
    energy: PhantomVar<f32>,
    /// The base colour.
    #[export]
    #[var(set)]
    albedo_color: Color,
    /// Multiplies [member albedo_color].
    #[export]
    #[var(set)]
    albedo_texture: Option<Gd<Texture2D>>,
    /// 1 for a metal.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    metallic: f32,
    /// 0 for a mirror.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    roughness: f32,
    lit: LitMaterial,
    base: Base<ShaderMaterial>,
}

lit_material!(BakedMaterial, shaders::SURFACE, shader::Mode::SPATIAL, {
    set_albedo_color: albedo_color: Color = Color::WHITE,
    set_albedo_texture: albedo_texture: Option<Gd<Texture2D>> = None,
    set_metallic: metallic: f32 = 0.0,
    set_roughness: roughness: f32 = 1.0,
});

/// Shows a [BakedEnvironment] as a [Sky].
#[derive(GodotClass)]
#[class(tool, base = ShaderMaterial)]
pub struct BakedSkyMaterial {
    /// What to show.
    #[export]
    #[var(get, set)]
    environment: PhantomVar<Option<Gd<BakedEnvironment>>>,
    /// Turns it, as [member Environment.sky_rotation] would.
    #[var(get, set, hint = RANGE, hint_string = "-360,360,0.1,or_less,or_greater,radians_as_degrees", usage_flags = [DEFAULT])]
    rotation: PhantomVar<Vector3>,
    /// The bake that the light fades to, as [member blend] goes to 1.
    #[export]
    #[var(get, set)]
    next_environment: PhantomVar<Option<Gd<BakedEnvironment>>>,
    /// From 0 for [member environment] to 1 for [member next_environment].
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(get, set)]
    blend: PhantomVar<f32>,
    /// Multiplies the light of both.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[var(get, set)]
    energy: PhantomVar<f32>,
    /// Shows the mip of this roughness.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    blur: f32,
    lit: LitMaterial,
    base: Base<ShaderMaterial>,
}

lit_material!(BakedSkyMaterial, shaders::SKY, shader::Mode::SKY, {
    set_blur: blur: f32 = 0.0,
});

impl BakedMaterial {
    /// It also readies a material on which nothing has been set, since probes may light that too.
    pub fn has_bake(&mut self) -> bool {
        self.with_shader().applied.is_some()
    }
}

impl BakedSkyMaterial {
    pub fn showing(environment: Gd<BakedEnvironment>) -> Gd<Self> {
        let mut material = Self::new_gd();
        material.bind_mut().set_environment(Some(environment));
        material
    }
}
