//! Mip 0 keeps the energy of a small bright light, wherever it lies.

use ovenbird::environment::*;
use proptest::prelude::*;

use crate::common::energy::{cube_energy, source_energy};
use crate::common::skies::{any_place, cube, dusk, panorama};
use crate::common::{back_ends, seeded};

/// Puts a light with `share` of the sky's own energy into one pixel, and compares what it adds to mip 0.
fn assert_kept(sky: HdrImage, pixel: usize, share: f64, size: u32, rotation_degrees: f32) {
    let with = |value: f32| {
        let mut pixels = sky.pixels().to_vec();
        pixels[pixel][0] += value;
        match sky.projection() {
            Projection::Panorama => HdrImage::panorama(sky.width(), sky.height(), pixels).unwrap(),
            Projection::Cube => HdrImage::cube(sky.width(), pixels).unwrap(),
        }
    };
    let light = share * source_energy(&sky).element_sum();
    let per_unit = (source_energy(&with(1e6)) - source_energy(&sky)).x / 1e6;
    let lit = with((light / per_unit) as f32);
    let settings = Settings { size, rotation_degrees, ..Settings::default() };
    for (name, scheduler) in back_ends() {
        let [before, after] = [&sky, &lit].map(|source| {
            cube_energy(prefilter_mip0(source, &settings, scheduler).unwrap().view())
        });
        let kept = (after - before).x / light;
        assert!((kept - 1.0).abs() < 0.005, "{name}: {kept} of pixel {pixel}");
    }
}

fn any_rotation() -> impl Strategy<Value = f32> {
    prop_oneof![Just(0.0), Just(45.0), -180f32..180.0]
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn in_a_panorama(height in 16..400u32, x in any_place(), y in any_place(), share in 0.3f64..20.0, size_log2 in 4..9u32, rotation in any_rotation()) {
        let pixel = (y * height as f32) as u32 * 2 * height + (x * 2.0 * height as f32) as u32;
        assert_kept(panorama(2 * height, dusk), pixel as usize, share, 1 << size_log2, rotation);
    }

    #[test]
    fn in_a_cube(edge in prop_oneof![Just(16), Just(128), 16..200u32], face in 0..6u32, x in any_place(), y in any_place(), share in 0.3f64..20.0, size_log2 in 4..9u32, rotation in any_rotation()) {
        let pixel = (face * edge + (y * edge as f32) as u32) * edge + (x * edge as f32) as u32;
        assert_kept(cube(edge, dusk), pixel as usize, share, 1 << size_log2, rotation);
    }
}

#[test]
fn a_faint_star_and_a_light_in_a_source_that_is_shrunk_first() {
    assert_kept(panorama(1024, dusk), 200 * 1024 + 77, 0.002, 64, 10.0);
    assert_kept(panorama(5400, dusk), 3, 1.0, 16, 33.0);
    assert_kept(cube(1700, dusk), 1699, 1.0, 128, 20.0);
}

#[test]
fn a_flat_light_stays_flat_at_a_pole_and_on_a_corner() {
    use ovenbird::glam::Vec3;
    for (centre, as_cube) in [(Vec3::Y, false), (Vec3::ONE, false), (Vec3::ONE, true)] {
        let centre = centre.normalize();
        let radiance = |d: Vec3| Vec3::splat(if d.distance(centre) < 0.1 { 1000.0 } else { 0.1 });
        let source = if as_cube { cube(100, radiance) } else { panorama(400, radiance) };
        let settings = Settings { size: 256, ..Settings::default() };
        let mip0 = prefilter_mip0(&source, &settings, &ovenbird::Threads).unwrap();
        for (index, texel) in mip0.texels().iter().enumerate() {
            let is_inside = texel_direction(256, index).distance(centre) < 0.06;
            assert!(
                !is_inside || (texel[0] / 1000.0 - 1.0).abs() < 0.02,
                "{centre} {as_cube}: {texel:?}"
            );
        }
    }
}
