//! The two materials that draw with a baked environment.

use godot::classes::{
    IShaderMaterial, Material, RenderingServer, ShaderMaterial, Texture2D, shader,
};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::{BakedEnvironment, light_material};
use crate::shaders::Builtin;

/// What both materials share. Their shader is set on the rendering server and not as the `shader`
/// property, or else the engine would list and save every uniform a second time.
struct LitMaterial {
    material: Rid,
    environment: Option<Gd<BakedEnvironment>>,
    rotation: Vector3,
}

impl LitMaterial {
    /// `owner._relight` is called whenever the environment's data changes.
    fn set_environment(&mut self, owner: &Gd<Material>, environment: Option<Gd<BakedEnvironment>>) {
        let relight = Callable::from_object_method(owner, "_relight");
        if let Some(mut earlier) = std::mem::replace(&mut self.environment, environment) {
            earlier.disconnect("changed", &relight);
        }
        if let Some(environment) = &mut self.environment {
            environment.connect("changed", &relight);
        }
        self.relight();
    }

    fn set_rotation(&mut self, rotation: Vector3) {
        self.rotation = rotation;
        self.relight();
    }

    fn relight(&self) {
        light_material(self.material, self.environment.as_ref(), self.rotation);
    }

    /// Sets a uniform, and passes its value on.
    fn set<T: ToGodot>(&self, uniform: &str, value: T) -> T {
        RenderingServer::singleton().material_set_param(
            self.material,
            uniform,
            &value.to_variant(),
        );
        value
    }
}

/// The accessors and the overrides that both materials have, and a setter for each uniform.
macro_rules! lit_material {
    ($name:ident, $shader:expr, $mode:expr, { $($setter:ident: $field:ident: $type:ty = $default:expr,)* }) => {
        impl $name {
            /// Attaches the shader if that has not been done. Every setter calls this, because `init`
            /// cannot: it can reach its base only on the main thread, and scenes load on others.
            /// Until then the engine draws its default material.
            fn with_shader(&mut self) -> &mut LitMaterial {
                if !self.lit.material.is_valid() {
                    self.lit.material = self.base().get_rid();
                    RenderingServer::singleton().material_set_shader(self.lit.material, $shader.rid());
                }
                &mut self.lit
            }
        }

        #[godot_api]
        impl $name {
            #[func]
            fn get_environment(&self) -> Option<Gd<BakedEnvironment>> {
                self.lit.environment.clone()
            }

            #[func]
            fn set_environment(&mut self, environment: Option<Gd<BakedEnvironment>>) {
                let owner = self.to_gd().upcast();
                self.with_shader().set_environment(&owner, environment);
            }

            #[func]
            fn get_rotation(&self) -> Vector3 {
                self.lit.rotation
            }

            #[func]
            fn set_rotation(&mut self, rotation: Vector3) {
                self.with_shader().set_rotation(rotation);
            }

            #[func]
            fn _relight(&self) {
                self.lit.relight();
            }

            $(#[func]
            fn $setter(&mut self, value: $type) {
                self.$field = self.with_shader().set(stringify!($field), value);
            })*
        }

        #[godot_api]
        impl IShaderMaterial for $name {
            fn init(base: Base<ShaderMaterial>) -> Self {
                let lit = LitMaterial { material: Rid::Invalid, environment: None, rotation: Vector3::ZERO };
                Self {
                    environment: PhantomVar::default(),
                    rotation: PhantomVar::default(),
                    $($field: $default,)*
                    lit,
                    base,
                }
            }

            fn get_shader_rid(&self) -> Rid {
                $shader.rid()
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

/// A surface lit by a [BakedEnvironment] in place of the scene's sky. The scene's lights still apply.
#[derive(GodotClass)]
#[class(tool, base = ShaderMaterial)]
pub struct BakedMaterial {
    /// The lighting. Without one, the scene's sky lights the surface.
    #[export]
    #[var(get, set)]
    environment: PhantomVar<Option<Gd<BakedEnvironment>>>,
    /// Turns the lighting, as [member Environment.sky_rotation] turns a sky.
    #[var(get, set, hint = RANGE, hint_string = "-360,360,0.1,or_less,or_greater,radians_as_degrees", usage_flags = [DEFAULT])]
    rotation: PhantomVar<Vector3>,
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

lit_material!(BakedMaterial, Builtin::Surface, shader::Mode::SPATIAL, {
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
    /// Shows the mip of this roughness.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    blur: f32,
    lit: LitMaterial,
    base: Base<ShaderMaterial>,
}

lit_material!(BakedSkyMaterial, Builtin::Sky, shader::Mode::SKY, {
    set_blur: blur: f32 = 0.0,
});
