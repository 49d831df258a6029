//! A cube texture for a rebake to read.

use ovenbird::{Gpu, wgpu};

pub fn probe(gpu: &Gpu, size: u32, layers: u32) -> wgpu::Texture {
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size, height: size, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba32Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2Array),
    })
}

pub fn fill(gpu: &Gpu, probe: &wgpu::Texture, texels: &[[f32; 4]]) {
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(16 * probe.width()),
        rows_per_image: Some(probe.height()),
    };
    gpu.queue().write_texture(
        probe.as_image_copy(),
        bytemuck::cast_slice(texels),
        layout,
        probe.size(),
    );
}

/// Submits one frame's share, and returns whether it ended a bake.
pub fn frame(gpu: &Gpu, rebaker: &mut ovenbird::environment::Rebaker) -> bool {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let ended = rebaker.record(&mut encoder);
    let submission_index = gpu.queue().submit([encoder.finish()]);
    gpu.device()
        .poll(wgpu::PollType::Wait { submission_index, timeout: None })
        .expect("the device runs");
    ended
}
