//! A bake's cubes as the renderer's textures.

use std::f32::consts::FRAC_1_PI;

use godot::classes::image::Format;
use godot::classes::{Cubemap, Image};
use godot::prelude::*;
use half::f16;
use ovenbird::RowScheduler;
use ovenbird::environment::{Cube, CubeRows, CubeView, EnvMapView};
use ovenbird::files::TexelFormat;
use ovenbird::probes::Strips;
use parking_lot::Mutex;

use crate::sent::Sent;

const FACES: usize = 6;
/// With this, the exponents that a layout code holds reach past the brightest source.
const EXPONENT_BIAS: i32 = 48;

/// `BAKED_BRIGHTEST` in the shaders, which cut light above it.
const SHADER_BRIGHTEST: f32 = 30_000.0;
/// A light is never spread to less than this many times the irradiance. A sky that is bright all over
/// is meant to be dimmed by its energy, and keeps its detail.
const SUN_OVER_SKY: f32 = 10.0;

/// A texel format, as the library and the engine name it.
#[derive(Clone, Copy)]
struct Encoding {
    ours: TexelFormat,
    engines: Format,
    texel_bytes: usize,
}

const EXACT: Encoding =
    Encoding { ours: TexelFormat::Rgba32f, engines: Format::RGBAF, texel_bytes: 16 };
const HALF: Encoding =
    Encoding { ours: TexelFormat::Rgba16f, engines: Format::RGBAH, texel_bytes: 8 };
/// A quarter of the memory of floats, and every GPU filters it.
const SHARED_EXPONENT: Encoding =
    Encoding { ours: TexelFormat::Rgb9e5, engines: Format::RGBE9995, texel_bytes: 4 };

/// The cubes that the add-on's shaders read. Their ids stay the same when they are filled again.
pub struct DrawnCubes {
    pub radiance: Gd<Cubemap>,
    pub irradiance: Gd<Cubemap>,
    /// The texels are the light over two to this power, so that any sky fits their formats.
    exponent: i32,
}

/// A bake as a layer of the probes' texture.
#[derive(Clone, PartialEq)]
pub struct ProbeLayer {
    pub strips: Gd<Image>,
    pub size: u32,
    pub mip_count: u32,
    pub irradiance_size: u32,
    /// What the texels must be multiplied by.
    pub gain: f32,
}

impl DrawnCubes {
    pub fn new() -> Self {
        Self { radiance: Cubemap::new_gd(), irradiance: Cubemap::new_gd(), exponent: 0 }
    }

    /// No radiance in the bake is above `brightest`.
    pub fn fill(&mut self, baked: &EnvMapView<'_>, brightest: f32, scheduler: &dyn RowScheduler) {
        self.exponent = exponent_for(brightest.max(baked.irradiance().brightest()));
        let gain = 2f32.powi(-self.exponent);
        let limit = SHADER_BRIGHTEST.max(SUN_OVER_SKY * baked.irradiance().brightest());
        let limit = (brightest > limit).then_some(limit);
        let radiance = faces(baked.mips(), SHARED_EXPONENT, gain, limit, &|_| (), scheduler);
        self.radiance.create_from_images(&radiance);

        let code = layout_code(baked.mips().len() as i32, self.exponent);
        let code = if ends_in_diffuse(baked) { code } else { -code };
        let set_alphas = |bytes: &mut [u8]| {
            bytemuck::cast_slice_mut::<_, [f16; 4]>(bytes)
                .iter_mut()
                .for_each(|texel| texel[3] = code);
        };
        let diffuse =
            faces(&[baked.irradiance()], HALF, gain * FRAC_1_PI, None, &set_alphas, scheduler);
        self.irradiance.create_from_images(&diffuse);
    }

