//! The WGSL kernels against their Rust twins.

use std::path::{Path, PathBuf};

use ovenbird::environment::*;
use ovenbird::glam::{Vec3, vec3};
use ovenbird::gpu::Tuning;
use ovenbird::{Gpu, Threads};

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
    if let Some(gpu) = gpu() {
        assert_parity_on(gpu, source, settings);
    }
}

#[track_caller]
fn assert_parity_on(gpu: &Gpu, source: &HdrImage, settings: Settings) {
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
            "{level} of {settings:?}: mean {mean}, max {max}; see {} and {}",
            save(cpu, "cpu").display(),
            save(gpu, "gpu").display(),
        );
    }
}

/// Writes a cube's faces, one below the other, as a float picture that is named after the test.
fn save(cube: CubeView<'_>, side: &str) -> PathBuf {
    let test = std::thread::current().name().unwrap_or("parity").replace("::", "-");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{test}-{side}.exr"));
    let values = colours(cube).flat_map(|colour| colour.to_array()).collect();
    image::Rgb32FImage::from_vec(cube.size(), 6 * cube.size(), values)
        .unwrap()
        .save(&path)
        .unwrap();
    path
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

#[test]
fn hardware_tuning_matches_the_cpu_and_repeats_itself() {
    let Some(gpu) = gpu() else { return };
    let gpu = gpu.clone().with_tuning(Tuning::Hardware);
    for (source, size) in skies().iter().zip([256, 32, 64, 128, 16]) {
        assert_parity_on(&gpu, source, Settings { size, ..Settings::default() });
    }
    let source = sky(512).unwrap();
    for method in METHODS {
        let settings =
            Settings { clamp: 3.0, rotation_degrees: 200.0, samples: 64, ..sized(32, method) };
        assert_parity_on(&gpu, &source, settings);
        let bake = || bake_payload(&source, &settings, &gpu).unwrap();
        assert_eq!(bake(), bake());
    }
}

#[test]
fn the_pictures_of_a_failure_hold_the_cube() {
    let cube = resample_to_cube(&sky(64).unwrap(), 16, &Threads).unwrap();
    let picture = image::open(save(cube.view(), "cpu")).unwrap().into_rgb32f();
    assert!(picture.pixels().map(|pixel| Vec3::from(pixel.0)).eq(colours(cube.view())));
}
