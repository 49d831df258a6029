//! The noise and the height map builders.

use std::f64::consts::{PI, TAU};

use ovenbird::glam::{DVec3, dvec2, dvec3};
use ovenbird::terrain::*;
use ovenbird::{RowScheduler, Serial, Threads, Unwatched};

use crate::common::{BackwardsPool, back_ends, gpu};
use crate::{chunk, degrees_off, largest_step, triangle, true_normal};

pub fn bake(
    builder: &Builder,
    chunks: &[ChunkId],
    n: u32,
    scheduler: &dyn RowScheduler,
) -> Vec<Surface> {
    bake_chunks(
        builder,
        &chunks.iter().map(|id| id.corners()).collect::<Vec<_>>(),
        n,
        scheduler,
        &Unwatched,
    )
    .unwrap()
}

fn all_land() -> Builder {
    NoiseProvider { sea_level: -1.0, ..NoiseProvider::default() }.into()
}

/// Every pixel of a map of the globe, by its direction.
pub fn map<T>(width: u32, value: impl Fn(DVec3) -> T) -> Vec<T> {
    let pixel = |i: u32| {
        let longitude = (0.5 - (f64::from(i % width) + 0.5) / f64::from(width)) * TAU;
        let (sin, cos) = ((f64::from(i / width) + 0.5) / f64::from(width / 2) * PI).sin_cos();
        value(dvec3(sin * longitude.cos(), cos, sin * longitude.sin()))
    };
    (0..width * (width / 2)).map(pixel).collect()
}

pub const TILT: DVec3 = dvec3(0.3, -0.2, 0.4);

fn tilted_map(width: u32) -> Builder {
    let colors = ColorMap::new(
        200,
        100,
        map(200, |d| (d.extend(1.0) * 127.5 + 128.0).to_array().map(|c| c as u8)),
    )
    .unwrap();
    HeightMap::new(width, width / 2, map(width, |d| TILT.dot(d) as f32))
        .unwrap()
        .with_colors(colors)
        .into()
}

#[test]
fn the_twins_agree() {
    let ids: Vec<_> = (0..=20).map(|depth| chunk(depth, depth.into())).collect();
    for builder in [
        NoiseProvider { seed: u32::MAX, ..NoiseProvider::default() }.into(),
        all_land(),
        tilted_map(256),
    ] {
        for n in [8, 37, 64] {
            let on_cpu = bake(&builder, &ids, n, &Serial);
            assert!(
                on_cpu == bake(&builder, &ids, n, &Threads)
                    && on_cpu == bake(&builder, &ids, n, &BackwardsPool)
            );
            let Some(gpu) = gpu() else { continue };
            for (cpu, gpu) in on_cpu.iter().zip(bake(&builder, &ids, n, gpu)) {
                assert!(cpu.heights().iter().zip(gpu.heights()).all(|(a, b)| (a - b).abs() < 2e-5));
                let step = largest_step(cpu.colors(), gpu.colors())
                    .max(largest_step(cpu.srgb_colors(), gpu.srgb_colors()));
                assert!(step <= 1, "colours differ by {step}");
                assert!(largest_step(cpu.normals().unwrap(), gpu.normals().unwrap()) <= 1);
            }
        }
    }
}

#[test]
fn a_batch_beyond_one_buffer_and_a_tile_beyond_one_slice() {
    let Some(gpu) = gpu() else { return };
    let builder = tilted_map(64);
    let ids = [chunk(2, 0), chunk(2, 1)];
    for (cpu, gpu) in
        bake(&builder, &ids, 1024, &Threads).iter().zip(bake(&builder, &ids, 1024, gpu))
    {
        assert!(largest_step(cpu.normals().unwrap(), gpu.normals().unwrap()) <= 1);
    }
}

#[test]
fn noise_normals_are_those_of_its_heights() {
    // Five octaves are fully resolved here, so the analytic gradient must equal the differences.
    let builder: Builder =
        NoiseProvider { octaves: 5, sea_level: -0.3, ..NoiseProvider::default() }.into();
    for id in (0..8).map(|pick| chunk(6, pick)) {
        let surface = bake(&builder, &[id], 128, &Threads).remove(0);
        let differenced =
            fd_normals(&id.corners(), 128, builder.height_scale(), surface.heights()).unwrap();
        for (texel, _) in triangle(id.corners(), 128) {
            assert!(
                degrees_off(
                    surface.normals().unwrap()[texel],
                    unpack_normal(differenced[texel]).as_dvec3()
                ) < 1.0
            );
        }
    }
}

