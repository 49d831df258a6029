//! Giving a bake to a user's own material, so that it is saved with that.

use godot::classes::image::Format;
use godot::classes::texture_layered::LayeredType;
use godot::classes::{ITextureLayered, Image, Material, ShaderMaterial, TextureLayered};
use godot::prelude::*;

use super::environment::BakedEnvironment;
use super::uniforms::{IRRADIANCE, RADIANCE, Uniforms};
use crate::convert::turn;
use crate::error::{Problem, report};

#[godot_api(secondary)]
impl BakedEnvironment {
    /// Lights a material whose shader has one of the add-on's includes. `rotation` turns the lighting as
    /// [member Environment.sky_rotation] turns a sky. A [ShaderMaterial] keeps this when it is saved.
    #[func(gd_self)]
    fn apply_to(
        this: Gd<Self>,
        material: Option<Gd<Material>>,
        #[opt(default = Vector3::ZERO)] rotation: Vector3,
        #[opt(default = 1.0)] energy: f32,
    ) {
        let Some(material) = material else {
            let problem = Problem::argument("the material", &Variant::nil(), "a Material");
            return report("BakedEnvironment.apply_to", &problem);
        };
        let cubes = this.bind().cubes();
        let uniforms = Uniforms { cubes, rotation: turn(rotation), energy, ..Uniforms::default() };
        uniforms.apply(material.get_rid(), None);
        if let Ok(mut material) = material.try_cast::<ShaderMaterial>() {
            uniforms.store_numbers_in(&mut material);
            for (name, is_irradiance) in [(RADIANCE, false), (IRRADIANCE, true)] {
                let environment = Some(this.clone());
                let link =
                    Gd::from_init_fn(|base| BakedCubeLink { environment, is_irradiance, base });
                material.set_shader_parameter(name, &link.to_variant());
            }
        }
    }
}

/// Stands for one cube of a [BakedEnvironment] among a [ShaderMaterial]'s parameters, so that the material
/// is saved with a reference to the bake. [method BakedEnvironment.apply_to] makes it.
#[derive(GodotClass)]
#[class(init, tool, base = TextureLayered)]
struct BakedCubeLink {
    /// The bake.
    #[var(usage_flags = [STORAGE])]
    environment: Option<Gd<BakedEnvironment>>,
    /// Which of its cubes.
    #[var(usage_flags = [STORAGE])]
    is_irradiance: bool,
    base: Base<TextureLayered>,
}

#[godot_api]
impl ITextureLayered for BakedCubeLink {
    fn get_rid(&self) -> Rid {
        let cubes = self.environment.as_ref().and_then(|environment| environment.bind().cubes());
        cubes.map_or(Rid::Invalid, |cubes| {
            if self.is_irradiance { cubes.irradiance } else { cubes.radiance }
        })
    }

    fn get_width(&self) -> i32 {
        let size = |environment: &Gd<BakedEnvironment>| {
            let environment = environment.bind();
            let baked = environment.payload()?.view();
            Some(if self.is_irradiance { baked.irradiance() } else { baked.mips()[0] }.size() as i32)
        };
        self.environment.as_ref().and_then(size).unwrap_or(0)
    }

    fn get_height(&self) -> i32 {
        self.get_width()
    }

    fn get_format(&self) -> Format {
        if self.is_irradiance { Format::RGBAH } else { Format::RGBE9995 }
    }

    fn get_layered_type(&self) -> u32 {
        LayeredType::CUBEMAP.ord() as u32
    }

    fn get_layers(&self) -> i32 {
        6
    }

    fn has_mipmaps(&self) -> bool {
        true
    }

    /// The texels are scaled for the shaders. `BakedEnvironment.radiance` has the light itself.
    fn get_layer_data(&self, _layer: i32) -> Option<Gd<Image>> {
        None
    }
}
