//! Both back ends against the float64 sum.

use ovenbird::environment::reference::{Errors, Measure};
use ovenbird::environment::*;
use ovenbird::glam::{Vec3, vec3};
use ovenbird::{Threads, Unwatched};
use proptest::prelude::*;

use crate::common::skies::*;
use crate::common::{back_ends, seeded};
use crate::sized;

/// How many texels of a level to judge. Each is a float64 sum over the whole source, which is so slow
/// under an emulator that `scripts/test-platforms` asks for fewer.
fn texels(usual: usize) -> usize {
    std::env::var("OVENBIRD_TEST_TEXELS").map_or(usual, |count| count.parse().unwrap())
}

#[track_caller]
fn assert_accurate(source: &HdrImage, settings: Settings) {
    let measure = Measure {
        texels: texels(200),
        clamp: settings.clamp,
        clamp_mip0: settings.clamp_mip0,
        rotation_degrees: settings.rotation_degrees,
    };
    for (name, scheduler) in back_ends() {
        let payload = bake_payload(source, &settings, scheduler).unwrap();
        payload.view().check_values().unwrap();
        let report = measure.run(source, &payload.view(), &Unwatched).unwrap();
        assert!(report.passes(1.0), "{name} {settings:?}: {report:#?}");
    }
}

#[test]
fn a_small_sun_at_a_pole_on_the_seam_and_on_a_corner() {
    for (centre, size) in
        [(Vec3::Y, 512), (Vec3::NEG_Y, 128), (vec3(-1.0, 0.3, 0.0), 256), (Vec3::ONE, 512)]
    {
        assert_accurate(&panorama(1024, sun_at(centre)), Settings { size, ..Settings::default() });
    }
}

#[test]
fn one_hot_pixel_in_any_row_near_a_pole() {
    for (row, size) in [(0, 128), (1, 256), (4, 128), (20, 256), (60, 128), (80, 128), (510, 256)] {
        let mut pixels = panorama(1024, dusk).pixels().to_vec();
        pixels[row * 1024 + (row * 97) % 1024] = [3e7, 2e7, 1e7];
        assert_accurate(&HdrImage::panorama(1024, 512, pixels).unwrap(), sized(size, Method::Tree));
    }
}

#[test]
fn close_lamps_of_different_colours() {
    assert_accurate(&panorama(1024, lamps), Settings::default());
}

#[test]
fn a_strip_light() {
    assert_accurate(&panorama(1024, strip_light), Settings::default());
}

#[test]
fn a_black_ground() {
    let sky = sun_at(vec3(1.0, 0.5, 0.2));
    assert_accurate(&panorama(1024, |d| sky(d) * f32::from(d.y > 0.0)), sized(256, Method::Tree));
}

#[test]
fn the_built_in_skies() {
    assert_accurate(&sky(1000).unwrap(), sized(1024, Method::Tree));
    assert_accurate(&stars(777).unwrap(), sized(128, Method::Tree));
}

#[test]
fn short_chains_and_the_extreme_irradiance_sizes() {
    for (size, mips, irradiance_size) in [(16, 3, 128), (256, 2, 8), (64, 1, 64)] {
        assert_accurate(
            &sky(512).unwrap(),
            Settings { size, irradiance_size, mips: Some(mips), ..Settings::default() },
        );
    }
}

#[test]
fn a_cube_source_larger_or_smaller_than_the_bake() {
    for (source_size, size, rotation_degrees) in
        [(256, 64, 0.0), (200, 128, 0.0), (150, 256, 33.0), (384, 16, 90.0)]
    {
        assert_accurate(
            &cube(source_size, lamps),
            Settings { rotation_degrees, ..sized(size, Method::Tree) },
        );
    }
}

#[test]
fn a_clamped_and_turned_bake() {
    assert_accurate(
        &sky(512).unwrap(),
        Settings { clamp: 4.0, rotation_degrees: -70.0, ..sized(128, Method::Tree) },
    );
}

