//! The library's builders, as resources.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use godot::prelude::*;
use ovenbird::JobKind;
use ovenbird::terrain::{self, Builder, NoiseProvider};
use parking_lot::Mutex;

use super::fingerprint::fingerprint;
use super::height_map::HeightMapBuilder;
use crate::convert::{Options, count, is_alive};
use crate::error::Problem;

/// An Earth-like planet from seeded noise, for a [BakedPlanet] or [method BakeService.bake_chunks].
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct NoiseBuilder {
    /// Picks the planet.
    #[export]
    seed: i64,
    /// Each doubles the detail.
    #[export(range = (1.0, 30.0, 1.0))]
    #[init(val = NoiseProvider::default().octaves.into())]
    octaves: i64,
    /// With 12 octaves or more, a planet larger than 1 km gets one more for each doubling of its radius,
    /// so that its ground has relief at eye height.
    #[export]
    #[init(val = true)]
    scale_detail: bool,
    /// More gives smaller continents.
    #[export(range = (0.1, 8.0, 0.01))]
    #[init(val = NoiseProvider::default().frequency)]
    frequency: f32,
    /// From no sea at -2 to no land at 2. The sea is flat, at the planet's radius.
    #[export(range = (-2.0, 2.0, 0.01))]
    #[init(val = NoiseProvider::default().sea_level)]
    sea_level: f32,
    /// The height of the ridges.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = NoiseProvider::default().mountains)]
    mountains: f32,
    /// The height of the peaks, roughly, as a share of the radius.
    #[export(range = (0.0, 0.2, 0.001, or_greater))]
    #[init(val = NoiseProvider::HEIGHT_SCALE)]
    height_scale: f32,
    base: Base<Resource>,
}

/// A planet from your own WGSL. It needs a GPU adapter, though a software one will do.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct WgslBuilder {
    /// Declares `fn height(dir: vec3f) -> f32`, and optionally
    /// `fn color(dir: vec3f, height: f32) -> vec3f`. Each `override name: f32` is a parameter.
    #[export(multiline)]
    #[init(val = "override amplitude: f32 = 0.01;\n\nfn height(dir: vec3f) -> f32 {\n    return amplitude * sin(40.0 * dir.y);\n}\n".into())]
    code: GString,
    /// Numbers by name, for the parameters that [member code] declares.
    #[export]
    #[init(val = Options(VarDictionary::new().upcast_any_dictionary()))]
    parameters: Options,
    /// The ground is at `radius * (1 + height * height_scale)`.
    #[export]
    #[init(val = 1.0)]
    height_scale: f32,
    base: Base<Resource>,
}

type Make = Box<dyn FnOnce() -> Result<Builder, Arc<Problem>> + Send>;

/// A native builder as it was at one moment. The first worker that needs it decodes or compiles it.
#[derive(Clone)]
pub struct NativeBuilder {
    builder: Arc<LazyLock<Result<Builder, Arc<Problem>>, Make>>,
    pub height_scale: f32,
    pub kind: JobKind,
    /// The settings of a noise whose octaves follow the planet's radius.
    scaling_noise: Option<NoiseProvider>,
}

struct Cached {
    fingerprint: u64,
    native: NativeBuilder,
}

/// By the resource's instance id. It spares decoding a map or compiling WGSL again for each job.
static CACHE: Mutex<BTreeMap<i64, Cached>> = Mutex::new(BTreeMap::new());

pub fn forget_builders() {
    CACHE.lock().clear();
}

impl NativeBuilder {
    pub fn default_planet() -> Self {
        Self::of_noise(NoiseProvider::default(), NoiseProvider::HEIGHT_SCALE, true)
    }

    pub fn of(resource: &Gd<Resource>) -> Result<Self, Problem> {
        let id = resource.instance_id().to_i64();
        let fingerprint = fingerprint(resource);
        if let Some(cached) = CACHE.lock().get(&id)
            && cached.fingerprint == fingerprint
        {
            return Ok(cached.native.clone());
        }
        let native = Self::read(resource)?;
        let mut cache = CACHE.lock();
        cache.retain(|&id, _| is_alive(id));
        cache.insert(id, Cached { fingerprint, native: native.clone() });
        Ok(native)
    }