#[test]
fn noise_normals_stay_smooth_and_sloped_at_depth_20() {
    let ids: Vec<_> = (0..12).map(|pick| chunk(20, pick)).collect();
    for (name, scheduler) in back_ends() {
        let mut steepest = 0f64;
        for (id, surface) in ids.iter().zip(bake(&all_land(), &ids, 256, scheduler)) {
            let normals = surface.normals().unwrap();
            let across =
                normals.chunks(256).map(|row| largest_step(&row[1..], &row[..255])).max().unwrap();
            let down = largest_step(&normals[256..], &normals[..255 * 256]);
            assert!(across.max(down) <= 1, "{name}: {across} {down}");
            steepest = steepest.max(degrees_off(normals[0], id.corners().centre()));
        }
        assert!(steepest > 10.0, "{name}: {steepest}");
    }
}

#[test]
fn neighbours_meet_without_a_step_in_height_or_normal() {
    let [corner, .., middle] = chunk(4, 3).children().unwrap();
    let surfaces = bake(
        &NoiseProvider { octaves: 5, sea_level: -1.0, ..NoiseProvider::default() }.into(),
        &[corner, middle],
        256,
        &Threads,
    );
    // The first child's diagonal is the middle child's edge u = 0.
    for step in 1..50 {
        let uv = dvec2(f64::from(step) / 50.0, 1.0 - f64::from(step) / 50.0);
        let other = middle.corners().uv(corner.corners().direction(uv));
        let normal = |surface: &Surface, uv| {
            surface
                .blend_at(uv)
                .map(|(i, w)| unpack_normal(surface.normals().unwrap()[i]) * w)
                .iter()
                .sum::<ovenbird::glam::Vec3>()
        };
        assert!((surfaces[0].height_at(uv) - surfaces[1].height_at(other)).abs() < 1e-3);
        assert!(
            normal(&surfaces[0], uv).angle_between(normal(&surfaces[1], other)).to_degrees() < 1.5
        );
    }
}

#[test]
fn each_seed_is_another_planet_of_sea_land_and_ice() {
    let roots: Vec<_> = ChunkId::all_at(0).collect();
    let planets = [0, 1, 2].map(|seed| {
        bake(&NoiseProvider { seed, ..NoiseProvider::default() }.into(), &roots, 16, &Threads)
    });
    assert!(planets[0] != planets[1] && planets[1] != planets[2]);
    for planet in planets {
        let share = |is: &dyn Fn(f32, Rgba8) -> bool| {
            planet
                .iter()
                .flat_map(|s| s.heights().iter().zip(s.colors()))
                .filter(|(h, c)| is(**h, **c))
                .count() as f32
                / 5120.0
        };
        assert!(
            (0.3..0.85).contains(&share(&|height, [red, _, blue, _]| height == 0.0 && blue > red))
        );
        assert!(share(&|height, _| height > 0.1) > 0.02 && share(&|_, [red, ..]| red > 200) > 0.01);
    }
}

#[test]
fn a_map_is_read_the_right_way_round_over_the_seam_and_the_poles() {
    let towards = |direction| {
        std::iter::successors(Some(ChunkId::root_towards(direction)), move |id| {
            id.child_towards(direction)
        })
    };
    let ids: Vec<_> = [DVec3::Y, DVec3::NEG_Y, DVec3::NEG_X, DVec3::ONE]
        .into_iter()
        .flat_map(|d| towards(d).step_by(5).take(5))
        .collect();
    // The larger map fills more than one layer of its texture.
    for width in [256, 3000] {
        let builder = tilted_map(width);
        for (name, scheduler) in back_ends() {
            for (id, surface) in ids.iter().zip(bake(&builder, &ids, 32, scheduler)) {
                for (texel, d) in triangle(id.corners(), 32) {
                    assert!(
                        (f64::from(surface.heights()[texel]) - TILT.dot(d)).abs() < 2e-5,
                        "{name} {id:?}"
                    );
                    assert!(
                        degrees_off(
                            surface.normals().unwrap()[texel],
                            true_normal(d, TILT.dot(d), TILT, 1.0)
                        ) < 0.6,
                        "{name} {id:?}"
                    );
                    assert!(
                        unpack_normal(surface.colors()[texel]).as_dvec3().abs_diff_eq(d, 0.015),
                        "{name} {id:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn bad_builders_are_refused_with_the_value_and_the_limit() {
    let message = |builder: Builder| {
        bake_chunks(&builder, &[], 8, &Serial, &Unwatched).unwrap_err().to_string()
    };
    assert_eq!(
        message(NoiseProvider { octaves: 40, ..NoiseProvider::default() }.into()),
        "octaves is 40; the range is 1 to 30"
    );
    assert!(message(all_land().with_height_scale(f32::NAN)).starts_with("height_scale is NaN"));
    assert!(matches!(
        HeightMap::new(8, 4, vec![0.0; 31]),
        Err(TerrainError::PixelCount { got: 31, .. })
    ));
    let holes = HeightMap::new(4, 2, vec![f32::NAN; 8]).unwrap().into();
    assert_eq!(bake(&holes, &[chunk(0, 0)], 8, &Serial)[0].heights(), [0.0; 64]);
}
