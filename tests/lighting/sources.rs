//! `HdrImage` and the generators.

use ovenbird::environment::*;
use ovenbird::glam::Vec3;
use proptest::prelude::*;

use crate::common::{back_ends, seeded};
use crate::{METHODS, sized};

#[test]
fn bad_values_are_counted_and_an_infinity_stays_where_it_is() {
    let mut pixels = vec![[2.0; 3]; 40 * 20];
    pixels[45] = [-1.0, f32::NAN, f32::NEG_INFINITY];
    pixels[439] = [f32::NAN, 2.0, 2.0];
    pixels[300..303].fill([f32::INFINITY, 2.0, f32::MAX]);
    let image = HdrImage::panorama(40, 20, pixels).unwrap();
    assert_eq!(image.repairs(), Some(Repairs { negative: 2, nan: 2, infinite: 6 }));
    assert_eq!(
        [45, 439, 301].map(|index| image.pixels()[index]),
        [[0.0; 3], [0.0, 2.0, 2.0], [65_504.0, 2.0, 65_504.0]]
    );
}

#[test]
fn a_wrong_size_is_refused() {
    assert_eq!(
        HdrImage::panorama(4, 2, vec![[0.0; 3]; 7]),
        Err(EnvError::PixelCount { got: 7, expected: 8 })
    );
    for result in
        [HdrImage::panorama(0, 0, vec![]), HdrImage::cube(u32::MAX, vec![]), sky(1), stars(40_000)]
    {
        assert!(matches!(result, Err(EnvError::SourceSize { .. })));
    }
}

#[test]
fn the_generators_repeat_and_need_no_repair() {
    for generate in [sky, stars] {
        for width in [2, 33, 256] {
            assert!(generate(width) == generate(width));
            assert_eq!(generate(width).unwrap().repairs(), None);
        }
    }
}

#[test]
fn the_sun_is_as_strong_at_any_width_and_the_night_darkens_downwards() {
    let irradiance = |image: HdrImage, towards| {
        compute_irradiance(&image, &Settings::default(), &ovenbird::Threads)
            .unwrap()
            .view()
            .sample(towards)
    };
    let [coarse, fine] = [128, 1024].map(|width| irradiance(sky(width).unwrap(), Vec3::ONE));
    assert!(fine.x > 4.0 && coarse.abs_diff_eq(fine, 0.1), "{coarse} {fine}");
    let [up, down] =
        [Vec3::Y, Vec3::NEG_Y].map(|towards| irradiance(stars(256).unwrap(), towards).y);
    assert!(up < 0.05 && down < up / 4.0, "{up} {down}");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_bits_in_any_shape_bake_to_finite_light(width in 1..24u32, height in 1..12u32, bits in prop::collection::vec(any::<u32>(), 1..50)) {
        let values: Vec<_> = bits.into_iter().map(f32::from_bits).cycle().take((3 * width * height) as usize).collect();
        let source = HdrImage::panorama(width, height, values.as_chunks().0.to_vec()).unwrap();
        for (name, scheduler) in back_ends() {
            for method in METHODS {
                let payload = bake_payload(&source, &Settings { samples: 16, ..sized(32, method) }, scheduler).unwrap();
                prop_assert_eq!(payload.view().check_values(), Ok(()), "{} {:?}", name, method);
            }
        }
    }
}