    pub fn probe_layer(&self, baked: &EnvMapView<'_>) -> Option<ProbeLayer> {
        let strips = Strips::of(baked);
        let gain = 2f32.powi(self.exponent);
        let mut bytes = PackedByteArray::new();
        bytes.resize(strips.texels.len() * SHARED_EXPONENT.texel_bytes);
        let rows = bytemuck::cast_slice(&strips.texels);
        SHARED_EXPONENT.ours.encode_rows(rows, strips.width, 1.0 / gain, bytes.as_mut_slice());
        let width = strips.width as i32;
        let height = strips.height() as i32;
        Some(ProbeLayer {
            strips: Image::create_from_data(width, height, false, SHARED_EXPONENT.engines, &bytes)?,
            size: baked.mips()[0].size(),
            mip_count: baked.mips().len() as u32,
            irradiance_size: baked.irradiance().size(),
            gain,
        })
    }
}

/// A cube of floats, times `gain`, for a script.
pub fn exact_cubemap(mips: &[CubeView<'_>], gain: f32) -> Gd<Cubemap> {
    let mut cubemap = Cubemap::new_gd();
    cubemap.create_from_images(&faces(mips, EXACT, gain, None, &|_| (), &ovenbird::Threads));
    cubemap
}

/// Whether the irradiance is a finer cube of the last mip's light. After a clamp it has more light.
fn ends_in_diffuse(baked: &EnvMapView<'_>) -> bool {
    /// The mean of a small cube is itself off by up to this share.
    const TOLERANCE: f32 = 0.02;
    let last = baked.mips()[baked.mips().len() - 1];
    let diffuse = baked.irradiance().mean().element_sum() * FRAC_1_PI;
    last.size() < baked.irradiance().size()
        && diffuse <= last.mean().element_sum() * (1.0 + TOLERANCE)
}

/// It is 0 for any ordinary sky, whose texels are then the light itself.
fn exponent_for(brightest: f32) -> i32 {
    let too_bright = (brightest / SHARED_EXPONENT.ours.brightest()).log2().ceil();
    let too_dim = brightest.log2().floor();
    (0f32.min(too_dim).max(too_bright) as i32).clamp(1 - EXPONENT_BIAS, 127 - EXPONENT_BIAS)
}

/// A whole number below 2048, which a half float holds exactly. Twin: `baked_layout` in the shaders.
fn layout_code(mip_count: i32, exponent: i32) -> f16 {
    f16::from_f32((mip_count + 16 * (exponent + EXPONENT_BIAS)) as f32)
}

/// Six images, each with its face of every mip. Light above `limit` is spread, and `finish` sees the bytes
/// of each image. Godot needs a chain to run down to 1 x 1, so smaller mips are added.
fn faces(
    mips: &[CubeView<'_>],
    encoding: Encoding,
    gain: f32,
    limit: Option<f32>,
    finish: &(dyn Fn(&mut [u8]) + Sync),
    scheduler: &dyn RowScheduler,
) -> Array<Gd<Image>> {
    let padding = mips[mips.len() - 1].padding();
    let levels: Vec<_> = mips
        .iter()
        .copied()
        .chain(padding.iter().map(Cube::view))
        .map(|level| limit.map_or_else(|| level.into(), |limit| level.spread_within(limit)))
        .collect();
    let area = |level: &CubeRows<'_>| (level.size() as usize).pow(2);
    let Encoding { ours, engines, texel_bytes } = encoding;
    let face_image = |face: usize| {
        let mut bytes = PackedByteArray::new();
        bytes.resize(levels.iter().map(area).sum::<usize>() * texel_bytes);
        let mut rest = bytes.as_mut_slice();
        for level in &levels {
            let edge = level.size() as usize;
            for row in level.rows().skip(face * edge).take(edge) {
                ours.encode_rows(row, edge, gain, rest.split_off_mut(..edge * texel_bytes)?);
            }
        }
        finish(bytes.as_mut_slice());
        let size = levels[0].size() as i32;
        Image::create_from_data(size, size, true, engines, &bytes)
    };
    let images = [(); FACES].map(|()| Mutex::new(Sent(None)));
    scheduler.for_each_row(FACES, &|face| images[face].lock().0 = face_image(face));
    images.into_iter().filter_map(|image| image.into_inner().0).collect()
}
