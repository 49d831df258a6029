//! Light probes, on scenes whose light is known.

#[path = "../common/mod.rs"]
mod common;
mod scene;

use std::ops::ControlFlow;

use ovenbird::environment::{Harmonics, Settings, bake_payload, sky};
use ovenbird::glam::{Mat3, Quat, Vec2, Vec3, Vec4, vec3};
use ovenbird::probes::*;
use ovenbird::{RunError, Serial, Threads, Unwatched};
use proptest::prelude::*;
use scene::{Block, Scene};

/// The form factor of a cube's face from its centre.
const FACING_WALL: f32 = 0.554;
const TWO_ROOMS: Vec3 = vec3(8.0, 3.0, 4.0);

fn glowing_wall(size: Vec3, albedo: f32) -> Scene {
    let mut scene = Scene::room(size, albedo);
    scene.blocks[5].glow = 1.0;
    scene
}

/// The room beyond `wall_at` is lit, and the other is dark.
fn two_rooms(wall_at: f32) -> Scene {
    let mut scene = glowing_wall(TWO_ROOMS, 0.5);
    let half = TWO_ROOMS / 2.0;
    let (low, high) = ((-half).with_x(wall_at - 0.1), half.with_x(wall_at + 0.1));
    scene.blocks.push(Block { low, high, glow: 0.0, albedo: 0.5 });
    scene
}

/// Walks the tree and interpolates as an engine does. Also returns the least barycentric coordinate.
fn tap(mesh: &Tetrahedra, point: Vec3) -> (Harmonics, f32) {
    let mut index = 0;
    let corners = loop {
        let split = mesh.splits[index];
        match if split.normal.dot(point) > split.distance { split.over } else { split.under } {
            Branch::Split(next) => {
                assert!(next as usize > index);
                index = next as usize;
            }
            Branch::Tetrahedron(found) => {
                break mesh.corners[found as usize].map(|corner| corner as usize);
            }
        }
    };
    let [a, b, c, d] = corners.map(|corner| mesh.points[corner]);
    let rest = Mat3::from_cols(b - a, c - a, d - a).inverse() * (point - a);
    let weights = Vec4::new(1.0 - rest.element_sum(), rest.x, rest.y, rest.z);
    let light =
        (0..4).fold(Harmonics::BLACK, |sum, at| sum + mesh.light[corners[at]] * weights[at]);
    (light, weights.min_element())
}

fn lattice(low: Vec3, high: Vec3) -> impl Iterator<Item = Vec3> {
    (0..512).map(move |at| {
        low + (high - low) * vec3((at % 8) as f32, (at / 8 % 8) as f32, (at / 64) as f32) / 7.0
    })
}

#[test]
fn a_surface_that_faces_a_glowing_wall_shows_its_form_factor() {
    let volume = glowing_wall(Vec3::splat(4.0), 0.0).bake(Vec3::splat(4.0), 2.0, 2);
    let (light, _) = tap(&volume.tetrahedra(&Threads, &Unwatched).unwrap(), Vec3::ZERO);
    let lift = ProbeVolume::LIFT * volume.grid().step().x;
    for got in [light.diffuse(Vec3::X).x, volume.diffuse(Vec3::NEG_X * lift, Vec3::X, Vec3::X).x] {
        assert!((got / FACING_WALL - 1.0).abs() < 0.02, "{got}");
    }
}

#[test]
fn each_bounce_adds_the_next_term_of_the_series() {
    let mut scene = Scene::room(Vec3::splat(4.0), 0.5);
    scene.blocks.iter_mut().for_each(|block| block.glow = 1.0);
    for (bounces, expected) in [(0, 1.0), (1, 1.5), (3, 1.875)] {
        // The box reaches into the walls and past them, where the sky is ten times as bright.
        let volume = scene.bake(Vec3::splat(6.0), 1.5, bounces);
        for point in lattice(Vec3::splat(-1.8), Vec3::splat(1.8)) {
            let got = volume.diffuse(point, Vec3::Y, point).x;
            assert!((got / expected - 1.0).abs() < 0.02, "{bounces} bounces at {point}: {got}");
        }
    }
}

