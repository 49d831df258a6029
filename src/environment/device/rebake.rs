//! A bake from a texture to textures, prepared once and recorded every frame.

use wgpu::{CommandEncoder, Texture, TextureFormat};

use super::passes::{Piece, Runner, Work, read_source};
use super::source::{Band, SourceWindow};
use super::textures::{SourceCube, Storage};
use crate::environment::cube::texel_count;
use crate::environment::image::Shape;
use crate::environment::recipe::Recipe;
use crate::environment::resample::{Pass, Step};
use crate::environment::tree::device::DeviceTree;
use crate::environment::{EnvError, Method, Settings, cost};
use crate::gpu::Dispatch;
use crate::{Cost, Gpu, RunError};

const MOST_FRAMES: u32 = 64;
/// Work is cut this much finer than a frame's share, so that the frames come out even.
const PIECES_PER_FRAME: Cost = 4;

/// The settings of a [`Rebaker`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rebake {
    /// Those of any bake. The method must be [`Method::Tree`].
    pub settings: Settings,
    /// Of both results: `Rgba16Float`, the default, or `Rgba32Float`.
    pub format: TextureFormat,
    /// The calls of [`Rebaker::record`] that one bake is spread over, from 1, the default, to 64.
    pub frames: u32,
}

impl Default for Rebake {
    fn default() -> Self {
        Self { settings: Settings::default(), format: TextureFormat::Rgba16Float, frames: 1 }
    }
}

/// Keeps two cube textures lit by a third, which the caller draws into. Nothing is read back, and
/// every buffer is made beforehand.
///
/// ```no_run
/// # use ovenbird::{Gpu, environment::*, wgpu};
/// # fn frame(device: wgpu::Device, queue: wgpu::Queue, probe: wgpu::Texture) -> Result<(), EnvError> {
/// let gpu = Gpu::from_device(device.clone(), queue.clone());
/// let settings = Settings { size: probe.width(), ..Settings::default() };
/// let mut rebaker = Rebaker::new(&gpu, &probe, &Rebake { settings, ..Rebake::default() })?;
/// // Each frame:
/// let mut encoder = device.create_command_encoder(&Default::default());
/// rebaker.record(&mut encoder);
/// queue.submit([encoder.finish()]);
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Rebaker {
    specular: Texture,
    irradiance: Texture,
    frames: Vec<Vec<Dispatch>>,
    next: usize,
}

impl Rebaker {
    /// Prepares to bake mip 0 of `source`: six square layers of up to 2048 on the device of `gpu`, in any
    /// format that samples as floats, with the usage `TEXTURE_BINDING`.
    ///
    /// It is quickest where the edge of `source` is a power of two, at least the bake's size, and the rotation a
    /// multiple of 90°.
    pub fn new(gpu: &Gpu, source: &Texture, rebake: &Rebake) -> Result<Self, EnvError> {
        let Rebake { settings, format, frames } = *rebake;
        let (recipe, storage) = (Recipe::new(&settings)?, Storage::new(format)?);
        if settings.method != Method::Tree {
            return Err(EnvError::RebakeMethod(settings.method));
        }
        if !(1..=MOST_FRAMES).contains(&frames) {
            return Err(EnvError::RebakeFrames { frames, most: MOST_FRAMES });
        }
        gpu.catching_errors(|| {
            let source = SourceCube::new(source)?;
            let pieces = if frames > 1 { PIECES_PER_FRAME * Cost::from(frames) } else { 1 };
            let mut plan = Plan {
                gpu,
                budget: whole_cost(source.shape, &recipe) / pieces,
                specular: storage.cube(gpu, "specular", settings.size, settings.mip_count()),
                irradiance: storage.cube(gpu, "irradiance", settings.irradiance_size, 1),
                source,
                storage,
                loads: Vec::new(),
                steps: Vec::new(),
                stores: Vec::new(),
            };
            plan.add(&recipe)?;
            Ok(plan.spread_over(frames as usize))
        })
    }

