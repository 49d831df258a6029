//! The shading formulas, in Rust and in WGSL.

use std::f32::consts::PI;

use ovenbird::environment::shading::*;
use ovenbird::glam::{Vec2, Vec3, vec3};
use ovenbird::wgpu;

#[test]
fn known_values() {
    assert!(env_brdf_approx(0.0, 1.0).abs_diff_eq(Vec2::new(0.994_13, 0.005_87), 1e-4));
    assert!(env_brdf_approx(1.0, 0.5).abs_diff_eq(Vec2::new(0.4524, -0.0024), 1e-4));
    assert!(
        diffuse_ambient(Vec3::splat(PI), Vec3::splat(0.5), 0.5, Vec3::splat(0.2))
            .abs_diff_eq(Vec3::splat(0.2), 1e-6)
    );
    assert!(
        specular_ambient(Vec3::splat(3.0), Vec3::ONE, 0.0, 0.3).abs_diff_eq(Vec3::splat(3.0), 1e-5)
    );
}

#[test]
fn the_wgsl_agrees() {
    const MAIN: &str = "
        @group(0) @binding(0) var<storage, read_write> results: array<vec4f>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
            let at = vec2f(vec2(i % 8u, i / 8u)) / 7.0;
            let colour = vec3(0.9, 0.5, 0.1);
            let diffuse = diffuse_ambient(colour.gbr, colour, at.x, vec3(at.y));
            let lobes = blend_lobes(colour * at.y, colour.gbr, colour.brg, 2.0 * at.x - 1.0);
            results[i] = vec4(specular_ambient(colour.brg, colour, at.x, at.y) + diffuse + lobes, 0.0);
        }";
    let Some((device, queue)) = crate::common::own_device() else { return };
    let source = wgpu::ShaderSource::Wgsl(format!("{WGSL}{MAIN}").into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    use wgpu::BufferUsages as Usage;
    let [results, staging] = [Usage::STORAGE | Usage::COPY_SRC, Usage::MAP_READ | Usage::COPY_DST]
        .map(|usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 1024,
                usage,
                mapped_at_creation: false,
            })
        });
    let entries = [wgpu::BindGroupEntry { binding: 0, resource: results.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&results, 0, &staging, 0, None);
    encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., Result::unwrap);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();

    let got: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).unwrap());
    for (i, got) in got.into_iter().enumerate() {
        let (x, y, colour) = ((i % 8) as f32 / 7.0, (i / 8) as f32 / 7.0, vec3(0.9, 0.5, 0.1));
        let expected = specular_ambient(vec3(0.1, 0.9, 0.5), colour, x, y)
            + diffuse_ambient(vec3(0.5, 0.1, 0.9), colour, x, Vec3::splat(y))
            + blend_lobes(colour * y, vec3(0.5, 0.1, 0.9), vec3(0.1, 0.9, 0.5), 2.0 * x - 1.0);
        assert!(Vec3::from_slice(&got).abs_diff_eq(expected, 1e-5), "{got:?} against {expected}");
    }
}