#[test]
fn a_region_baked_again_gives_what_a_whole_bake_would() {
    let before = two_rooms(0.3).bake(TWO_ROOMS, 2.0, 2);
    let mut scene = two_rooms(0.3);
    scene.blocks[4].glow = 3.0;
    let region = before.grid().probes_around(-TWO_ROOMS / 2.0, (TWO_ROOMS / 2.0).with_x(-0.5));
    assert!(region.len() < before.grid().count());
    let patched = scene.update(before, region, 2);
    let whole = scene.bake(TWO_ROOMS, 2.0, 2);
    for point in [vec3(-2.0, 0.0, 0.0), vec3(2.0, 0.0, 0.0)] {
        let [got, expected] =
            [&patched, &whole].map(|volume| volume.diffuse(point, Vec3::Y, point).x);
        assert!(expected > 0.05 && (got / expected - 1.0).abs() < 0.01, "{got} against {expected}");
    }
}

#[test]
fn a_volume_survives_its_bytes_and_damage_is_named() {
    let volume = two_rooms(0.0).bake(TWO_ROOMS, 2.0, 1);
    let bytes = volume.to_bytes();
    assert!(ProbeVolume::from_bytes(&bytes).unwrap() == volume);
    let error = |bytes: &[u8]| ProbeVolume::from_bytes(bytes).unwrap_err().to_string();
    assert!(error(&bytes[..bytes.len() - 1]).contains("bytes, not"));
    assert!(error(&bytes[1..]).contains("header"));
    let with_word =
        |at: usize, word: u32| [&bytes[..at], &word.to_le_bytes(), &bytes[at + 4..]].concat();
    assert!(error(&with_word(4, 7)).contains("format is 7"));
    assert!(error(&with_word(20, u32::MAX)).contains("at most 16384"));
    assert!(error(&with_word(32, f32::NAN.to_bits())).contains("no bake writes"));
}

#[test]
fn what_is_beyond_a_limit_is_refused_with_its_number() {
    let error = |size: f32, spacing: f32| {
        ProbeGrid::new(Vec3::splat(size), spacing).unwrap_err().to_string()
    };
    assert!(error(100.0, 1.0).contains("1030301 probes"));
    assert!(error(0.0, 1.0).contains("size is 0"));
    assert!(error(1.0, f32::NAN).contains("spacing is NaN"));
    assert!(error(f32::INFINITY, 1.0).contains("size is inf"));

    let dark = ProbeVolume::dark(ProbeGrid::new(Vec3::ONE, 1.0).unwrap());
    let capture = Scene::room(Vec3::ONE, 0.5).capture(Vec3::ZERO);
    let update = |probe, bounces| {
        dark.clone().update(&[(probe, capture.clone())], bounces, &Serial, &Unwatched)
    };
    assert_eq!(update(8, 0), Err(ProbeError::NoSuchProbe { probe: 8, count: 8 }));
    assert_eq!(update(0, 17), Err(ProbeError::Bounces { bounces: 17, most: 16 }));
    assert!(matches!(Capture::new(&[], None), Err(ProbeError::ViewSize { got: 0, .. })));
    let cancelled = dark.update(&[(0, capture)], 2, &Serial, &|_| ControlFlow::Break(()));
    assert_eq!(cancelled, Err(RunError::Cancelled.into()));
}

#[test]
fn a_tile_holds_its_probes_light_and_sight() {
    let volume = glowing_wall(Vec3::splat(4.0), 0.0).bake(Vec3::splat(4.0), 2.0, 0);
    let tiles = volume.tiles();
    assert_eq!(tiles.height(), Tiles::EDGE);
    // The middle of the +X face of the probe at the centre.
    let texel =
        tiles.texels[Tiles::EDGE / 2 * Tiles::WIDTH + 13 * 6 * Tiles::EDGE + Tiles::EDGE / 2];
    assert!((texel[0].to_f32() / FACING_WALL - 1.0).abs() < 0.02);
    assert_eq!(texel[3].to_f32(), 0.5);
}

