//! Relights from a cube that is drawn on the program's own device, once in every four frames.

use ovenbird::environment::{Rebake, Rebaker, Settings};
use ovenbird::{Gpu, wgpu};

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A renderer passes its own to `Gpu::from_device`.
    let gpu = Gpu::new()?;
    let (device, queue) = (gpu.device(), gpu.queue());
    let probe = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("probe"),
        size: wgpu::Extent3d { width: 128, height: 128, depth_or_array_layers: 6 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba16Float,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2Array),
    });
    let sky_face = probe.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_array_layer: 2,
        array_layer_count: Some(1),
        ..Default::default()
    });

    let settings = Settings { size: probe.width(), ..Settings::default() };
    let mut rebaker =
        Rebaker::new(&gpu, &probe, &Rebake { settings, frames: 4, ..Rebake::default() })?;
    // Bind these once, in the materials that they light.
    let _views = [rebaker.specular(), rebaker.irradiance()].map(|cube| {
        let dimension = Some(wgpu::TextureViewDimension::Cube);
        cube.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
    });

    for frame in 0..12 {
        let mut encoder = device.create_command_encoder(&Default::default());
        let dawn = wgpu::Color { r: 1.0, g: f64::from(frame) / 12.0, b: 0.2, a: 1.0 };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &sky_face,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(dawn),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        if rebaker.record(&mut encoder) {
            println!("frame {frame} is lit by the probe of frame {}", frame - 3);
        }
        queue.submit([encoder.finish()]);
    }
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}
