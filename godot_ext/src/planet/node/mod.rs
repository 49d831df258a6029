//! The planet node: its properties and the state of its streaming. Its other methods are in `places`
//! and `queries`, and what it does in each frame is in `frame`.

mod followed;
mod frame;
mod places;
mod queries;
mod signals;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use followed::Followed;
use godot::classes::ShaderMaterial;
use godot::prelude::*;
use ovenbird::terrain::{ChunkId, Edits, MAX_HANDLE_DEPTH, StreamSettings};
use rustc_hash::FxHashSet;

use super::active::ActivePlanet;
use super::backoff::Backoff;
use super::fingerprint::fingerprint;
use super::scatter::Layers;
use super::space::point_of;
use super::terrain_edits::TerrainEdits;
use crate::error::report;
use crate::lighting::{BakedEnvironment, Light, Surroundings};
use crate::planet::drawing::Shading;

/// A planet whose ground is baked in chunks as the camera needs them.
///
/// A new one shows a noise planet 1000 m in radius, so move the camera out of it.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct BakedPlanet {
    /// What makes the terrain: a [NoiseBuilder], a [HeightMapBuilder], a [WgslBuilder], or a script that
    /// extends [ChunkBuilder]. Without one it is the default noise.
    #[var(hint = RESOURCE_TYPE, hint_string = "NoiseBuilder,HeightMapBuilder,WgslBuilder,ChunkBuilder", usage_flags = [DEFAULT])]
    builder: Option<Gd<Resource>>,
    /// The radius at height 0.
    #[export(range = (0.1, 100_000.0, 0.1, or_greater, exp, suffix = "m"))]
    #[init(val = StreamSettings::default().radius)]
    radius: f64,
    /// Craters, mounds and paint, on top of the builder's terrain.
    #[export]
    edits: Option<Gd<TerrainEdits>>,
    /// Trees, rocks and the like.
    #[var(hint = ARRAY_TYPE, hint_string = "ScatterLayer", usage_flags = [DEFAULT])]
    scatter: Layers,

    /// Texels along a chunk's edge.
    #[export_group(name = "Detail")]
    #[export(range = (8.0, 1024.0, 1.0))]
    #[init(val = StreamSettings::default().tile_res.into())]
    tile_res: i64,
    /// Mesh segments along a chunk's edge.
    #[export(range = (1.0, 128.0, 1.0))]
    #[init(val = StreamSettings::default().chunk_res.into())]
    chunk_res: i64,
    /// How often a chunk may split.
    #[export(range = (0.0, 20.0, 1.0))]
    #[init(val = MAX_HANDLE_DEPTH.into())]
    max_depth: i64,
    /// A chunk splits while a mesh segment spans more than this angle, in radians.
    #[export(range = (0.001, 0.5, 0.001))]
    #[init(val = StreamSettings::default().screen_error)]
    screen_error: f64,
    /// The seconds in which detail morphs in or out. At 0 it switches at once.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = 0.5)]
    morph_time: f64,
    /// Detail and collision follow this node. Without one they follow the camera.
    #[export]
    #[var(get, set)]
    viewer: PhantomVar<Option<Gd<Node3D>>>,

    /// The most chunks requested in a frame, and the most put on screen.
    #[export_group(name = "Budgets")]
    #[export(range = (1.0, 4096.0, 1.0))]
    #[init(val = StreamSettings::default().max_bakes_per_frame.into())]
    max_bakes_per_frame: i64,
    /// MiB for chunks, in main and video memory together. A view that needs more loses detail.
    #[export(range = (1.0, 4096.0, 1.0, or_greater, suffix = "MiB"))]
    #[init(val = (StreamSettings::default().memory_budget >> 20) as f64)]
    memory_budget_mb: f64,
    /// The main thread's time in a frame. One chunk is always let through.
    #[export(range = (0.1, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[init(val = 0.9)]
    frame_budget_ms: f64,
    /// The seconds before an unanswered request is reported and repeated. Raise it for a builder that downloads.
    #[export(range = (0.1, 60.0, 0.1, or_greater, suffix = "s"))]
    #[init(val = 5.0)]
    request_timeout: f64,

    /// Its shader must include `baked_planet.gdshaderinc`. Without one the planet has the add-on's
    /// `ground_material.tres`, which is a good start for your own.
    #[export_group(name = "Shading")]
    #[export]
    material: Option<Gd<ShaderMaterial>>,
    /// The render layers of the ground and of what is scattered on it.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    layers: u32,
    /// Whether the ground casts shadows.
    #[export]
    #[init(val = true)]
    cast_shadow: bool,
    /// Lights the planet. Without one, a [BakedLighting] above it does, or else the scene's sky.
    #[export]
    environment: Option<Gd<BakedEnvironment>>,
    /// Turns that lighting, as [member Environment.sky_rotation] turns a sky.
    #[var(hint = RANGE, hint_string = "-360,360,0.1,or_less,or_greater,radians_as_degrees", usage_flags = [DEFAULT])]
    environment_rotation: Vector3,
    /// Multiplies that lighting.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    environment_energy: f32,
    /// The bake that the light fades to, as [member environment_blend] goes to 1.
    #[export]
    next_environment: Option<Gd<BakedEnvironment>>,
    /// From 0 for [member environment] to 1 for [member next_environment].
    #[export(range = (0.0, 1.0, 0.01))]
    environment_blend: f32,
    /// The ground's roughness.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 1.0)]
    roughness: f32,

    /// The ground is solid this far round each viewer and anchor. At 0, only an anchor with a distance of
    /// its own has collision.
    #[export_group(name = "Collision")]
    #[export(range = (0.0, 1000.0, 1.0, or_greater, suffix = "m"))]
    #[init(val = 32.0)]
    collision_distance: f64,
    /// About the length of a collision triangle's edge. Finer ground is only drawn. Beyond 32 m from
    /// every viewer and anchor, triangles grow to a 64th of that distance.
    #[export(range = (0.05, 10.0, 0.05, or_greater, suffix = "m"))]
    #[init(val = 0.5)]
    collision_cell_size: f64,
    /// The physics layers of the ground.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,

    /// The planet's centre in the world, in 64 bits, and then the global position at which that holds.
    /// [method move_origin] sets it, and it is saved with the scene.
    #[var(usage_flags = [STORAGE])]
    precise_centre: PackedByteArray,

    surroundings: Surroundings,
    /// By id, since the node may be freed first.
    viewer_id: Option<InstanceId>,
    followed: Followed,
    /// The chunks that scripts have been told are drawn.
    announced: FxHashSet<ChunkId>,
    /// `None` while the node is in no world.
    active: Option<ActivePlanet>,
    /// The builder as it was when `active` last took it.
    built_from: Option<BuilderVersion>,
    backoff: Backoff,
    /// Whether the builder's non-finite heights have been pointed out since it was last edited.
    has_warned: bool,
    /// The memory budget had room for all the collision in the last frame.
    #[init(val = true)]
    has_collision_room: bool,
    /// The streamer's time. It stands still while the game is paused.
    clock: Duration,
    last_frame: Option<Instant>,
    /// The errors that have been printed, without their numbers.
    reported: HashSet<String>,
    base: Base<Node3D>,
}

