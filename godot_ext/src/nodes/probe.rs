//! The node that captures and keeps one room's reflections.

use godot::classes::notify::Node3DNotification;
use godot::classes::{IVisualInstance3D, VisualInstance3D};
use godot::prelude::*;
use ovenbird::environment::{HdrImage, Settings};

use super::engine_probe::{Appearance, EngineProbe};
use super::fade::Fade;
use super::presence::{Presence, announce_result, placement};
use crate::capture::{Purpose, Scene};
use crate::convert::count;
use crate::error::Problem;
use crate::job::BakeJob;
use crate::lighting::{BakedEnvironment, Decoded, Light, Recipe};
use crate::sent::Sent;
use crate::stage::{Gathered, Placed, ProbeBox, layers};
use crate::task::Background;

/// The strips of a larger one would be wider than the 4096 texels that every GPU allows.
const MOST_RESOLUTION: u32 = 512;
/// A room's diffuse light is smooth, and a level has many probes.
const IRRADIANCE_SIZE: u32 = 16;
/// In metres: that of a new `Camera3D`.
const NEAR: f32 = 0.05;

/// Captures the scene from its place, and lights what is in its box with that.
///
/// Press Bake in the inspector, or call [method bake]. The result is saved with the scene. Fit the box to
/// the room. Meshes whose [member GeometryInstance3D.gi_mode] is dynamic are left out of the capture.
#[derive(GodotClass)]
#[class(init, tool, base = VisualInstance3D)]
pub struct BakedProbe {
    #[export_tool_button(fn = Self::bake_by_button, name = "Bake", icon = "Bake")]
    bake_button: PhantomVar<Callable>,
    /// The box that it lights. The node's scale does not change it.
    #[export]
    #[init(val = Vector3::splat(10.0))]
    size: Vector3,
    /// Where it captures from, relative to the centre of the box.
    #[export]
    origin_offset: Vector3,
    /// Places each reflection as if it were on the walls of the box. Turn it off outdoors.
    #[export]
    #[init(val = true)]
    box_projection: bool,
    /// Multiplies its light.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    energy: f32,
    /// The result of the last bake, in the node's own space.
    #[export]
    environment: Option<Gd<BakedEnvironment>>,

    /// Where boxes overlap, this one gains its full weight so far inside its faces.
    #[export_group(name = "Blending")]
    #[export(range = (0.0, 8.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 1.0)]
    blend_distance: f32,
    /// Its light fades out over this distance beyond its box. Keep it 0 indoors, or it passes through walls.
    #[export(range = (0.0, 8.0, 0.01, or_greater, suffix = "m"))]
    fade_distance: f32,
    /// A new result fades in over this time.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "s"))]
    fade_time: f32,

    /// The edge of the captured cube.
    #[export_group(name = "Capture")]
    #[export(enum = (_16 = 16, _32 = 32, _64 = 64, _128 = 128, _256 = 256, _512 = 512))]
    #[init(val = 128)]
    resolution: i64,
    /// Captures without the sky's ambient light, which passes through walls.
    #[export]
    interior: bool,
    /// The layers that the capture sees.
    #[export(flags_3d_render)]
    #[init(val = layers::USERS)]
    cull_mask: u32,

    fade: Fade<Gd<BakedEnvironment>>,
    engine_probe: Option<EngineProbe>,
    presence: Option<Presence>,
    base: Base<VisualInstance3D>,
}

