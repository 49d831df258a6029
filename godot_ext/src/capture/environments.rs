//! The `Environment` that a capture is drawn with.

use godot::classes::environment::{AmbientSource, BgMode, ReflectionSource, ToneMapper};
use godot::classes::{DisplayServer, Engine, Environment, Material, Sky, WorldEnvironment, sky};
use godot::prelude::*;

use crate::error::Problem;
use crate::task::{self, until};

pub fn check_display() -> Result<(), Problem> {
    if DisplayServer::singleton().get_name() == "headless" {
        Err(Problem::Headless)
    } else {
        Ok(())
    }
}

/// The one that the player sees round a node, if there is one.
pub fn environment_of(node: &Gd<Node3D>) -> Option<Gd<Environment>> {
    let world = node.get_world_3d()?;
    let of_scene = if Engine::singleton().is_editor_hint() {
        // The world's may be the editor's preview, which the game will not have.
        let scene = node.get_tree().get_edited_scene_root()?;
        let holders = scene.find_children_ex("*").type_("WorldEnvironment").owned(false).done();
        let mut holders = std::iter::once(scene).chain(holders.iter_shared());
        holders.find_map(|holder| holder.try_cast::<WorldEnvironment>().ok()?.get_environment())
    } else {
        let camera = node.get_viewport()?.get_camera_3d();
        camera.and_then(|camera| camera.get_environment()).or_else(|| world.get_environment())
    };
    of_scene.or_else(|| world.get_fallback_environment())
}

/// A copy that gives the light itself: with no tone mapping, and no effect that depends on the screen
/// or on earlier frames.
pub fn linear_copy(environment: Option<Gd<Environment>>) -> Gd<Environment> {
    let mut copy =
        environment.map_or_else(Environment::new_gd, |original| original.duplicate_resource());
    copy.set_tonemapper(ToneMapper::LINEAR);
    copy.set_tonemap_exposure(1.0);
    copy.set_adjustment_enabled(false);
    copy.set_glow_enabled(false);
    copy.set_ssr_enabled(false);
    copy.set_ssao_enabled(false);
    copy.set_ssil_enabled(false);
    copy.set_sdfgi_enabled(false);
    copy.set_volumetric_fog_enabled(false);
    if ![BgMode::SKY, BgMode::COLOR].contains(&copy.get_background()) {
        copy.set_background(BgMode::CLEAR_COLOR);
    }
    copy
}

/// Godot's ambient light passes through walls.
pub fn remove_ambient(environment: &mut Gd<Environment>) {
    environment.set_ambient_source(AmbientSource::DISABLED);
    environment.set_reflection_source(ReflectionSource::DISABLED);
}

pub fn black() -> Gd<Environment> {
    let mut environment = Environment::new_gd();
    environment.set_background(BgMode::COLOR);
    environment.set_bg_color(Color::BLACK);
    environment
}

/// The engine writes to a new sky in the next frame that it draws, even if that has been freed. So it is
/// kept until then, whatever becomes of the capture.
pub fn new_sky(material: &Gd<Material>, radiance_size: sky::RadianceSize) -> Gd<Sky> {
    let mut sky = Sky::new_gd();
    sky.set_material(material);
    sky.set_radiance_size(radiance_size);
    // The other modes take several frames, or a size of 256.
    sky.set_process_mode(sky::ProcessMode::QUALITY);
    let kept = sky.clone();
    let made_at = Engine::singleton().get_frames_drawn();
    task::spawn(Default::default(), async move {
        until(|| (Engine::singleton().get_frames_drawn() != made_at).then_some(())).await;
        Ok(kept.to_variant())
    });
    sky
}
