//! Between cube textures and a bake's buffers.

use std::ops::Range;

use wgpu::{
    BindingResource, Buffer, Texture, TextureFormat, TextureSampleType, TextureUsages, TextureView,
    TextureViewDimension,
};

use crate::Gpu;
use crate::environment::error::EnvError;
use crate::environment::geometry::shape::Shape;
use crate::environment::kernels::source_band::Band;
use crate::environment::source::image::{BRIGHTEST, OVERFLOW};
use crate::gpu::{Dispatch, GpuError, Shader, layered_texture, shader, shared_struct};

/// The largest bake's size. A rebake cannot shrink its source first.
const LARGEST_SOURCE: u32 = 2048;

pub(crate) const LOAD: Shader = shader!("environment/textures/load", uses [], overrides [&[("BRIGHTEST", BRIGHTEST as f64), ("OVERFLOW", OVERFLOW as f64)]]);
pub(crate) const STORE_HALF: Shader = shader!("environment/textures/store_half", uses ["environment/cube", "environment/textures/storing", "environment/textures/store"], overrides []);
pub(crate) const STORE_FLOAT: Shader = shader!("environment/textures/store_float", uses ["environment/cube", "environment/textures/storing", "environment/textures/store"], overrides []);

shared_struct! {
    pub(crate) struct LoadParams {
        first: u32,
        count: u32,
    }
}

shared_struct! {
    pub(crate) struct StoreParams {
        pub size: u32,
        pub first: u32,
        pub count: u32,
        /// Where texel `first` is in the buffer.
        pub offset: u32,
        pub brightest: f32,
    }
}

pub(super) struct SourceCube {
    pub shape: Shape,
    faces: TextureView,
}

impl SourceCube {
    pub fn new(texture: &Texture) -> Result<Self, EnvError> {
        let size = texture.size();
        let format = texture.format();
        let usage = texture.usage();
        let is_cube = texture.dimension() == wgpu::TextureDimension::D2
            && (size.height, size.depth_or_array_layers) == (size.width, 6);
        let holds_light =
            matches!(format.sample_type(None, None), Some(TextureSampleType::Float { .. }));
        let is_readable =
            texture.sample_count() == 1 && usage.contains(TextureUsages::TEXTURE_BINDING);
        if !(is_cube && size.width <= LARGEST_SOURCE && holds_light && is_readable) {
            return Err(EnvError::SourceTexture { size, format, usage, most: LARGEST_SOURCE });
        }
        Ok(Self { shape: Shape::cube(size.width), faces: faces_of(texture, 0) })
    }

    /// What fills `band` from the texture.
    pub fn load(&self, gpu: &Gpu, band: &Band) -> Result<Dispatch, GpuError> {
        let held = band.window.held();
        let params = LoadParams { first: held.start as u32, count: held.len() as u32 };
        let resources =
            [BindingResource::TextureView(&self.faces), band.pixels.as_entire_binding()];
        Ok(gpu.bind_pipeline(LOAD.name, &gpu.pipeline(&LOAD)?, &params, resources, held.len()))
    }
}

/// A format that a rebake can store.
#[derive(Debug)]
pub(super) struct Storage {
    format: TextureFormat,
    brightest: f32,
}

impl Storage {
    pub const FLOATS: Self = Self { format: TextureFormat::Rgba32Float, brightest: f32::MAX };

    pub fn new(format: TextureFormat) -> Result<Self, EnvError> {
        match format {
            TextureFormat::Rgba16Float => Ok(Self { format, brightest: OVERFLOW }),
            TextureFormat::Rgba32Float => Ok(Self::FLOATS),
            _ => Err(EnvError::RebakeFormat(format)),
        }
    }

    pub fn cube(&self, gpu: &Gpu, label: &str, size: u32, mips: u32) -> Texture {
        let size = wgpu::Extent3d { width: size, height: size, depth_or_array_layers: 6 };
        gpu.device().create_texture(&wgpu::TextureDescriptor {
            mip_level_count: mips,
            usage: TextureUsages::TEXTURE_BINDING
                | TextureUsages::STORAGE_BINDING
                | TextureUsages::COPY_SRC,
            ..layered_texture(label, size, self.format)
        })
    }

    /// Refuses a caller's texture that is not like one from [`cube`](Self::cube). It may have more mips.
    pub fn check(
        &self,
        texture: &Texture,
        role: &'static str,
        size: u32,
        mips: u32,
    ) -> Result<(), EnvError> {
        let wgpu::Extent3d { width, height, depth_or_array_layers: layers } = texture.size();
        let mip_count = texture.mip_level_count();
        let (got, expected) = if texture.dimension() != wgpu::TextureDimension::D2 {
            (format!("{:?}", texture.dimension()), "D2".into())
        } else if [width, height, layers] != [size, size, 6] {
            (
                format!("{width} x {height} x {layers}"),
                format!("{size} x {size} x 6, as the rebake's settings say"),
            )
        } else if mip_count != mips {
            // A mip too many would stay black, and a renderer would read it for rough surfaces.
            (
                format!("of mip count {mip_count}"),
                format!("of mip count {mips}, as the rebake's settings say"),
            )
        } else if texture.format() != self.format {
            (format!("{:?}", texture.format()), format!("{:?}, the rebake's format", self.format))
        } else if !texture.usage().contains(TextureUsages::STORAGE_BINDING) {
            (format!("of {:?}", texture.usage()), "usable as a STORAGE_BINDING".into())
        } else {
            return Ok(());
        };
        Err(EnvError::RebakeTexture { role, got, expected })
    }

    /// What copies `texels` of one mip of `texture` from `buffer`, where they start at `offset`.
    pub fn store(
        &self,
        gpu: &Gpu,
        buffer: &Buffer,
        offset: usize,
        texels: Range<usize>,
        texture: &Texture,
        mip: u32,
    ) -> Result<Dispatch, GpuError> {
        let shader =
            if self.format == TextureFormat::Rgba16Float { &STORE_HALF } else { &STORE_FLOAT };
        let params = StoreParams {
            size: texture.width() >> mip,
            first: texels.start as u32,
            count: texels.len() as u32,
            offset: offset as u32,
            brightest: self.brightest,
        };
        let faces = faces_of(texture, mip);
        let resources = [BindingResource::TextureView(&faces), buffer.as_entire_binding()];
        Ok(gpu.bind_pipeline(shader.name, &gpu.pipeline(shader)?, &params, resources, texels.len()))
    }
}

pub(super) fn faces_of(texture: &Texture, mip: u32) -> TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2Array),
        base_mip_level: mip,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

#[cfg(test)]
mod registered {
    use super::*;
    use crate::shader_tests::register;

    register!(shader: LOAD, structs: [LoadParams]);
    register!(shader: STORE_HALF, structs: [StoreParams]);
    register!(shader: STORE_FLOAT, structs: []);
}
