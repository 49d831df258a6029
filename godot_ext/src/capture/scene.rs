//! A world, made ready to be captured.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, WeakShared};
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::sky::RadianceSize;
use godot::classes::{Environment, Material, QuadMesh, RenderingServer, Sky, World3D};
use godot::prelude::*;
use ovenbird::environment::Settings;
use ovenbird::probes::Capture;

use super::environments::{
    black, check_display, environment_of, linear_copy, new_sky, remove_ambient,
};
use super::queue::Drawing;
use super::rig::View;
use super::sky::{SkySource, shown_material};
use crate::error::Problem;
use crate::lighting::{BakedSkyMaterial, Recipe};
use crate::main_thread::main_thread_cell;
use crate::server::{self, Owned};
use crate::shaders;
use crate::stage::{Session, Stage, layers};

/// A sky is drawn this finely before it is averaged, so that a real sun covers several pixels.
const SKY_DRAWN_SIZE: u32 = 512;
/// The far plane of a new `Camera3D`.
const FAR: f32 = 4000.0;

type Averaging = LocalBoxFuture<'static, Result<Gd<Sky>, Arc<Problem>>>;

main_thread_cell! {
    /// By the scene's own sky material and the size. A level's probes are often baked together.
    static AVERAGING: BTreeMap<(InstanceId, u32), WeakShared<Averaging>> = BTreeMap::new();
}

/// What the views are for, which decides the light that they are drawn in.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The scene as the player sees it, in faces of this size.
    Picture { size: u32, is_interior: bool },
    /// Only direct light, with distances, as `probes::Capture` takes it.
    Volume,
}

pub struct Scene {
    view: View,
    albedo_environment: Gd<Environment>,
    _distances: Option<DistanceQuad>,
    _session: Session,
}

impl Scene {
    /// Refuses what [`prepare`](Self::prepare) would.
    pub fn stage_of(node: &Gd<Node3D>) -> Result<Stage, Problem> {
        check_display()?;
        Stage::of(node).ok_or(Problem::OutsideTree)
    }

    /// The cameras will see the layers in `cull_mask`, from `near` on.
    pub async fn prepare(
        node: &Gd<Node3D>,
        purpose: Purpose,
        cull_mask: u32,
        near: f32,
    ) -> Result<Self, Problem> {
        let stage = Self::stage_of(node)?;
        let mut environment = linear_copy(environment_of(node));
        let session = stage.begin_capture().await;

        let (size, sky_size, own_layers) = match purpose {
            Purpose::Picture { size, is_interior: false } => (size, size, 0),
            Purpose::Picture { size, is_interior: true } => (size, size, layers::INTERIOR),
            // Only every other row has colours.
            Purpose::Volume => (Capture::SIZE, Capture::SIZE / 2, layers::VOLUME),
        };
        if let Some(material) = shown_material(&environment).filter(may_have_sun) {
            let sky = averaged_sky(&stage, &environment, &material, sky_size).await?;
            environment.set_sky(&sky);
            environment.set_sky_rotation(Vector3::ZERO);
            environment.set_bg_energy_multiplier(1.0);
        }
        environment.set_sky_custom_fov(0.0);
        if own_layers != 0 {
            remove_ambient(&mut environment);
        }
        let view = View {
            world: stage.world(),
            environment,
            transform: Transform3D::IDENTITY,
            size,
            near,
            far: FAR,
            layers: cull_mask & layers::USERS | layers::CAPTURE | own_layers,
            hidden_layers: stage.hidden_layers(),
            shows_albedo: false,
        };
        let distances = (purpose == Purpose::Volume).then(|| DistanceQuad::new(&view.world));
        Ok(Self { view, albedo_environment: black(), _distances: distances, _session: session })
    }

    pub fn draw(&self, transform: Transform3D) -> Drawing {
        Drawing::start(View { transform, ..self.view.clone() })
    }

    pub fn draw_albedo(&self, transform: Transform3D) -> Drawing {
        let environment = self.albedo_environment.clone();
        Drawing::start(View { transform, environment, shows_albedo: true, ..self.view.clone() })
    }
}

/// The discs of Godot's two computed skies are about as bright as the rest of them.
fn may_have_sun(material: &Gd<Material>) -> bool {
    !material.is_class("ProceduralSkyMaterial") && !material.is_class("PhysicalSkyMaterial")
}

/// The same sky in texels of this size. A small view's pixels would hit a sun or miss it, and so get many
/// times its light or none.
async fn averaged_sky(
    stage: &Stage,
    environment: &Gd<Environment>,
    material: &Gd<Material>,
    size: u32,
) -> Result<Gd<Sky>, Problem> {
    let key = (material.instance_id(), size);
    let under_way = AVERAGING.with(|all| all.borrow().get(&key).and_then(WeakShared::upgrade));
    let averaging = under_way.unwrap_or_else(|| {
        let settings = Settings { size, irradiance_size: 8, mips: Some(1), ..Settings::default() };
        let source = SkySource::of_environment(Some(environment.clone()));
        let baking = source.bake(
            Recipe { settings, ..Recipe::default() },
            SKY_DRAWN_SIZE.max(size),
            stage.suns(),
            |_| (),
        );
        let as_sky =
            |baked| new_sky(&BakedSkyMaterial::showing(baked).upcast(), RadianceSize::SIZE_64);
        let shared =
            baking.map(move |baked| baked.map(as_sky).map_err(Arc::new)).boxed_local().shared();
        AVERAGING.with(|all| {
            let mut all = all.borrow_mut();
            all.retain(|_, earlier| earlier.upgrade().is_some());
            all.extend(shared.downgrade().map(|weak| (key, weak)));
        });
        shared
    });
    let sky = averaging.await;
    // The next bake must see the sky as it is then.
    AVERAGING.with(|all| all.borrow_mut().remove(&key));
    Ok(sky?)
}

/// Writes distances into the views of a volume, which alone see it.
struct DistanceQuad {
    _instance: Owned,
    _material: Owned,
    _mesh: Gd<QuadMesh>,
}

impl DistanceQuad {
    fn new(world: &Gd<World3D>) -> Self {
        let mut mesh = QuadMesh::new_gd();
        mesh.set_size(Vector2::splat(2.0));
        let material = server::material(shaders::rid(shaders::DISTANCES));
        let mut server = RenderingServer::singleton();
        server.material_set_render_priority(material.0, Material::RENDER_PRIORITY_MAX);
        let instance = Owned(server.instance_create2(mesh.get_rid(), world.get_scenario()));
        server.instance_geometry_set_material_override(instance.0, material.0);
        server.instance_geometry_set_cast_shadows_setting(instance.0, ShadowCastingSetting::OFF);
        server.instance_set_layer_mask(instance.0, layers::VOLUME);
        // Ignoring culling would ignore the layers too, so its box takes in any world instead.
        let reach = Vector3::splat(1e6);
        server.instance_set_custom_aabb(instance.0, Aabb::new(-reach, reach * 2.0));
        Self { _instance: instance, _material: material, _mesh: mesh }
    }
}