    /// The library's builder. The first call may be slow, so this is for a worker.
    pub fn builder(&self) -> Result<Builder, Problem> {
        Ok((**self.builder).clone()?)
    }

    /// That builder, if it is made and runs on the CPU, so that the main thread may use it.
    pub fn cpu_builder(&self) -> Option<Builder> {
        LazyLock::get(&self.builder)?.as_ref().ok().filter(|builder| !builder.needs_gpu()).cloned()
    }

    /// The same terrain for a planet of this radius.
    pub fn at_radius(self, radius: f64) -> Self {
        match self.scaling_noise {
            Some(noise) => Self {
                scaling_noise: Some(noise),
                ..Self::of_noise(noise.with_detail_for(radius), self.height_scale, false)
            },
            None => self,
        }
    }

    /// The octaves that a planet of this radius gets, if they depend on it.
    pub fn octaves_at(&self, radius: f64) -> Option<u32> {
        self.scaling_noise.map(|noise| noise.with_detail_for(radius).octaves)
    }

    fn of_noise(provider: NoiseProvider, height_scale: f32, scales: bool) -> Self {
        let native = Self::new(JobKind::Chunks, height_scale, move || Ok(provider.into()));
        // It takes a microsecond to make.
        LazyLock::force(&native.builder);
        Self { scaling_noise: scales.then_some(provider), ..native }
    }

    fn new(
        kind: JobKind,
        height_scale: f32,
        make: impl FnOnce() -> Result<Builder, Problem> + Send + 'static,
    ) -> Self {
        let make: Make = Box::new(move || Ok(make()?.with_height_scale(height_scale)));
        Self { builder: Arc::new(LazyLock::new(make)), height_scale, kind, scaling_noise: None }
    }

    fn read(resource: &Gd<Resource>) -> Result<Self, Problem> {
        if let Ok(noise) = resource.clone().try_cast::<NoiseBuilder>() {
            Ok(Self::from_noise(&noise.bind()))
        } else if let Ok(map) = resource.clone().try_cast::<HeightMapBuilder>() {
            let source = map.bind().source()?;
            Ok(Self::new(JobKind::Chunks, source.height_scale(), move || Ok(source.read()?.into())))
        } else if let Ok(wgsl) = resource.clone().try_cast::<WgslBuilder>() {
            Self::from_wgsl(&wgsl.bind())
        } else {
            Err(Problem::argument(
                "the builder",
                &resource.to_variant(),
                "a NoiseBuilder, a HeightMapBuilder or a WgslBuilder, or on a planet a ChunkBuilder",
            ))
        }
    }

    fn from_noise(noise: &NoiseBuilder) -> Self {
        let provider = NoiseProvider {
            seed: noise.seed as u32,
            octaves: count(noise.octaves),
            frequency: noise.frequency,
            sea_level: noise.sea_level,
            mountains: noise.mountains,
        };
        // Fewer octaves than the default ask for smooth ground.
        let scales = noise.scale_detail && provider.octaves >= NoiseProvider::default().octaves;
        Self::of_noise(provider, noise.height_scale, scales)
    }

    fn from_wgsl(wgsl: &WgslBuilder) -> Result<Self, Problem> {
        let code = wgsl.code.to_string();
        let mut parameters = Vec::new();
        for (name, value) in wgsl.parameters.0.iter_shared() {
            let name = name.to_string();
            let number: f32 =
                value.try_to_relaxed().map_err(|_| Problem::argument(&name, &value, "a number"))?;
            parameters.push((name, number));
        }
        Ok(Self::new(JobKind::WgslChunks, wgsl.height_scale, move || {
            let mut builder = terrain::WgslBuilder::new(&code)?;
            for (name, value) in parameters {
                builder = builder.with_parameter(&name, value)?;
            }
            Ok(builder.into())
        }))
    }
}
