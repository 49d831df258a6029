//! Files that other programs saved, each against the clean picture that it was made from.

use ovenbird::Threads;
use ovenbird::environment::*;
use ovenbird::files::{Cause, read_source};
use ovenbird::glam::{Vec3, vec3};

use crate::common::energy::{cube_energy, source_energy};
use crate::common::test_data;
use crate::{colours, difference};

/// The mean difference between two sources' first rough mips.
fn apart(got: &HdrImage, expected: &HdrImage) -> f32 {
    let settings = Settings { size: 64, ..Settings::default() };
    let [got, expected] = [got, expected]
        .map(|image| compute_prefilter(image, &settings, &Threads).unwrap().remove(1));
    difference(got.view(), colours(expected.view())).0
}

fn cut_at(image: &HdrImage, most: f32) -> HdrImage {
    let pixels = image.pixels().iter().map(|pixel| pixel.map(|value| value.min(most)));
    HdrImage::panorama(image.width(), image.height(), pixels.collect()).unwrap()
}

#[test]
fn each_gives_the_clean_picture() {
    let Some(folder) = test_data("inputs") else { return };
    let open = |name: &str| read_source(folder.join(name)).unwrap();
    for (name, most, limit) in [
        ("indented_exposure.hdr", 40.0, 0.01),
        ("gain_map.jpg", 40.0, 0.02),
        ("pq.png", 40.0, 1e-3),
        ("linear_cicp.png", 1.0, 1e-3),
        ("linear_icc.png", 1.0, 1e-3),
        ("float.tif", 40.0, 1e-4),
        ("two_rows_short.hdr", 40.0, 0.04),
        ("legacy_half_cube.dds", 40.0, 0.01),
        ("faces", 40.0, 0.01),
    ] {
        let error = apart(&open(name), &cut_at(&open("clean.exr"), most));
        assert!(error < limit, "{name}: {error}");
    }
    // The JPEG's gain map ends at 65,536, below the sun of the Radiance file.
    let [jpeg, radiance] = ["spruit_sunrise_4k.jpg", "spruit_sunrise_1k.hdr"].map(|name| {
        let mut sky = open(name);
        (sky.extract_sun().unwrap(), sky)
    });
    assert!(
        jpeg.0.direction.distance(radiance.0.direction) < 0.005 && jpeg.0.share > 0.5,
        "{:?}",
        jpeg.0
    );
    assert!(apart(&jpeg.1, &radiance.1) < 0.02, "{}", apart(&jpeg.1, &radiance.1));
}

#[test]
fn suns_bands_and_photographs() {
    let Some(folder) = test_data("inputs") else { return };
    let open = |name: &str| read_source(folder.join(name));
    let overflowed = open("half_overflow.exr").unwrap().extract_sun().unwrap();
    assert!(
        overflowed.color.abs_diff_eq(vec3(1.0, 1.0, 50_000.0 / 65_504.0), 0.01),
        "{overflowed:?}"
    );
    let sun = open("sun_and_glint.exr").unwrap().extract_sun().unwrap();
    assert!(sun.direction.distance(vec3(0.6, 0.64, 0.48)) < 0.01, "{sun:?}");

    let band = open("cropped_gpano.jpg").unwrap();
    let is_lit = |row: &[[f32; 3]]| row.iter().any(|&pixel| Vec3::from(pixel) != Vec3::ZERO);
    assert!(band.pixels().chunks(384).map(is_lit).eq((0..192).map(|y| (64..128).contains(&y))));
    assert!(matches!(open("photo_4_3.jpg").unwrap_err().cause, Cause::NotCross { .. }));

    let strip = open("hot_cube_edge.exr").unwrap();
    let mip0 = prefilter_mip0(
        &strip,
        &Settings { size: 128, rotation_degrees: 20.0, ..Settings::default() },
        &Threads,
    )
    .unwrap();
    assert!((cube_energy(mip0.view()) / source_energy(&strip) - 1.0).abs().max_element() < 0.005);
}