#[test]
fn a_bilinear_fetch_from_strips_is_one_from_the_cube() {
    let settings = Settings { size: 16, irradiance_size: 8, ..Settings::default() };
    let payload = bake_payload(&sky(64).unwrap(), &settings, &Threads).unwrap();
    let strips = Strips::of(&payload.view());
    assert_eq!((strips.width, strips.height()), (6 * 18, 18 + 10 + 10));
    // On +Z of mip 1, from the border with -X to that with +X.
    for u in [-0.999, -0.3, 0.5, 0.999] {
        let at = Vec2::new(4.0 * 10.0, 18.0) + 0.5 + (Vec2::new(u, 0.2) + 1.0) * 4.0;
        let texel = |x: usize, y: usize| {
            Vec4::from(strips.texels[(at.y as usize + y) * strips.width + at.x as usize + x])
        };
        let row = |y| texel(0, y).lerp(texel(1, y), at.x.fract());
        let got = row(0).lerp(row(1), at.y.fract()).truncate();
        assert!(
            got.abs_diff_eq(payload.view().mips()[1].sample(vec3(u, -0.2, 1.0)), 1e-4),
            "at {u}"
        );
    }
}

proptest! {
    #![proptest_config(common::seeded(24))]

    /// The wall falls anywhere between the probes or on them, at any angle to the grid.
    #[test]
    fn no_light_passes_through_a_wall(
        wall_at in -1.0f32..1.0,
        angle in prop_oneof![Just(0.0), 0.0f32..1.5],
        margin in 0.0f32..2.0,
        draws_backs: bool,
    ) {
        let turn = Mat3::from_rotation_y(angle);
        let scene = Scene { turn, draws_backs, sky: 1.0, ..two_rooms(wall_at) };
        let volume = scene.bake(turn.transpose().abs() * TWO_ROOMS + margin, 1.5, 1);
        let mesh = volume.tetrahedra(&Threads, &Unwatched).unwrap();
        let local = |point: Vec3| turn.transpose() * point;
        let lit = volume.diffuse(local(vec3(2.5, 0.0, 0.0)), local(Vec3::X), local(Vec3::X * 3.0)).x;
        prop_assert!(lit > 0.4, "{lit}");

        let low = -TWO_ROOMS / 2.0;
        let high = (TWO_ROOMS / 2.0).with_x(wall_at - 0.1);
        let mut on_surfaces = Vec::new();
        for point in lattice(low, high) {
            for (axis, corner, side) in (0..3).flat_map(|axis| [(axis, low, 1.0), (axis, high, -1.0)]) {
                if (point[axis] - corner[axis]).abs() < 1e-4 {
                    on_surfaces.push(volume.diffuse(local(point), local(Vec3::AXES[axis] * side), local(low.midpoint(high))).x);
                }
            }
        }
        let mean = on_surfaces.iter().sum::<f32>() / on_surfaces.len() as f32;
        prop_assert!(mean < 0.02 * lit, "the surfaces get {mean} of {lit}");
        // A probe outside may misjudge the building's outline, and light the very corner behind it.
        let lit_points = on_surfaces.iter().filter(|&&light| light > 0.02 * lit).count();
        prop_assert!(lit_points * 30 < on_surfaces.len(), "{lit_points} points are lit");
        // Where the centre of a small prop can be.
        for point in lattice(low + 0.25, high - 0.25) {
            let leaked = tap(&mesh, local(point)).0.diffuse(local(Vec3::X)).x;
            prop_assert!(leaked < 0.02 * lit, "{leaked} of {lit} at {point}");
        }
    }

    #[test]
    fn every_place_near_a_turned_box_is_in_its_tetrahedron(
        size in prop::array::uniform3(0.5f32..5.0),
        turn in prop::array::uniform3(-3.0f32..3.0),
    ) {
        let size = Vec3::from(size);
        let rotation = Mat3::from_quat(Quat::from_scaled_axis(turn.into()));
        let upright = glowing_wall(Vec3::splat(4.0), 0.0).bake(size, 2.0, 0).tetrahedra(&Threads, &Unwatched).unwrap();
        let turned = upright.turned(rotation);
        let reach = rotation.abs() * size / 2.0;
        // The offset keeps the places off the planes, where either side would be right.
        for point in lattice(-reach, reach * 0.987) {
            let (light, least) = tap(&turned, point);
            prop_assert!(least > -1e-3, "{least} at {point}");
            let normal = vec3(0.6, 0.48, 0.64);
            let expected = tap(&upright, rotation.transpose() * point).0.diffuse(normal);
            prop_assert!(light.diffuse(rotation * normal).abs_diff_eq(expected, 2e-3), "at {point}");
        }
    }
}
