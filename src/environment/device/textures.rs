//! Between cube textures and a bake's buffers.

use wgpu::{
    BindingResource, Buffer, Texture, TextureFormat, TextureSampleType, TextureUsages, TextureView,
    TextureViewDimension,
};

use super::passes::Span;
use super::source::{Band, SourceWindow};
use crate::Gpu;
use crate::environment::EnvError;
use crate::environment::image::{BRIGHTEST, OVERFLOW, Shape};
use crate::gpu::{Dispatch, GpuError, Shader, layered_texture, shader, shared_struct};

const LARGEST_SOURCE: u32 = 2048;

pub(crate) const LOAD: Shader = shader!("environment/textures/load", uses [], overrides [&[("BRIGHTEST", BRIGHTEST as f64), ("OVERFLOW", OVERFLOW as f64)]]);
pub(crate) const STORE_HALF: Shader = shader!("environment/textures/store_half", uses ["environment/cube", "environment/textures/store"], overrides []);
pub(crate) const STORE_FLOAT: Shader = shader!("environment/textures/store_float", uses ["environment/cube", "environment/textures/store"], overrides []);

shared_struct! {
    pub(crate) struct LoadParams {
        first: u32,
        count: u32,
    }
}

shared_struct! {
    pub(crate) struct StoreParams {
        size: u32,
        first: u32,
        count: u32,
        /// Where texel `first` is in the buffer.
        offset: u32,
        brightest: f32,
    }
}

pub(super) struct SourceCube {
    pub shape: Shape,
    faces: TextureView,
}

impl SourceCube {
    pub fn new(texture: &Texture) -> Result<Self, EnvError> {
        let (size, format, usage) = (texture.size(), texture.format(), texture.usage());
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

    /// A band, and what fills it.
    pub fn load(&self, gpu: &Gpu, window: SourceWindow) -> Result<(Band, Dispatch), GpuError> {
        let held = window.held();
        let pixels = gpu.storage::<[f32; 3]>("source band", held.len());
        let params = LoadParams { first: held.start as u32, count: held.len() as u32 };
        let resources = [BindingResource::TextureView(&self.faces), pixels.as_entire_binding()];
        let dispatch =
            gpu.bind_pipeline(LOAD.name, &gpu.pipeline(&LOAD)?, &params, resources, held.len());
        Ok((Band { window, pixels }, dispatch))
    }
}

/// A format that a rebake can store.
pub(super) struct Storage {
    format: TextureFormat,
    shader: &'static Shader,
    brightest: f32,
}

impl Storage {
    pub fn new(format: TextureFormat) -> Result<Self, EnvError> {
        match format {
            TextureFormat::Rgba16Float => {
                Ok(Self { format, shader: &STORE_HALF, brightest: OVERFLOW })
            }
            TextureFormat::Rgba32Float => {
                Ok(Self { format, shader: &STORE_FLOAT, brightest: f32::MAX })
            }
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

    /// Stores a span that starts at `offset` in `texels`.
    pub fn store(
        &self,
        gpu: &Gpu,
        (texels, offset): (&Buffer, usize),
        span: Span,
        (texture, mip): (&Texture, u32),
    ) -> Result<Dispatch, GpuError> {
        let params = StoreParams {
            size: texture.width() >> mip,
            first: span.first as u32,
            count: span.count as u32,
            offset: offset as u32,
            brightest: self.brightest,
        };
        let (faces, pipeline) = (faces_of(texture, mip), gpu.pipeline(self.shader)?);
        let resources = [BindingResource::TextureView(&faces), texels.as_entire_binding()];
        Ok(gpu.bind_pipeline(self.shader.name, &pipeline, &params, resources, span.count))
    }
}

fn faces_of(texture: &Texture, mip: u32) -> TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2Array),
        base_mip_level: mip,
        mip_level_count: Some(1),
        ..Default::default()
    })
}
