//! A sky as the source of a bake.

use std::sync::Arc;

use godot::classes::environment::BgMode;
use godot::classes::light_3d::Param;
use godot::classes::rendering_server::{LightDirectionalSkyMode, LightParam};
use godot::classes::{
    DirectionalLight3D, Environment, Material, PanoramaSkyMaterial, RenderingServer,
    ShaderMaterial, Sky, Texture2D, World3D, shader, sky,
};
use godot::prelude::*;
use ovenbird::environment::HdrImage;
use ovenbird::files::{TexelFormat, check_two_to_one};

use super::environments::{check_display, linear_copy, new_sky, remove_ambient};
use super::queue::Drawing;
use super::rig::View;
use crate::convert::{mat3, turn};
use crate::error::Problem;
use crate::lighting::{BakedEnvironment, Decoded, Recipe, Source};
use crate::sent::Sent;
use crate::server::Owned;
use crate::task::Background;

/// A sky that overflows the renderer's half floats is drawn again, times this. That reaches 4e9, and the
/// real sun is 2e9 candelas a square metre.
const DIMMING: f32 = 1.0 / 65_536.0;
/// The range of an exposure.
const MOST_STOPS: f32 = 32.0;

#[derive(Clone, PartialEq)]
pub enum SkySource {
    /// It is read as any panorama is, which loses nothing and needs no renderer.
    Panorama { texture: Gd<Texture2D>, energy: f32, rotation: Vector3 },
    /// Without a material, it is the environment's plain background.
    Drawn { environment: Gd<Environment>, material: Option<Gd<Material>> },
}

impl SkySource {
    /// `None` unless the value is a `Sky`, a material for one, or an `Environment`.
    pub fn of(value: &Variant) -> Option<Self> {
        if let Ok(environment) = value.try_to() {
            return Some(Self::of_environment(Some(environment)));
        }
        let of_sky = value.try_to::<Gd<Sky>>().ok().and_then(|sky| sky.get_material());
        let material = of_sky.or_else(|| value.try_to().ok()).filter(is_for_sky)?;
        Some(Self::new(Environment::new_gd(), Some(material)))
    }

    /// Its background, with its rotation and its energy.
    pub fn of_environment(environment: Option<Gd<Environment>>) -> Self {
        let copy = linear_copy(environment);
        let material = shown_material(&copy);
        Self::new(copy, material)
    }

    fn new(mut environment: Gd<Environment>, material: Option<Gd<Material>>) -> Self {
        if let Some(Ok(panorama)) = material.clone().map(Gd::try_cast::<PanoramaSkyMaterial>)
            && let Some(texture) = panorama.get_panorama()
            && check_two_to_one(texture.get_width() as u32, texture.get_height() as u32).is_ok()
        {
            let energy = panorama.get_energy_multiplier() * environment.get_bg_energy_multiplier();
            return Self::Panorama { texture, energy, rotation: environment.get_sky_rotation() };
        }
        remove_ambient(&mut environment);
        environment.set_fog_enabled(false);
        environment.set_sky_custom_fov(0.0);
        Self::Drawn { environment, material }
    }

    /// The faces to draw for a bake of this size. Below 256, the disc of a sun could fall between the pixels.
    pub fn drawn_size(size: u32) -> u32 {
        size.max(256)
    }

    /// A drawn sky has faces of `drawn_size`, and sees `suns` as its lights.
    pub async fn bake(
        self,
        recipe: Recipe,
        drawn_size: u32,
        suns: Vec<Gd<DirectionalLight3D>>,
        report: impl Fn(f32),
    ) -> Result<Gd<BakedEnvironment>, Problem> {
        let baking = match self {
            Self::Panorama { texture, energy, rotation } => {
                let source = Source::of(&texture.to_variant())?;
                let stops = energy.max(0.0).log2().clamp(-MOST_STOPS, MOST_STOPS);
                let rotation = mat3(turn(rotation));
                Background::start(move |scheduler, watcher| {
                    let Decoded { image, .. } = source.decode()?.turned(rotation);
                    recipe.bake(Decoded::cube(image.exposed(stops)?), scheduler, watcher).map(Sent)
                })
                .await?
            }
            Self::Drawn { mut environment, material } => {
                check_display()?;
                if let Some(material) = material {
                    // The scene's own Sky would be filtered again for each view, and then for the player's.
                    environment.set_sky(&new_sky(&material, sky::RadianceSize::SIZE_32));
                    environment.set_background(BgMode::SKY);
                }
                let pixels = draw_in_full(environment, drawn_size, &suns).await?;
                Background::start(move |scheduler, watcher| {
                    let image = HdrImage::cube(drawn_size, pixels.to_vec())?;
                    recipe.bake(Decoded::cube(image), scheduler, watcher).map(Sent)
                })
                .await?
            }
        };
        Ok(baking.result(report).await?.0)
    }
}

