//! The singleton through which scripts start bakes.

use godot::prelude::*;

use crate::convert::Options;
use crate::error::report;
use crate::job::BakeJob;
use crate::{bake, bakers, capture, clock, frame, planet, stage};

/// Bakes lighting and planet chunks in the background, on the GPU or the CPU.
///
/// Its device is its own, not the renderer's, and starts with the first job.
///
/// ```gdscript
/// var lighting: BakedEnvironment = await BakeService.bake_environment("res://sky.hdr").result()
/// ```
#[derive(GodotClass)]
#[class(init, singleton)]
pub struct BakeService {
    /// `"auto"` takes a hardware GPU if there is one, else the CPU. `"gpu"` accepts a software adapter
    /// too, and fails where there is none. `"cpu"` uses every core. It starts as the project setting
    /// `ovenbird/backend`. Jobs already started keep their back end.
    #[var(get = get_backend, set = set_backend, hint = ENUM, hint_string = "auto,gpu,cpu")]
    backend: PhantomVar<GString>,
    /// The views that captures may draw in one frame, from 6 to 48. A cube is six. Raise it behind a
    /// loading screen, and lower it if baking drops frames.
    #[var(get = get_views_per_frame, set = set_views_per_frame)]
    views_per_frame: PhantomVar<i64>,
    base: Base<Object>,
}

#[godot_api]
impl BakeService {
    /// Starts a lighting bake, whose result is a [BakedEnvironment].
    ///
    /// `source` is a panorama [Image] or [Texture2D], a [Cubemap], an Array of six face [Image]s, the
    /// path of a picture, a cube map or a folder of six faces, `"sky"` or `"stars"`. It may also be a
    /// [Sky], a sky material or an [Environment]. A texture that has no `.hdr` or `.exr` file is read back
    /// from the renderer during this call; an [Image] costs nothing here.
    ///
    /// `settings` may have `size` (512), `irradiance_size` (32), `mips`, `method` (`"tree"` or
    /// `"sampled"`), `samples` (1024), `clamp` (0), `clamp_mip0` (false), `rotation_degrees` (0),
    /// `exposure` (0, in stops), `extract_sun` (false) and `compact` (false).
    #[func]
    fn bake_environment(
        &self,
        source: Variant,
        #[opt(default = Options::default())] settings: Options,
    ) -> Gd<BakeJob> {
        bake::start(&source, &settings.0)
    }

    /// Captures the world of `from`. The result is an Array of six [Image]s of linear light, in world
    /// space, as [method bake_environment] and a [Cubemap] take them. Dynamic meshes are left out.
    ///
    /// `settings` may have `size` (128), `position` (that of the node), `cull_mask` (all), `near` (0.05) and
    /// `interior` (false), which leaves out the sky's ambient light.
    #[func]
    fn capture(
        &self,
        from: Option<Gd<Node3D>>,
        #[opt(default = Options::default())] settings: Options,
    ) -> Gd<BakeJob> {
        capture::start_snapshot(from, &settings.0)
    }

    /// Runs a [NoiseBuilder], [HeightMapBuilder] or [WgslBuilder] on requests, without a planet.
    ///
    /// A request is a Dictionary with `corners` and `tile_res`. The result is an Array of copies of the
    /// requests, each with `heights`, `colors` and `normals`, as [method ChunkBuilder.submit_chunk]
    /// takes them. With a `null` builder each request brings its own `heights`, and gets `normals` for
    /// `height_scale`.
    #[func]
    fn bake_chunks(
        &self,
        builder: Variant,
        requests: Variant,
        #[opt(default = 1.0)] height_scale: f64,
    ) -> Gd<BakeJob> {
        planet::start_batch(&builder, &requests, height_scale as f32)
    }

    /// Says what bakes, such as `"cpu (8 threads)"`, or is empty if [member backend] cannot be had. The
    /// first call waits for the device to start.
    #[func]
    fn get_adapter(&self) -> GString {
        let adapter = bakers::current().and_then(|baker| Ok(baker.backend()?.to_string()));
        match adapter {
            Ok(name) => name.as_str().into(),
            Err(problem) => {
                report("BakeService", &problem);
                GString::new()
            }
        }
    }

    /// The microseconds that the main thread has spent in jobs, probes and planets so far, scripts' own
    /// callbacks aside.
    #[func]
    fn get_main_thread_usec(&self) -> i64 {
        clock::total_microseconds()
    }

    #[func]
    fn get_backend(&self) -> GString {
        bakers::choice().unwrap_or_default().into()
    }

    #[func]
    fn set_backend(&self, backend: GString) {
        bakers::choose(&backend).unwrap_or_else(|problem| report("BakeService", &problem));
    }

    #[func]
    fn get_views_per_frame(&self) -> i64 {
        capture::views_per_frame()
    }

    #[func]
    fn set_views_per_frame(&self, views: i64) {
        capture::set_views_per_frame(views)
            .unwrap_or_else(|problem| report("BakeService", &problem));
    }

    // The methods from here on are for `callbacks`. Cancelling resumes scripts that may call the
    // service, so it must not be borrowed meanwhile.
    #[func(gd_self)]
    fn _cancel_all(_this: Gd<Self>) {
        crate::job::cancel_all();
    }

    #[func]
    fn _count_edit(&self, resource_id: i64) {
        planet::count_edit(resource_id);
    }

    #[func]
    fn _before_draw(&self) {
        frame::before_draw();
    }

    #[func]
    fn _node_added(&self, node: Gd<Node>) {
        stage::node_added(node);
    }

    #[func]
    fn _read_back(&self, id: i64, textures: Array<Rid>) {
        capture::read_back(id, &textures);
    }

    #[func]
    fn _receive_face(&self, bytes: PackedByteArray, id: i64) {
        clock::timed(|| capture::receive_face(id, bytes));
    }
}
