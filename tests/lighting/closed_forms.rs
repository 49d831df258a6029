//! Skies whose integrals are known exactly.

use std::f32::consts::PI;

use ovenbird::environment::reference::{Probe, convolve};
use ovenbird::environment::*;
use ovenbird::glam::{DVec3, Vec3, vec3};

use crate::common::back_ends;
use crate::common::skies::*;
use crate::{METHODS, colours, difference, sized};

fn directions(cube: CubeView<'_>) -> impl Iterator<Item = Vec3> {
    (0..cube.texels().len()).map(move |index| texel_direction(cube.size(), index))
}

/// The mean of n·l under the GGX kernel, by one-dimensional quadrature.
fn mean_cosine(roughness: f32) -> f32 {
    let alpha_squared = f64::from(roughness).powi(4);
    let kernel = |mu: f64| mu / (alpha_squared + (1.0 - alpha_squared) / 2.0 * (1.0 - mu)).powi(2);
    let cosines = (0..200_000).map(|step| (f64::from(step) + 0.5) / 200_000.0);
    (cosines.clone().map(|mu| mu * kernel(mu)).sum::<f64>() / cosines.map(kernel).sum::<f64>())
        as f32
}

#[test]
fn a_uniform_sky_gives_its_own_value_and_pi_times_it() {
    for (name, scheduler) in back_ends() {
        for (method, colour) in METHODS
            .into_iter()
            .flat_map(|m| [vec3(0.25, 1.0, 7.0), Vec3::splat(3e20), Vec3::ZERO].map(|c| (m, c)))
        {
            for source in [panorama(2, |_| colour), panorama(300, |_| colour), cube(20, |_| colour)]
            {
                let payload = bake_payload(&source, &sized(32, method), scheduler).unwrap();
                for (level, cube) in payload.view().named_cubes() {
                    let expected = colour * if level == "irradiance" { PI } else { 1.0 };
                    let (_, max) = difference(cube, std::iter::repeat(expected));
                    assert!(max < 1e-4, "{name} {method:?} {level} of {colour}: {max}");
                }
            }
        }
    }
}

#[test]
fn a_linear_sky_is_scaled_by_the_lobes_mean_cosine() {
    // A different axis in each channel pins the orientation too.
    let source = panorama(512, |d| 1.5 + d);
    for (name, scheduler) in back_ends() {
        for method in METHODS {
            let payload = bake_payload(&source, &sized(64, method), scheduler).unwrap();
            let view = payload.view();
            let mips = (0..).zip(view.mips()).map(|(mip, &cube)| {
                (cube, 1.0, if mip == 0 { 1.0 } else { mean_cosine(prefilter_roughness(mip, 4)) })
            });
            for (cube, scale, cosine) in mips.chain([(view.irradiance(), PI, 2.0 / 3.0)]) {
                let (mean, max) =
                    difference(cube, directions(cube).map(|n| (1.5 + cosine * n) * scale));
                assert!(
                    mean < 1.5e-3 && max < 4e-3,
                    "{name} {method:?} size {}: {mean} {max}",
                    cube.size()
                );
            }
        }
    }
}

#[test]
fn a_lit_hemisphere_gives_the_sky_view_factor() {
    let source = panorama(512, |d| Vec3::splat(0.1 + f32::from(d.y > 0.0)));
    for (name, scheduler) in back_ends() {
        let cube = compute_irradiance(&source, &Settings::default(), scheduler).unwrap();
        let (_, max) = difference(
            cube.view(),
            directions(cube.view()).map(|n| Vec3::splat(PI * (0.1 + (1.0 + n.y) / 2.0))),
        );
        assert!(max < 3e-3, "{name}: {max}");
    }
}

#[test]
fn the_float64_sum_itself_meets_the_closed_form() {
    let normal = DVec3::new(0.6, -0.48, 0.64);
    for source in [panorama(256, |d| 1.5 + d), cube(64, |d| 1.5 + d)] {
        for roughness in [0.2, 0.5, 1.0] {
            let sum =
                convolve(&source, &[Probe { normal, roughness: roughness.into() }]).unwrap()[0];
            assert!(
                sum.abs_diff_eq(1.5 + f64::from(mean_cosine(roughness)) * normal, 3e-4),
                "{sum} at {roughness}"
            );
        }
    }
}

#[test]
fn the_clamp_scales_rough_mips_and_leaves_irradiance_and_the_backdrop() {
    let colour = vec3(8.0, 4.0, 2.0);
    let clamped = colour * 2.0 / colour.dot(vec3(0.2126, 0.7152, 0.0722));
    for (name, scheduler) in back_ends() {
        for (method, clamp_mip0) in
            METHODS.into_iter().flat_map(|method| [(method, false), (method, true)])
        {
            let settings = Settings { clamp: 2.0, clamp_mip0, ..sized(16, method) };
            let payload = bake_payload(&panorama(64, |_| colour), &settings, scheduler).unwrap();
            let expected =
                [colour * PI, if clamp_mip0 { clamped } else { colour }, clamped, clamped];
            for ((level, cube), expected) in payload.view().named_cubes().zip(expected) {
                assert!(
                    difference(cube, std::iter::repeat(expected)).1 < 1e-4,
                    "{name} {method:?} {level}"
                );
            }
        }
    }
}

#[test]
fn a_quarter_turn_takes_plus_x_to_minus_z() {
    let source = panorama(128, |d| Vec3::splat(d.x.max(0.0)));
    for (name, scheduler) in back_ends() {
        for method in METHODS {
            let settings = Settings { rotation_degrees: 90.0, ..sized(16, method) };
            for (level, cube) in
                bake_payload(&source, &settings, scheduler).unwrap().view().named_cubes()
            {
                let brightest = colours(cube)
                    .zip(directions(cube))
                    .max_by(|a, b| a.0.x.total_cmp(&b.0.x))
                    .unwrap()
                    .1;
                assert!(brightest.z < -0.9, "{name} {method:?} {level}: {brightest}");
            }
        }
    }
}

#[test]
fn a_cube_of_the_bakes_size_is_mip_0_unchanged() {
    let source = cube(64, |d| lamps(d) + 1e4 * disc(d, Vec3::ONE, 3.0));
    for (name, scheduler) in back_ends() {
        let mip0 = resample_to_cube(&source, 64, scheduler).unwrap();
        let (_, max) = difference(mip0.view(), source.pixels().iter().map(|&pixel| pixel.into()));
        assert!(max < 1e-5, "{name}: {max}");
    }
}