#[godot_api]
impl BakedPlanet {
    /// Emitted each time that every chunk which the viewer needs has become drawn and solid.
    #[signal]
    fn ground_ready();

    /// Emitted when a chunk begins to be drawn. `id` is the same whenever that chunk is. Its `corners`
    /// are in the planet's own space, at its radius.
    #[signal]
    fn chunk_appeared(id: i64, depth: i64, corners: PackedVector3Array);

    /// Emitted when a chunk is drawn no more, since finer or coarser ones have taken its place.
    #[signal]
    fn chunk_disappeared(id: i64);

    /// Whether [signal ground_ready] holds now. A moving viewer always needs more, so ask
    /// [method is_solid_at] whether a body is safe.
    #[func]
    fn is_ground_ready(&self) -> bool {
        self.active.as_ref().is_some_and(|active| active.is_ready)
            && !self.has_new_ground()
            && self.built_from == self.builder_version()
    }

    /// The chunks that the viewer needs and that are not on screen yet, unanswered requests included.
    #[func]
    fn chunks_in_queue(&self) -> i64 {
        self.active.as_ref().map_or(0, |active| active.streamer.pending() as i64)
    }

    /// The chunks that are ready to draw, whether or not they are in view.
    #[func]
    fn resident_count(&self) -> i64 {
        self.active.as_ref().map_or(0, |active| active.streamer.resident_count() as i64)
    }