    /// Records this frame's share of the bake, and returns whether that ends it. Submit every share, in
    /// order.
    ///
    /// The first share reads the source and the last writes both results, so they always show one whole
    /// moment. Until then they are black.
    pub fn record(&mut self, encoder: &mut CommandEncoder) -> bool {
        Dispatch::record_all(&self.frames[self.next], encoder);
        self.next = (self.next + 1) % self.frames.len();
        self.next == 0
    }

    /// The mip chain, to copy from or, except on OpenGL, to sample as a cube.
    pub fn specular(&self) -> &Texture {
        &self.specular
    }

    /// The irradiance E, likewise.
    pub fn irradiance(&self) -> &Texture {
        &self.irradiance
    }
}

/// The cost of a rebake. It cannot see the pixels, so its taps are denser than a bake's.
fn whole_cost(source: Shape, recipe: &Recipe) -> Cost {
    let (pass, _) = Pass::for_shape(source, recipe, 0.0);
    let plain = Step::plan(source, recipe.mirror_size)[0];
    let dense_taps = pass.texel_cost() - cost::of_resampled_texel(&plain);
    cost::of_fitted_bake(source, recipe) + texel_count(pass.step.size) as Cost * dense_taps
}

struct Plan<'a> {
    gpu: &'a Gpu,
    budget: Cost,
    source: SourceCube,
    storage: Storage,
    specular: Texture,
    irradiance: Texture,
    loads: Vec<Dispatch>,
    steps: Vec<(Vec<Dispatch>, Cost)>,
    stores: Vec<Dispatch>,
}

impl Plan<'_> {
    fn add(&mut self, recipe: &Recipe) -> Result<(), RunError> {
        let shape = self.source.shape;
        // One tree serves each clamp in turn.
        let tree = DeviceTree::for_shape(self.gpu, shape, recipe.sharpest);
        for clamp in recipe.clamps() {
            let (mirror, convolved) = recipe.with_clamp(clamp);
            let tree = (!convolved.is_empty()).then_some(&tree);
            let passes = mirror.map(|_| Pass::for_shape(shape, recipe, clamp));
            read_source(self, (shape, clamp), tree, passes, mirror)?;
            if let Some(tree) = tree {
                tree.gather(self, &recipe.faces, convolved)?;
            }
        }
        Ok(())
    }

    fn spread_over(self, count: usize) -> Rebaker {
        let mut frames = vec![self.loads];
        frames.resize_with(count, Vec::new);
        let total: Cost = self.steps.iter().map(|(_, cost)| cost).sum();
        let mut before = 0;
        for (dispatches, cost) in self.steps {
            frames[((before + cost / 2) * count as Cost / (total + 1)) as usize].extend(dispatches);
            before += cost;
        }
        frames[count - 1].extend(self.stores);
        Rebaker { specular: self.specular, irradiance: self.irradiance, frames, next: 0 }
    }
}

impl Runner for Plan<'_> {
    fn gpu(&self) -> &Gpu {
        self.gpu
    }

    fn budget(&self) -> Cost {
        self.budget
    }

    fn band(&mut self, window: SourceWindow) -> Result<Band, RunError> {
        let (band, load) = self.source.load(self.gpu, window)?;
        self.loads.push(load);
        Ok(band)
    }

    fn run(&mut self, Work { dispatches, cost, finishes }: Work) -> Result<(), RunError> {
        self.steps.push((dispatches, cost));
        let Some(Piece { texels, spans }) = finishes else { return Ok(()) };
        let mut offset = 0;
        for span in spans {
            let mip = span.level.and_then(|place| place.checked_sub(1));
            let target = mip.map_or((&self.irradiance, 0), |mip| (&self.specular, mip as u32));
            self.stores.push(self.storage.store(self.gpu, (&texels, offset), span, target)?);
            offset += span.count;
        }
        Ok(())
    }
}
