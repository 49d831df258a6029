//! Carries a plan out into a caller's encoder, from a texture to textures, every frame.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use wgpu::{CommandEncoder, Texture, TextureFormat};

use super::frames::Frames;
use super::spreading::{Piece, Spreading};
use super::textures::{SourceCube, Storage};
use crate::Gpu;
use crate::environment::error::EnvError;
use crate::environment::geometry::shape::Shape;
use crate::environment::options::method::Method;
use crate::environment::options::settings::Settings;
use crate::environment::plan::{Output, Plan};
use crate::gpu::Dispatch;

/// About a second, and more than a bake has dispatches to share out.
const MOST_FRAMES: u32 = 64;

/// The settings of a [`Rebaker`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rebake {
    /// Those of any bake, its convention included. The method must be [`Method::Tree`].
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
    gpu: Gpu,
    settings: Settings,
    source_shape: Shape,
    storage: Storage,
    /// Only half floats need it.
    spreading: Option<Spreading>,
    frames: Frames,
    slots: BTreeMap<RebakeSlot, Bound>,
    /// The slot that the next bake is of.
    selected: RebakeSlot,
    /// The slot of the bake that is under way, or that ended last.
    current: RebakeSlot,
    next_frame: usize,
}

/// A source, and the caller's own textures for its results.
#[derive(Debug, Clone, Copy)]
pub struct RebakeTextures<'a> {
    /// As for [`Rebaker::new`].
    pub source: &'a Texture,
    /// Six layers of the bake's size, mip count and format, with `STORAGE_BINDING`.
    pub specular: &'a Texture,
    /// The same, of the irradiance size and with one mip.
    pub irradiance: &'a Texture,
}

/// Names one set of textures in the [`Rebaker`] that gave it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RebakeSlot(u64);

impl RebakeSlot {
    /// No two are alike in one process, so another rebaker's is never mistaken for one's own.
    fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// One set of textures, with the dispatches between them and the scratch buffers.
#[derive(Debug)]
struct Bound {
    specular: Texture,
    irradiance: Texture,
    loads: Vec<Dispatch>,
    stores: Vec<Dispatch>,
}

impl Rebaker {
    /// Prepares to bake mip 0 of `source` into textures of its own. `source` has six square layers of up
    /// to 2048 on the device of `gpu`, in any format that samples as floats, and the usage `TEXTURE_BINDING`.
    pub fn new(gpu: &Gpu, source: &Texture, rebake: &Rebake) -> Result<Self, EnvError> {
        let settings = rebake.settings;
        settings.check()?;
        let storage = Storage::new(rebake.format)?;
        gpu.catching_errors(|| {
            let specular = &storage.cube(gpu, "specular", settings.size, settings.mip_count());
            let irradiance = &storage.cube(gpu, "irradiance", settings.irradiance_size, 1);
            Self::with_textures(gpu, RebakeTextures { source, specular, irradiance }, rebake)
        })
    }

    /// The same, into the caller's textures.
    pub fn with_textures(
        gpu: &Gpu,
        textures: RebakeTextures<'_>,
        rebake: &Rebake,
    ) -> Result<Self, EnvError> {
        let Rebake { settings, format, frames } = *rebake;
        if settings.method != Method::Tree {
            return Err(EnvError::RebakeMethod(settings.method));
        }
        if !(1..=MOST_FRAMES).contains(&frames) {
            return Err(EnvError::RebakeFrames { frames, most: MOST_FRAMES });
        }
        gpu.catching_errors(|| {
            let source_shape = SourceCube::new(textures.source)?.shape;
            let slot = RebakeSlot::unique();
            let mut rebaker = Self {
                gpu: gpu.clone(),
                settings,
                source_shape,
                storage: Storage::new(format)?,
                spreading: (format == TextureFormat::Rgba16Float).then(|| Spreading::new(gpu)),
                frames: Frames::new(gpu, &Plan::for_texture(source_shape, &settings)?, frames)?,
                slots: BTreeMap::new(),
                selected: slot,
                current: slot,
                next_frame: 0,
            };
            rebaker.slots.insert(slot, rebaker.bind(textures)?);
            Ok(rebaker)
        })
    }