/// The material of the sky that an environment shows as its background.
pub fn shown_material(environment: &Gd<Environment>) -> Option<Gd<Material>> {
    environment.get_sky().filter(|_| environment.get_background() == BgMode::SKY)?.get_material()
}

fn is_for_sky(material: &Gd<Material>) -> bool {
    let shader = material
        .clone()
        .try_cast::<ShaderMaterial>()
        .ok()
        .and_then(|material| material.get_shader());
    let classes =
        ["PanoramaSkyMaterial", "ProceduralSkyMaterial", "PhysicalSkyMaterial", "BakedSkyMaterial"];
    classes.iter().any(|&class| material.is_class(class))
        || shader.is_some_and(|shader| shader.get_mode() == shader::Mode::SKY)
}

/// Draws the sky in a world that has nothing but the suns.
async fn draw_in_full(
    environment: Gd<Environment>,
    size: u32,
    suns: &[Gd<DirectionalLight3D>],
) -> Result<Arc<Vec<[f32; 3]>>, Problem> {
    let world = World3D::new_gd();
    let _copies: Vec<_> = suns
        .iter()
        .filter(|sun| sun.is_instance_valid())
        .map(|sun| copy_into(&world, sun))
        .collect();
    let mut view = View {
        world,
        environment,
        transform: Transform3D::IDENTITY,
        size,
        near: 0.1,
        far: 1.0,
        layers: 1,
        hidden_layers: Default::default(),
        shows_albedo: false,
    };
    let overflows =
        |pixel: &[f32; 3]| !pixel.iter().all(|&value| value < TexelFormat::Rgba16f.brightest());
    let faces = Drawing::start(view.clone()).faces().await?;
    let decoding = Background::start(move |_, _| {
        let pixels = faces.pixels()?;
        // An encoded picture holds far more than its half floats.
        let has_overflow = !faces.is_encoded && pixels.iter().any(overflows);
        Ok((Arc::new(pixels), has_overflow))
    });
    let (pixels, has_overflow) = decoding.await?.result(|_| ()).await?;
    if !has_overflow {
        return Ok(pixels);
    }

    let energy = view.environment.get_bg_energy_multiplier();
    view.environment.set_bg_energy_multiplier(energy * DIMMING);
    let dimmed = Drawing::start(view).faces().await?;
    let merging = Background::start(move |_, _| {
        let choose = |(full, dim): (&[f32; 3], [f32; 3])| {
            if overflows(full) { dim.map(|value| value / DIMMING) } else { *full }
        };
        Ok(Arc::new(pixels.iter().zip(dimmed.pixels()?).map(choose).collect()))
    });
    merging.await?.result(|_| ()).await
}

/// The light as a sky sees it, without its shadows: an instance, and then its base.
fn copy_into(world: &Gd<World3D>, sun: &Gd<DirectionalLight3D>) -> [Owned; 2] {
    let mut server = RenderingServer::singleton();
    let light = Owned(server.directional_light_create());
    server.light_set_color(light.0, sun.get_color());
    server.light_set_param(light.0, LightParam::ENERGY, sun.get_param(Param::ENERGY));
    server.light_set_param(light.0, LightParam::SIZE, sun.get_param(Param::SIZE));
    server.light_directional_set_sky_mode(
        light.0,
        LightDirectionalSkyMode::from_ord(sun.get_sky_mode().ord()),
    );
    let instance = Owned(server.instance_create2(light.0, world.get_scenario()));
    server.instance_set_transform(instance.0, sun.get_global_transform());
    [instance, light]
}
