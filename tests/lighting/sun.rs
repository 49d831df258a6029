use ovenbird::Threads;
use ovenbird::environment::*;
use ovenbird::glam::{Vec3, vec3};
use proptest::prelude::*;

use crate::common::seeded;
use crate::common::skies::{cube, disc, dusk, panorama};
use crate::{colours, difference};

/// The sun, and how far it and the rest are from the whole irradiance, on average.
fn split(source: &HdrImage) -> Option<(Sun, f32)> {
    let irradiance =
        |image: &HdrImage| compute_irradiance(image, &Settings::default(), &Threads).unwrap();
    let mut rest = source.clone();
    let Some(sun) = rest.extract_sun() else {
        assert!(rest == *source);
        return None;
    };
    let rest = irradiance(&rest);
    let both = colours(rest.view()).enumerate().map(|(index, sky)| {
        sky + sun.color * sun.irradiance * texel_direction(32, index).dot(sun.direction).max(0.0)
    });
    Some((sun, difference(irradiance(source).view(), both).0))
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_disc_is_found_anywhere(
        towards in prop_oneof![
            prop::sample::select(vec![Vec3::Y, Vec3::NEG_X, Vec3::ONE]),
            prop::array::uniform3(-1f32..1.0).prop_map(Vec3::from),
        ],
        as_cube in any::<bool>(),
    ) {
        let radiance = |direction| dusk(direction) + vec3(2000.0, 1500.0, 1000.0) * disc(direction, towards, 3.0);
        let (sun, error) = split(&if as_cube { cube(384, radiance) } else { panorama(2048, radiance) }).unwrap();
        let solid_angle = std::f32::consts::PI * 1.5f32.to_radians().powi(2);
        prop_assert!(sun.direction.distance(towards.normalize()) < 1e-3 && sun.color.abs_diff_eq(vec3(1.0, 0.75, 0.5), 1e-3), "{sun:?}");
        prop_assert!((sun.irradiance / (2000.0 * solid_angle) - 1.0).abs() < 0.12 && (sun.angular_diameter_degrees - 3.0).abs() < 0.2, "{sun:?}");
        prop_assert!(error < 0.005, "{error}");
    }
}

#[test]
fn soft_light_black_and_twin_lamps_have_no_sun() {
    let twins = |d| dusk(d) + 5000.0 * (disc(d, Vec3::X, 2.0) + disc(d, Vec3::Z, 2.0));
    let soft_box = |d| dusk(d) + 500.0 * disc(d, Vec3::X, 20.0);
    for source in [
        panorama(256, dusk),
        panorama(256, |_| Vec3::ZERO),
        panorama(512, twins),
        panorama(512, soft_box),
        panorama(1024, crate::common::skies::strip_light),
        cube(1, Vec3::abs),
    ] {
        assert_eq!(split(&source), None);
    }
}

#[test]
fn a_hot_pixel_glints_or_a_reflection_do_not_hide_the_sun() {
    let towards = vec3(0.8, 0.25, 0.3).normalize();
    let sunny = |d| dusk(d) + 2000.0 * disc(d, towards, 1.5);
    let (plain, _) = split(&panorama(1024, sunny)).unwrap();
    // Each of these pixels is far brighter than the sun's, and has this share of its light.
    let with_pixels = |count: usize, share: f32| {
        let mut pixels = panorama(1024, sunny).pixels().to_vec();
        let solid_angle = (std::f32::consts::TAU / 1024.0).powi(2);
        (0..count).for_each(|index| {
            pixels[256 * 1024 + 50 + 70 * index] = [share * plain.irradiance / solid_angle; 3]
        });
        HdrImage::panorama(1024, 512, pixels).unwrap()
    };
    let water = |gain: f32| {
        panorama(1024, |d| sunny(d) + gain * disc(d, towards * vec3(1.0, -1.0, 1.0), 1.5))
    };
    for source in [
        with_pixels(1, 0.09),
        with_pixels(1, 0.7),
        with_pixels(5, 0.12),
        water(1900.0),
        water(3000.0),
    ] {
        let (sun, error) = split(&source).unwrap();
        assert!(sun.direction.distance(towards) < 2e-3 && error < 0.005, "{sun:?}");
        assert!((sun.irradiance / plain.irradiance - 1.0).abs() < 1e-3);
    }
}

#[cfg(feature = "files")]
#[test]
fn real_suns_add_up_and_other_skies_have_none() {
    let Some(folder) = crate::common::test_data("panoramas") else { return };
    let found = |name: &str| {
        split(&ovenbird::files::read_source(folder.join(format!("{name}_1k.hdr"))).unwrap())
    };
    for name in
        ["kloppenheim_05", "rooitou_park", "noon_grass", "venice_sunset", "narrow_moonlit_road"]
    {
        let (sun, error) = found(name).unwrap();
        println!("{name}: {sun:?}, {error}");
        assert!(error < 0.002 && sun.angular_diameter_degrees < 2.0, "{name}: {error}");
    }
    for name in ["potsdamer_platz", "lebombo", "studio_small_03", "st_peters_square_night"] {
        assert_eq!(found(name), None, "{name}");
    }
}