#[godot_api]
impl BakedProbe {
    /// Captures the scene and bakes it, in the background. The job's result is the new [member environment].
    /// An earlier bake is cancelled, and so is this one if the node leaves the tree. It first waits for any
    /// [BakedProbeVolume] that is being baked.
    #[func]
    fn bake(&mut self) -> Gd<BakeJob> {
        self.presence.iter_mut().for_each(Presence::cancel_jobs);
        let mut probe = self.to_gd();
        let node = probe.clone().upcast();
        let size = count(self.resolution);
        let purpose = Purpose::Picture { size, is_interior: self.interior };
        let cull_mask = self.cull_mask;
        let origin_offset = self.origin_offset;
        let job = BakeJob::spawn("BakedProbe.bake", |handle| {
            let settings =
                Settings { size, irradiance_size: IRRADIANCE_SIZE, ..Settings::default() };
            if size > MOST_RESOLUTION || settings.check().is_err() {
                return Err(Problem::argument(
                    "the resolution",
                    &size.to_variant(),
                    "a power of two from 16 to 512",
                ));
            }
            let recipe = Recipe { settings, is_compact: true, ..Recipe::default() };
            let stage = Scene::stage_of(&node)?;
            Ok(async move {
                stage.volumes_baked().await;
                let scene = Scene::prepare(&node, purpose, cull_mask, NEAR).await?;
                let origin = placement(&node).map(|at| at.translated_local(origin_offset));
                let faces = scene
                    .draw(origin.filter(Transform3D::is_finite).ok_or(Problem::Flattened)?)
                    .faces()
                    .await?;
                drop(scene);
                let baking = Background::start(move |scheduler, watcher| {
                    let source = Decoded::cube(HdrImage::cube(size, faces.pixels()?)?);
                    let baked = recipe.bake(source, scheduler, watcher)?;
                    // Made here, it costs the main thread nothing.
                    baked.bind().probe_layer();
                    Ok(Sent(baked))
                });
                let Sent(baked) =
                    baking.await?.result(|done| handle.advance(0.5 + 0.5 * done)).await?;
                probe.bind_mut().environment = Some(baked.clone());
                announce_result(node);
                Ok(baked.to_variant())
            })
        });
        self.presence.iter_mut().for_each(|presence| presence.keep(&job));
        job
    }
}

#[godot_api]
impl IVisualInstance3D for BakedProbe {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.presence = Presence::enter(self.to_gd(), Self::contribute);
            }
            Node3DNotification::EXIT_WORLD => self.presence = None,
            _ => {}
        }
    }

    fn get_aabb(&self) -> Aabb {
        Aabb::new(-self.size.abs() / 2.0, self.size.abs())
    }
}

impl BakedProbe {
    fn bake_by_button(&mut self) {
        self.bake();
    }

    fn contribute(&mut self, gathered: &mut Gathered) {
        gathered.probe_nodes += 1;
        let elapsed = self.base().get_process_delta_time();
        self.fade.advance(self.environment.as_ref(), elapsed, self.fade_time);
        self.light_stock_materials();
        let Some(transform) = placement(&self.base()).filter(|_| self.base().is_visible_in_tree())
        else {
            return;
        };
        for (environment, share) in self.fade.shares() {
            let Some(layer) = environment.bind().probe_layer() else { continue };
            let placed = Placed {
                transform,
                half_size: self.size.abs() / 2.0,
                blend_distance: self.blend_distance,
                fade_distance: self.fade_distance,
                energy: self.energy,
                share,
            };
            let origin_offset = self.origin_offset;
            gathered.probes.push(ProbeBox {
                placed,
                layer,
                origin_offset,
                is_projected: self.box_projection,
            });
        }
    }

    fn light_stock_materials(&mut self) {
        let Some(layer) =
            self.environment.as_ref().and_then(|environment| environment.bind().probe_layer())
        else {
            if let Some(engine_probe) = self.engine_probe.take() {
                engine_probe.free(&mut self.base_mut());
            }
            return;
        };
        let light =
            Light { environment: self.environment.clone(), energy: self.energy, ..Light::NONE };
        let appearance = Appearance {
            lighting: light.uniforms(),
            layer,
            size: self.size.abs(),
            origin_offset: self.origin_offset,
            is_projected: self.box_projection,
            is_interior: self.interior,
            fade_distance: self.fade_distance,
            layers: self.base().get_layer_mask(),
        };
        let mut engine_probe =
            self.engine_probe.take().unwrap_or_else(|| EngineProbe::new(&mut self.base_mut()));
        engine_probe.show(appearance);
        self.engine_probe = Some(engine_probe);
    }
}