#[test]
fn a_source_that_passes_in_bands_and_shrinks_in_two_steps() {
    // The first band ends at row 931, where the second sun is.
    let (first, second) = (sun_at(vec3(0.3, 0.8, -0.4)), sun_at(vec3(0.93, -0.37, 0.0)));
    assert_accurate(&panorama(3000, |d| first(d) + second(d)), sized(32, Method::Tree));
}

#[test]
fn sampled_is_right_on_a_soft_sky() {
    assert_accurate(&panorama(256, |d| dusk(d) + d.x * d.x), sized(64, Method::Sampled));
}

#[test]
fn the_measure_shows_sampled_missing_a_sun() {
    let source = panorama(1024, sun_at(Vec3::ONE));
    let payload = bake_payload(&source, &sized(64, Method::Sampled), &Threads).unwrap();
    let measure = Measure { texels: texels(500), ..Measure::default() };
    assert!(measure.run(&source, &payload.view(), &Unwatched).unwrap().worst().mean > 0.1);
}

#[cfg(feature = "files")]
#[test]
fn real_panoramas() {
    let Some(folder) = crate::common::test_data("panoramas") else { return };
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    for (path, size) in paths.into_iter().zip([128, 256, 512, 1024].into_iter().cycle()) {
        assert_accurate(
            &ovenbird::files::read_source(path).unwrap(),
            Settings { size, ..Settings::default() },
        );
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn any_few_hot_pixels_in_any_small_panorama(
        width in 2..300u32,
        size_log2 in 4..8u32,
        hot in prop::collection::vec((0f32..1.0, 0.15f32..0.85, prop::array::uniform3(0f32..3000.0)), 1..6),
    ) {
        let mut pixels = panorama(width, |d| dusk(d) * 10.0).pixels().to_vec();
        for (x, y, colour) in hot {
            pixels[((y * (width / 2) as f32) as u32 * width + (x * width as f32) as u32) as usize] = colour;
        }
        let source = HdrImage::panorama(width, width / 2, pixels).unwrap();
        for (name, scheduler) in back_ends() {
            let payload = bake_payload(&source, &sized(1 << size_log2, Method::Tree), scheduler).unwrap();
            let report = Measure { texels: texels(100), ..Measure::default() }.run(&source, &payload.view(), &Unwatched).unwrap();
            prop_assert!(report.passes(1.0), "{name}: {report:#?}");
        }
    }
}

#[test]
fn nan_in_any_level_fails_every_limit() {
    let source = panorama(64, dusk);
    let mut cubes = compute_prefilter(&source, &sized(32, Method::Tree), &Threads).unwrap();
    cubes[1].texels_mut().fill([f32::NAN; 4]);
    let rough = [(cubes[1].view(), 0.5), (cubes[2].view(), 1.0)];
    let worst = Errors::worst(Measure::default().rough_mips(&source, &rough).unwrap());
    assert!(worst.mean.is_nan() && worst.p99.is_nan() && worst.max.is_nan(), "{worst:?}");
}

#[test]
fn a_mirrored_face_of_mip_0_fails() {
    // Stripes, so that the face's light is the same when it is blurred.
    let source =
        panorama(512, |d| dusk(d) * (2.0 + (11.0 * d.x + 1.0).sin() * (13.0 * d.z + 2.0).sin()));
    for (size, face) in [(16, 0), (32, 2), (128, 4), (512, 5)] {
        let settings = Settings { mips: Some(2), ..sized(size, Method::Tree) };
        let irradiance = compute_irradiance(&source, &settings, &Threads).unwrap();
        let mut mips = compute_prefilter(&source, &settings, &Threads).unwrap();
        let passes = |mips: &[_]| {
            let payload = serialise_payload(&irradiance, mips).unwrap();
            Measure { texels: texels(200), ..Measure::default() }
                .run(&source, &payload.view(), &Unwatched)
                .unwrap()
                .passes(1.0)
        };
        assert!(passes(&mips));
        let rows = mips[0].texels_mut().chunks_mut(size as usize);
        rows.skip(face * size as usize).take(size as usize).for_each(<[_]>::reverse);
        assert!(!passes(&mips), "face {face} at {size}");
    }
}
