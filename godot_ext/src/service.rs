//! The singleton through which scripts start bakes.

use godot::prelude::*;

use crate::convert::Options;
use crate::error::report;
use crate::job::BakeJob;
use crate::{bakers, clock, lighting, planet};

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
    base: Base<Object>,
}

#[godot_api]
impl BakeService {
    /// Starts a lighting bake, whose result is a [BakedEnvironment].
    ///
    /// `source` is a panorama [Image] or [Texture2D], a [Cubemap], an Array of six face [Image]s, the
    /// path of a picture, a cube map or a folder of six faces, `"sky"` or `"stars"`. A texture is read
    /// back from the renderer during this call; an [Image] costs nothing here.
    ///
    /// `settings` may have `size` (512), `irradiance_size` (32), `mips`, `method` (`"tree"` or
    /// `"sampled"`), `samples` (1024), `clamp` (0), `clamp_mip0` (false) and `rotation_degrees` (0).
    #[func]
    fn bake_environment(
        &self,
        source: Variant,
        #[opt(default = Options::default())] settings: Options,
    ) -> Gd<BakeJob> {
        lighting::start(&source, &settings.0)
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

    /// The microseconds that the main thread has spent in jobs and planets so far, scripts' own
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

    // This method and the next are for `callbacks`. Cancelling resumes scripts that may call the
    // service, so it must not be borrowed meanwhile.
    #[func(gd_self)]
    fn _cancel_all(_this: Gd<Self>) {
        crate::job::cancel_all();
    }

    #[func]
    fn _count_edit(&self, resource_id: i64) {
        planet::count_edit(resource_id);
    }
}
