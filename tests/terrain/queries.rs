//! The ground of a planet of any size, asked for by direction and along rays.

use ovenbird::glam::{DVec2, DVec3, dvec3};
use ovenbird::terrain::*;
use ovenbird::{RowScheduler, Unwatched};
use proptest::prelude::*;

use crate::common::{back_ends, seeded};
use crate::{EARTH, RADII, any_chunk, beside, chunk, land, sample, triangle};

/// In metres, the ground at each texel of a chunk, with its direction.
fn elevations(
    builder: &Builder,
    id: ChunkId,
    radius: f64,
    scheduler: &dyn RowScheduler,
) -> (Vec<DVec3>, Vec<f64>) {
    let surface =
        bake_chunks(builder, &[id.corners()], 32, scheduler, &Unwatched).unwrap().remove(0);
    let metres = radius * f64::from(builder.height_scale());
    triangle(id.corners(), 32)
        .map(|(texel, at)| (at, f64::from(surface.heights()[texel]) * metres))
        .unzip()
}

#[test]
fn the_deepest_chunks_agree_with_queries_within_a_centimetre_on_every_back_end() {
    for (name, scheduler) in back_ends() {
        for (radius, pick) in
            RADII.into_iter().flat_map(|radius| (0..6).map(move |pick| (radius, pick)))
        {
            let builder = land(radius);
            let (directions, baked) = elevations(&builder, chunk(20, pick), radius, scheduler);
            let asked =
                sample_ground(&builder, &directions, radius, scheduler, &Unwatched).unwrap();
            let reference = sample(&builder, &directions, radius);
            for ((baked, asked), reference) in baked.iter().zip(asked).zip(reference) {
                assert!(
                    (baked - reference.elevation).abs() < 0.01,
                    "{name}: {baked} and {reference:?}"
                );
                assert!((asked.elevation - reference.elevation).abs() < 0.005, "{name}: {asked:?}");
            }
        }
    }
}

#[test]
fn the_earths_noise_has_relief_ten_centimetres_long() {
    let noise = |octaves| {
        let noise = NoiseProvider { octaves, sea_level: -1.0, ..NoiseProvider::default() };
        Builder::from(noise).with_height_scale(0.035)
    };
    let line: Vec<_> = (0..400)
        .map(|step| beside(dvec3(3., 4., 5.), [0.05 * f64::from(step), 0.0], EARTH))
        .collect();
    // The mean bend of the heights in metres, and that of the normals, over 10 cm.
    let roughness = |octaves| {
        let ground = sample(&noise(octaves), &line, EARTH);
        let bend = |[a, b, c]: &[GroundPoint; 3]| {
            let height = (a.elevation - 2.0 * b.elevation + c.elevation).abs();
            DVec2::new(height, (a.normal - 2.0 * b.normal + c.normal).length().into())
        };
        ground.array_windows().map(bend).sum::<DVec2>() / 398.0
    };
    let [with, without] = [27, 20].map(roughness);
    // Without the finest octaves there is only the rounding of peaks that are 220 km high.
    assert!(without.x < 0.04 && with.y > 10.0 * without.y, "{with} and {without}");
}

#[test]
fn a_map_of_the_earth_is_a_smooth_slope_at_depth_twenty_even_at_a_pole() {
    let tilt = dvec3(0.6, 0.48, 0.64);
    let height = |pixel: u32| {
        let longitude = (0.5 - (f64::from(pixel % 512) + 0.5) / 512.0) * std::f64::consts::TAU;
        let down = (f64::from(pixel / 512) + 0.5) / 256.0 * std::f64::consts::PI;
        dvec3(longitude.cos() * down.sin(), down.cos(), longitude.sin() * down.sin())
    };
    for (name, scheduler) in back_ends() {
        for up in [dvec3(1., 2., 3.), DVec3::Y, dvec3(-1., 0.2, 0.), dvec3(-0.2, -3., -1.)]
            .map(DVec3::normalize)
        {
            // A slope of one in three through sea level, where an f32 height has digits to spare.
            let uphill = tilt.reject_from_normalized(up).normalize();
            let heights = (0..512 * 256).map(|pixel| height(pixel).dot(uphill) as f32).collect();
            let map =
                Builder::from(HeightMap::new(512, 256, heights).unwrap()).with_height_scale(0.33);
            let (directions, baked) = elevations(&map, ChunkId::towards(up, 20), EARTH, scheduler);
            let misses: Vec<_> = directions
                .iter()
                .zip(baked)
                .map(|(at, got)| got - at.dot(uphill) * EARTH * 0.33)
                .collect();
            let worst = misses.iter().map(|miss| (miss - misses[0]).abs()).fold(0.0, f64::max);
            assert!(worst < 0.01, "{name}: steps of {worst} m at {up}");
        }
    }
}

#[test]
fn a_bad_direction_is_named() {
    let error = sample_ground(
        &land(1000.0),
        &[DVec3::X, DVec3::ZERO],
        1000.0,
        &ovenbird::Serial,
        &Unwatched,
    );
    assert!(error.unwrap_err().to_string().contains("a direction is [0.0, 0.0, 0.0]"));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_chunks_centre_leads_back_to_it(id in any_chunk()) {
        prop_assert_eq!(ChunkId::towards(id.corners().centre(), id.depth()), id);
    }

    #[test]
    fn precise_directions_are_the_plain_ones(id in any_chunk()) {
        let precise = precise_chunk_dirs(&id.corners(), 9).unwrap();
        for (precise, plain) in precise.into_iter().zip(chunk_dirs(&id.corners(), 9).unwrap()) {
            prop_assert!(precise.distance(plain.as_dvec3()) < 3e-7);
        }
    }

    #[test]
    fn a_ray_from_any_distance_stops_on_the_first_ground(id in any_chunk(), size in 0..3usize, far in 0.0..7.0f64, lean in 0.0..3.0f64) {
        let radius = RADII[size];
        let builder = land(radius);
        let ground = |at: DVec3| radius + sample(&builder, &[at], radius)[0].elevation;
        let up = id.corners().centre();
        let target = up * ground(up);
        let away = (up + up.any_orthonormal_vector() * lean).normalize();
        let from = target + away * 10f64.powf(far);
        prop_assume!(from.length() > ground(from.normalize()));

        let hit = intersect_ray(from, target - away, ground).unwrap();
        prop_assert!((hit.position.length() - ground(hit.position.normalize())).abs() < 0.01);
        prop_assert!(hit.position.distance(from) < target.distance(from) + 0.02);
        prop_assert!(hit.normal.dot(up.as_vec3()) > 0.9);
        prop_assert_eq!(intersect_ray(from, from + up * radius, ground), None);
        prop_assert_eq!(intersect_ray(up * radius / 2.0, from.max(-from).length() * 2.0 * up, ground), None);
    }
}
