//! Draws the scene of `engines/scene.py` from the bake in a folder, to `picture.rgba` there.

use std::path::PathBuf;

use bevy::app::ScheduleRunnerPlugin;
use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::ExitCondition;

/// Frames from the last asset's arrival to the picture.
const SETTLING: u32 = 10;

#[derive(Resource)]
struct Canvas(Handle<Image>);

fn folder() -> PathBuf {
    std::env::args().nth(1).expect("a folder is given").into()
}

fn main() -> AppExit {
    let assets = AssetPlugin { file_path: folder().display().to_string(), ..default() };
    let windows =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(assets).set(windows).set(render))
        .add_plugins(ScheduleRunnerPlugin::default())
        .insert_resource(GlobalAmbientLight::NONE)
        .add_systems(Startup, set_scene)
        .add_systems(Update, take_picture)
        .run()
}

fn set_scene(
    mut commands: Commands,
    asset_server: Res<AssetServer>,
    mut images: ResMut<Assets<Image>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let sphere = meshes.add(Sphere::new(1.0).mesh().uv(128, 64));
    for (x, metallic, perceptual_roughness) in [(-2.2, 1.0, 0.5), (0.0, 1.0, 0.0), (2.2, 0.0, 1.0)]
    {
        let material =
            StandardMaterial { metallic, perceptual_roughness, reflectance: 0.0, ..default() };
        let material = MeshMaterial3d(materials.add(material));
        commands.spawn((Mesh3d(sphere.clone()), material, Transform::from_xyz(x, 0.0, 0.0)));
    }
    let canvas =
        images.add(Image::new_target_texture(1024, 384, TextureFormat::Rgba8UnormSrgb, None));
    let lens = PerspectiveProjection { fov: 30f32.to_radians(), ..default() };
    let view = (Projection::from(lens), Transform::from_xyz(0.0, 0.0, 6.0), Exposure::default());
    let plain = (Tonemapping::None, DebandDither::Disabled, Msaa::Off);
    let camera = commands
        .spawn((Camera3d::default(), RenderTarget::Image(canvas.clone().into()), view, plain))
        .id();
    commands.insert_resource(Canvas(canvas));
    include!(env!("OVENBIRD_SNIPPET"));
}

fn take_picture(
    mut commands: Commands,
    canvas: Res<Canvas>,
    light: Single<&EnvironmentMapLight>,
    images: Res<Assets<Image>>,
    mut frames: Local<u32>,
) {
    *frames +=
        u32::from(images.contains(&light.diffuse_map) && images.contains(&light.specular_map));
    if *frames == SETTLING {
        let save = |captured: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
            let bytes = captured.image.data.as_ref().expect("a screenshot has pixels");
            std::fs::write(folder().join("picture.rgba"), bytes).expect("the folder is writable");
            exit.write(AppExit::Success);
        };
        commands.spawn(Screenshot::image(canvas.0.clone())).observe(save);
    }
}