    /// The surfaces that this builder has delivered so far, whether or not they are on screen yet.
    #[func]
    fn received_count(&self) -> i64 {
        self.active.as_ref().map_or(0, |active| active.streamer.received_count() as i64)
    }

    #[func]
    fn get_viewer(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.viewer_id?).ok()
    }

    #[func]
    fn set_viewer(&mut self, viewer: Option<Gd<Node3D>>) {
        self.viewer_id = viewer.as_ref().map(Gd::instance_id);
    }

    /// Bakes the ground again within `distance` of the point under `dir`, which is in the planet's own
    /// space. Call it when a script's terrain has changed there.
    #[func]
    fn rebake_region(&mut self, dir: Variant, distance: f64) {
        let Some(active) = &mut self.active else { return };
        let angle = distance / self.radius;
        if let Err(problem) =
            point_of("dir", &dir).and_then(|dir| active.invalidate_region(dir, angle))
        {
            report("BakedPlanet.rebake_region", &problem);
        }
    }
}

/// Identifies a builder and the state of its properties.
#[derive(Clone, Copy, PartialEq)]
struct BuilderVersion {
    id: InstanceId,
    fingerprint: u64,
}

impl BakedPlanet {
    /// It takes effect at once, since the textures that it replaces may be about to be freed.
    pub fn set_surroundings(&mut self, surroundings: Surroundings) {
        self.surroundings = surroundings;
        let shading = self.shading();
        if let Some(drawing) = self.active.as_mut().and_then(|active| active.drawing.as_mut()) {
            drawing.set_shading(shading);
        }
    }

    fn shading(&self) -> Shading {
        let own = Light {
            environment: self.environment.clone(),
            next_environment: self.next_environment.clone(),
            blend: self.environment_blend,
            energy: self.environment_energy,
            rotation: self.environment_rotation,
        };
        let own = own.uniforms();
        let lighting = self.surroundings.lighting.filter(|_| !own.has_bake()).unwrap_or(own);
        Shading {
            lighting,
            probes: self.surroundings.probes,
            roughness: self.roughness,
            radius: self.radius as f32,
        }
    }

    /// Whether the radius, the edits or the scatter differ from what is being streamed.
    fn has_new_ground(&self) -> bool {
        self.active.as_ref().is_some_and(|active| {
            // A layer that was refused is not streamed, and is not waited for.
            let recipes = self.scatter.recipes().unwrap_or_default().into_iter();
            let wanted = recipes.flatten().filter(|recipe| recipe.rules.check().is_ok());
            let streamed = active.layers.iter().flatten().map(|layer| layer.recipe.clone());
            (active.streamer.settings().radius != self.radius
                && self.stream_settings().check().is_ok())
                || *active.streamer.edits() != self.current_edits()
                || (self.scatter.recipes().is_ok() && !wanted.eq(streamed))
        })
    }

    fn current_edits(&self) -> Edits {
        self.edits.as_ref().map(|resource| resource.bind().edits.clone()).unwrap_or_default()
    }

    fn builder_version(&self) -> Option<BuilderVersion> {
        let builder = self.builder.as_ref()?;
        Some(BuilderVersion { id: builder.instance_id(), fingerprint: fingerprint(builder) })
    }
}
