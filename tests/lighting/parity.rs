//! The WGSL kernels against their Rust twins.

use ovenbird::Threads;
use ovenbird::environment::*;
use ovenbird::glam::{Vec3, vec3};

use crate::common::gpu;
use crate::common::skies::*;
use crate::{METHODS, colours, difference, sized};

/// The mean and the largest difference allowed in a level.
type Limits = (f32, f32);

/// The largest stands where a tap's rounding meets the edge of a sun a million times the sky.
const RESAMPLE: Limits = (1e-4, 0.05);
const TREE: Limits = (5e-5, 2e-3);
const SAMPLED: Limits = (2e-4, 0.02);

#[track_caller]
fn assert_parity(source: &HdrImage, settings: Settings) {
    let Some(gpu) = gpu() else { return };
    let [on_cpu, on_gpu] = [&Threads as &dyn ovenbird::RowScheduler, gpu]
        .map(|s| bake_payload(source, &settings, s).unwrap());
    for ((level, cpu), (_, gpu)) in on_cpu.view().named_cubes().zip(on_gpu.view().named_cubes()) {
        let limits = match settings.method {
            _ if level == "mip 0" => RESAMPLE,
            Method::Tree => TREE,
            Method::Sampled => SAMPLED,
        };
        let (mean, max) = difference(gpu, colours(cpu));
        assert!(
            mean <= limits.0 && max <= limits.1,
            "{level} of {settings:?}: mean {mean}, max {max}"
        );
    }
}

fn skies() -> [HdrImage; 5] {
    [
        sky(1024).unwrap(),
        stars(600).unwrap(),
        panorama(1024, sun_at(Vec3::Y)),
        panorama(2000, lamps),
        cube(100, strip_light),
    ]
}

#[test]
fn tree_at_every_size() {
    for (source, sizes) in
        skies().iter().zip([[512, 16], [256, 32], [128, 1024], [512, 64], [128, 256]])
    {
        sizes
            .into_iter()
            .for_each(|size| assert_parity(source, Settings { size, ..Settings::default() }));
    }
}

#[test]
fn sampled_at_several_sizes_and_counts() {
    for (source, (size, samples)) in
        skies().iter().zip([(64, 1024), (128, 100), (32, 1), (16, 32_768), (64, 256)])
    {
        assert_parity(source, Settings { samples, ..sized(size, Method::Sampled) });
    }
}

#[test]
fn clamped_and_turned() {
    for method in METHODS {
        assert_parity(
            &sky(512).unwrap(),
            Settings { clamp: 3.0, clamp_mip0: true, rotation_degrees: 200.0, ..sized(64, method) },
        );
    }
}

#[test]
fn sources_that_pass_in_bands() {
    assert_parity(&panorama(4096, sun_at(vec3(1.0, -0.2, 0.1))), sized(256, Method::Tree));
    assert_parity(
        &cube(768, lamps),
        Settings { rotation_degrees: 20.0, ..sized(128, Method::Tree) },
    );
}

#[test]
fn a_result_beyond_one_binding() {
    assert_parity(&sky(256).unwrap(), sized(2048, Method::Tree));
}

#[test]
fn a_repeated_gpu_bake_has_the_same_bytes() {
    let Some(gpu) = gpu() else { return };
    for method in METHODS {
        let bake = || bake_payload(&sky(512).unwrap(), &sized(64, method), gpu).unwrap();
        assert_eq!(bake(), bake());
    }
}
