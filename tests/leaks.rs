//! Where a shader branches on its parameters alone, Mesa 22 compiles it again for each dispatch, and
//! never frees it. This is a program of its own, so that no other test compiles meanwhile.
#![cfg(target_os = "linux")]

mod common;

use common::skies::{cube, lamps, panorama};
use ovenbird::Unwatched;
use ovenbird::environment::{Method, Rebake, Rebaker, Settings, bake_payload};
use ovenbird::terrain::*;
use wgpu::TextureFormat;

/// A software driver keeps compiled shaders in executable memory that no file backs.
fn compiled_regions() -> usize {
    let regions = std::fs::read_to_string("/proc/self/maps").unwrap();
    regions.matches("r-xp 00000000 00:00 0 ").count()
}

#[test]
fn no_kernel_is_compiled_again_for_each_dispatch() {
    let Some(gpu) = common::gpu() else { return };
    let settings = Settings { size: 16, irradiance_size: 8, samples: 4, ..Settings::default() };
    let sources = [panorama(256, lamps), cube(24, lamps)];
    let builders: [Builder; 3] = [
        NoiseProvider::default().into(),
        HeightMap::new(4, 2, vec![0.0; 8]).unwrap().into(),
        WgslBuilder::new("fn height(dir: vec3f) -> f32 { return 0.01 * dir.x; }").unwrap().into(),
    ];
    let chunks: Vec<_> = ChunkId::all_at(0).map(ChunkId::corners).collect();
    let probe = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 24, height: 24, depth_or_array_layers: 6 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba16Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let mut rebakers = [TextureFormat::Rgba16Float, TextureFormat::Rgba32Float].map(|format| {
        Rebaker::new(gpu, &probe, &Rebake { settings, format, ..Rebake::default() }).unwrap()
    });

    let mut run_every_kernel = || {
        for rebaker in &mut rebakers {
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            rebaker.record(&mut encoder);
            gpu.queue().submit([encoder.finish()]);
        }
        for method in [Method::Tree, Method::Sampled] {
            for source in &sources {
                bake_payload(source, &Settings { method, ..settings }, gpu).unwrap();
            }
        }
        for builder in &builders {
            bake_chunks(builder, &chunks, 8, gpu, &Unwatched).unwrap();
        }
        let job = NormalJob { corners: chunks[0], heights: &[0.0; 64], supplied: None };
        pack_normals_batch(&[job], 8, 1.0, gpu).unwrap();
        compiled_regions()
    };
    let first = run_every_kernel();
    assert_eq!([run_every_kernel(), run_every_kernel()], [first; 2]);
}
