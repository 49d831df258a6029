//! Textures that shaders load from as arrays.

use std::borrow::Cow;

use crate::gpu::device::Gpu;
use crate::schedule::GpuError;

/// The width and the height of a layer of a [`Gpu::table`]: the largest that every adapter allows.
pub(crate) const TABLE_EDGE: u32 = 2048;

impl Gpu {
    /// Four-byte words in a `texture_2d_array<u32>`, in order, row by row and layer by layer. Within
    /// default limits this holds 4 GiB, where a storage binding holds 128 MiB.
    pub(crate) fn table(&self, label: &str, bytes: &[u8]) -> Result<wgpu::TextureView, GpuError> {
        let rows = (bytes.len() / 4).div_ceil(TABLE_EDGE as usize) as u32;
        let size = wgpu::Extent3d {
            width: TABLE_EDGE,
            height: rows.min(TABLE_EDGE),
            depth_or_array_layers: rows.div_ceil(TABLE_EDGE),
        };
        self.catching_errors(|| {
            let texture = self.device.create_texture(&layered_texture(
                label,
                size,
                wgpu::TextureFormat::R32Uint,
            ));
            let row_bytes = 4 * TABLE_EDGE as usize;
            // Layer by layer, since one upload must fit a buffer.
            for (z, layer) in (0..).zip(bytes.chunks(row_bytes * TABLE_EDGE as usize)) {
                let mut layer = Cow::Borrowed(layer);
                let height = layer.len().div_ceil(row_bytes);
                if layer.len() < height * row_bytes {
                    layer.to_mut().resize(height * row_bytes, 0);
                }
                let origin = wgpu::Origin3d { z, ..wgpu::Origin3d::ZERO };
                self.queue.write_texture(
                    wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                    &layer,
                    wgpu::TexelCopyBufferLayout {
                        bytes_per_row: Some(row_bytes as u32),
                        ..Default::default()
                    },
                    wgpu::Extent3d { height: height as u32, depth_or_array_layers: 1, ..size },
                );
            }
            let dimension = Some(wgpu::TextureViewDimension::D2Array);
            Ok(texture
                .create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }))
        })
    }
}

/// A texture that is copied into, and then loaded from as an array.
pub(crate) fn layered_texture(
    label: &str,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        // OpenGL binds a texture in one way only, and would guess it from the count of layers.
        texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2Array),
    }
}