    /// Adds another source of the same size, with its results. It shares the scratch buffers, so it
    /// costs almost no memory. [`select`](Self::select) it to bake it.
    pub fn add(&mut self, textures: RebakeTextures<'_>) -> Result<RebakeSlot, EnvError> {
        let bound = self.gpu.catching_errors(|| self.bind(textures))?;
        let slot = RebakeSlot::unique();
        self.slots.insert(slot, bound);
        Ok(slot)
    }

    /// Chooses what the next bake, and every later one, is of. A bake that is under way finishes first.
    pub fn select(&mut self, slot: RebakeSlot) -> Result<(), EnvError> {
        if !self.slots.contains_key(&slot) {
            return Err(EnvError::RebakeSlot);
        }
        self.selected = slot;
        Ok(())
    }

    /// The slot that the next bake is of. At first it is that of the textures which the rebaker was made with.
    pub fn selected(&self) -> RebakeSlot {
        self.selected
    }

    /// Lets go of a slot's textures, and abandons its bake if that is under way. Returns false, and does
    /// nothing, if the slot is the selected one or is not there.
    pub fn remove(&mut self, slot: RebakeSlot) -> bool {
        if slot == self.current && slot != self.selected {
            self.current = self.selected;
            self.next_frame = 0;
        }
        slot != self.selected && self.slots.remove(&slot).is_some()
    }

    /// Records this frame's share of the bake, and returns whether that ends it. Submit every share, in
    /// order.
    ///
    /// The first share reads the source and the last writes both results, so they always show one whole
    /// moment. Until then a rebaker's own textures are black.
    pub fn record(&mut self, encoder: &mut CommandEncoder) -> bool {
        if self.next_frame == 0 {
            self.current = self.selected;
            Dispatch::record_all(&self.slots[&self.current].loads, encoder);
        }
        Dispatch::record_all(&self.frames.dispatches[self.next_frame], encoder);
        self.next_frame = (self.next_frame + 1) % self.frames.dispatches.len();
        if self.next_frame == 0 {
            Dispatch::record_all(&self.slots[&self.current].stores, encoder);
        }
        self.next_frame == 0
    }

    /// The selected slot's mip chain, to copy from or, except on OpenGL, to sample as a cube.
    pub fn specular(&self) -> &Texture {
        &self.slots[&self.selected].specular
    }

    /// Its irradiance, likewise. By default it holds E.
    pub fn irradiance(&self) -> &Texture {
        &self.slots[&self.selected].irradiance
    }

    fn bind(
        &self,
        RebakeTextures { source, specular, irradiance }: RebakeTextures<'_>,
    ) -> Result<Bound, EnvError> {
        let source = SourceCube::new(source)?;
        if source.shape != self.source_shape {
            let [got, expected] =
                [source.shape, self.source_shape].map(|shape| format!("{0} x {0}", shape.width));
            return Err(EnvError::RebakeTexture { role: "source", got, expected });
        }
        self.storage.check(specular, "specular", self.settings.size, self.settings.mip_count())?;
        self.storage.check(irradiance, "irradiance", self.settings.irradiance_size, 1)?;

        let loads = self.frames.bands.iter().map(|band| source.load(&self.gpu, band));
        let mut stores = Vec::new();
        let mut to_spread = Vec::new();
        for finished in &self.frames.finished {
            let mut offset = 0;
            for &span in &finished.spans {
                let (texture, mip) = match span.output {
                    Output::Irradiance => (irradiance, 0),
                    Output::Mip(mip) => (specular, mip),
                };
                if span.output == Output::Mip(0) && self.spreading.is_some() {
                    to_spread.push(Piece { texels: &finished.texels, offset, span });
                } else {
                    let texels = span.first..span.first + span.count;
                    stores.push(self.storage.store(
                        &self.gpu,
                        &finished.texels,
                        offset,
                        texels,
                        texture,
                        mip,
                    )?);
                }
                offset += span.count;
            }
        }
        if let Some(spreading) = &self.spreading {
            stores.extend(spreading.store(&self.gpu, &to_spread, specular)?);
        }
        Ok(Bound {
            specular: specular.clone(),
            irradiance: irradiance.clone(),
            loads: loads.collect::<Result<_, _>>()?,
            stores,
        })
    }
}
