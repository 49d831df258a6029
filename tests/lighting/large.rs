//! Sources that are shrunk before they are baked.

use std::f32::consts::{PI, TAU};

use ovenbird::environment::reference::Errors;
use ovenbird::environment::*;
use ovenbird::glam::Vec3;

use crate::common::back_ends;
use crate::{colours, difference};

const SKY: f32 = 0.25;

/// One pixel in each channel: its index, its direction and its solid angle.
type Suns = [(usize, Vec3, f32); 3];

/// Each sun gives an irradiance of 1.
fn pixels(len: usize, suns: Suns) -> Vec<[f32; 3]> {
    let mut pixels = vec![[SKY; 3]; len];
    for (channel, (index, _, solid_angle)) in suns.into_iter().enumerate() {
        pixels[index][channel] += 1.0 / solid_angle;
    }
    pixels
}

/// The sky and the suns under the GGX lobe.
fn closed_form(size: u32, roughness: f32, suns: Suns) -> impl Iterator<Item = Vec3> {
    let z = (1.0 / roughness.powi(4) - 1.0) / 2.0;
    let integral = if z == 0.0 { PI } else { TAU * (z - z.ln_1p()) / (z * z) };
    (0..6 * (size * size) as usize).map(move |index| {
        let normal = texel_direction(size, index);
        let light = |(_, sun, _): (_, Vec3, _)| {
            normal.dot(sun).max(0.0) / (1.0 + z * normal.distance_squared(sun) / 2.0).powi(2)
        };
        Vec3::from(suns.map(light)) / integral + SKY
    })
}

fn assert_suns_are_kept(source: &HdrImage, size: u32, suns: Suns) {
    for (name, scheduler) in back_ends() {
        let payload =
            bake_payload(source, &Settings { size, ..Settings::default() }, scheduler).unwrap();
        let view = payload.view();
        // Over the sphere, a sun's E / π has a mean of 1 / 4π, as its radiance has.
        for (cube, gain) in [(view.irradiance(), 1.0), (view.mips()[0], PI)] {
            let energy = (Harmonics::of_irradiance(cube, Vec3::ONE).0[0] * gain - SKY) * 4.0 * PI;
            assert!(energy.abs_diff_eq(Vec3::ONE, 0.005), "{name}, size {}: {energy}", cube.size());
        }
        for (mip, &cube) in (0..).zip(view.mips()).skip(1) {
            let roughness = prefilter_roughness(mip, view.mips().len() as u32);
            let (mean, max) = difference(cube, closed_form(cube.size(), roughness, suns));
            let Errors { mean: most_mean, max: most, .. } = Errors::LIMITS;
            assert!(
                mean < most_mean as f32 && max < most as f32,
                "{name}, mip {mip}: {mean}, {max}"
            );
        }
    }
}

#[test]
fn a_16k_panorama_keeps_one_pixel_suns_at_a_pole_on_the_seam_and_between() {
    let (width, height) = (16_384, 8192);
    let suns = [(5000, 0), (0, 4095), (9001, 6002)].map(|(x, y)| {
        let down = (y as f32 + 0.5) / height as f32;
        let direction = panorama_direction((x as f32 + 0.5) / width as f32, down);
        (y * width + x, direction, (down * PI).sin() * (PI / height as f32).powi(2))
    });
    let source =
        HdrImage::panorama(width as u32, height as u32, pixels(width * height, suns)).unwrap();
    assert_suns_are_kept(&source, 512, suns);

    // The clamp meets each pixel as it was given, not as it is after shrinking.
    let clamped = Settings { size: 64, clamp: 1e4, ..Settings::default() };
    let rough = compute_prefilter(&source, &clamped, &ovenbird::Threads).unwrap().remove(3);
    let brightest = colours(rough.view()).fold(Vec3::ZERO, Vec3::max).y - SKY;
    assert!((brightest / (1e4 / 0.7152 * suns[1].2 / PI) - 1.0).abs() < 0.1, "{brightest}");
}

#[test]
fn a_large_cube_keeps_them_in_a_corner_on_an_edge_and_within() {
    let size = 2000;
    let suns = [0, 2 * size * size + 777, 5 * size * size + 1234 * size + 567].map(|index| {
        let direction = texel_direction(size as u32, index);
        (index, direction, (2.0 / size as f32).powi(2) * direction.abs().max_element().powi(3))
    });
    assert_suns_are_kept(
        &HdrImage::cube(size as u32, pixels(6 * size * size, suns)).unwrap(),
        256,
        suns,
    );
}
