//! Height and colour maps: their filtering, dark colours, voids and default scales.

use ovenbird::glam::{DVec3, dvec2};
use ovenbird::terrain::*;
use ovenbird::{Serial, Threads};
use proptest::prelude::*;

use crate::builders::{TILT, bake, map};
use crate::common::{back_ends, seeded};
use crate::{chunk, level, triangle};

fn linear(code: u8) -> f32 {
    let encoded = f32::from(code) / 255.0;
    if encoded <= 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// A map whose heights, and whose linear greys, are `value` of the column and the row.
fn painted(width: u32, height: u32, value: impl Fn(u32, u32) -> f32) -> Builder {
    let values: Vec<_> = (0..width * height).map(|i| value(i % width, i / width)).collect();
    let colors = ColorMap::from_floats(width, height, values.iter().map(|&v| [v; 3])).unwrap();
    HeightMap::normalised(width, height, values).unwrap().with_colors(colors).into()
}

fn all_at(depth: u8) -> Vec<ChunkId> {
    ChunkId::all_at(depth).collect()
}

fn worst(errors: impl IntoIterator<Item = f64>) -> f64 {
    errors.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap()
}

#[test]
fn stripes_finer_than_a_texel_are_even_at_any_depth() {
    for (width, period) in [(2048, 2), (2048, 4), (1500, 4), (2046, 6), (2000, 10)] {
        let stripe = |along: u32| f32::from(along % period < period / 2);
        let upright = painted(width, width / 2, |x, _| stripe(x));
        let lying = painted(width, width / 2, |_, y| stripe(y));
        for (depth, tile_res) in [(0, 8), (0, 29), (1, 32), (2, 20)] {
            let texel = 1.1 / f64::from(tile_res << depth);
            if f64::from(period) * std::f64::consts::TAU / f64::from(width) > texel {
                continue;
            }
            let ids = all_at(depth);
            for ((name, scheduler), builder) in back_ends().into_iter().zip([&upright, &lying]) {
                for (id, surface) in ids.iter().zip(bake(builder, &ids, tile_res, scheduler)) {
                    // Rings about a pole do not average to ½ at the pole itself.
                    let texels = triangle(id.corners(), tile_res).filter(|(_, d)| d.y.abs() < 0.95);
                    for (texel, _) in texels {
                        let grey = surface.srgb_colors()[texel][0];
                        let height = surface.heights()[texel];
                        assert!(
                            grey.abs_diff(188) <= 3 && (height - 0.5).abs() < 0.04,
                            "{name}, period {period} of {width}, {id:?}: {grey} and {height}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn two_pixel_stripes_are_exactly_the_grey_of_half_the_light() {
    for phase in [0, 1] {
        let builder = painted(2048, 1024, |x, _| f32::from((x + phase) % 4 < 2));
        for (name, scheduler) in back_ends() {
            for surface in bake(&builder, &all_at(0), 64, scheduler) {
                assert!(surface.srgb_colors() == [[188, 188, 188, 255]; 4096], "{name}");
            }
        }
    }
}

#[test]
fn stripes_that_narrow_towards_a_pole_even_out_there() {
    // They are 12 texels apart at the equator, and under one above 85°.
    let builder = painted(2048, 1024, |x, _| f32::from(x % 64 < 32));
    let ids = all_at(0);
    let mut polar = Vec::new();
    let mut equatorial = Vec::new();
    for (id, surface) in ids.iter().zip(bake(&builder, &ids, 64, &Threads)) {
        for (texel, d) in triangle(id.corners(), 64) {
            let off = f64::from(surface.colors()[texel][0]) / 255.0 - 0.5;
            if d.y.abs() > 85f64.to_radians().sin() { &mut polar } else { &mut equatorial }
                .push(off);
        }
    }
    assert!(worst(polar.iter().copied()) < 0.05, "{}", worst(polar));
    assert!(worst(equatorial) > 0.49);
}

#[test]
fn chunks_as_fine_as_the_map_have_its_own_pixels() {
    let builder = painted(512, 256, |x, _| f32::from(x % 4 < 2));
    let ids = all_at(1);
    for (name, scheduler) in back_ends() {
        let surfaces = bake(&builder, &ids, 64, scheduler);
        let greys = || surfaces.iter().flat_map(Surface::srgb_colors).map(|color| color[0]);
        assert_eq!((greys().min(), greys().max()), (Some(0), Some(255)), "{name}");
    }
}

#[test]
fn smooth_ground_is_the_same_at_every_depth() {
    let hills = |d: DVec3| 0.5 * (5.0 * d.x + 1.0).sin() * (4.0 * d.y).cos() + 0.3 * d.z;
    for width in [2048, 1801] {
        let heights = map(width, |d| hills(d) as f32);
        let builder = HeightMap::new(width, width / 2, heights).unwrap().into();
        for (name, scheduler) in back_ends() {
            for depth in 0..3 {
                let ids = all_at(depth);
                for (id, surface) in ids.iter().zip(bake(&builder, &ids, 32, scheduler)) {
                    let errors = triangle(id.corners(), 32)
                        .map(|(texel, d)| f64::from(surface.heights()[texel]) - hills(d));
                    let error = worst(errors);
                    assert!(error < 8e-4 / f64::from(1 << (2 * depth)), "{name} {id:?}: {error}");
                }
            }
        }
    }
}

#[test]
fn skirts_hide_the_step_between_depths_on_a_rough_map() {
    // White noise over the whole range, which no filter leaves alone.
    let builder = painted(2048, 1024, |x, y| {
        let mixed = (x + 2048 * y).wrapping_mul(0x9e37_79b9);
        ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 31) as f32
    });
    let settings = StreamSettings { radius: 1.0, height_scale: 0.03, ..StreamSettings::default() };
    let grid = ChunkGrid::new(settings.chunk_res);
    for depth in 0..7 {
        // The middle child's edge v = 0 is the second child's edge u = 0.
        let [_, coarse, _, middle] = chunk(depth, 1).children().unwrap();
        let fine = middle.children().unwrap()[0];
        let surfaces = bake(&builder, &[coarse, fine], settings.tile_res, &Threads);
        let steps = (0..=64).map(|step| {
            let uv = dvec2(f64::from(step) / 64.0, 0.0);
            let other = coarse.corners().uv(fine.corners().direction(uv));
            assert!(other.x.abs() < 1e-9);
            f64::from(surfaces[1].height_at(uv) - surfaces[0].height_at(other)) * 0.03
        });
        let mesh = grid.mesh(fine, &surfaces[1], &settings);
        let skirt = mesh.positions[0].distance(mesh.positions[grid.uvs().len() - 48]);
        let step = worst(steps);
        assert!(step < f64::from(skirt), "depth {depth}: {step} against {skirt}");
    }
}

#[test]
fn every_srgb_code_survives_a_map_and_a_submission() {
    for codes in (0..86).map(|code| [code, code + 85, 255 - code]) {
        let expected = [codes[0], codes[1], codes[2], 255];
        let [r, g, b] = codes.map(linear);
        let colors = ColorMap::from_floats(256, 128, vec![[r, g, b]; 256 * 128]).unwrap();
        let builder = HeightMap::new(4, 2, vec![0.0; 8]).unwrap().with_colors(colors).into();
        for (name, scheduler) in back_ends() {
            for surface in bake(&builder, &[chunk(0, 0), chunk(8, 0)], 8, scheduler) {
                assert_eq!(surface.srgb_colors(), [expected; 64], "{name}");
            }
        }
        let handle = handle_encode(0, chunk(0, 0)).unwrap();
        let raw = RawSubmission { colors: vec![[r, g, b, 0.0]; 64], ..level(handle, 0.0) };
        assert_eq!(validate_submission(&raw, 8).unwrap().surface().srgb_colors(), [expected; 64]);
    }
}

#[test]
fn a_dark_sea_keeps_its_colour_up_to_a_bright_coast() {
    let sea = linear(5);
    let builder = painted(1024, 512, |x, _| if x < 500 { sea } else { 1.0 });
    let surfaces = bake(&builder, &all_at(0), 32, &Threads);
    assert_eq!(surfaces.iter().flat_map(Surface::srgb_colors).map(|c| c[0]).min(), Some(5));
}

#[test]
fn a_void_follows_the_slope_of_its_rim_on_the_seam_and_at_a_pole() {
    let ids = all_at(1);
    for centre in [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::new(0.1, -0.9, 0.2).normalize()] {
        for void in [f32::NAN, f32::INFINITY, -3.4e38] {
            let heights =
                map(500, |d| if d.distance(centre) < 0.3 { void } else { TILT.dot(d) as f32 });
            let voids = heights.iter().filter(|&&height| HeightMap::is_void(height)).count();
            let filled = HeightMap::new(500, 250, heights).unwrap();
            assert!(filled.replaced() == voids && voids > 1000);
            for (id, surface) in ids.iter().zip(bake(&filled.into(), &ids, 48, &Threads)) {
                let errors = triangle(id.corners(), 48)
                    .map(|(texel, d)| f64::from(surface.heights()[texel]) - TILT.dot(d));
                // A membrane lacks the ground's bulge, of up to 0.02; the rim's heights span 0.3.
                let error = worst(errors);
                assert!(error < 0.03, "{centre}: {error}");
            }
        }
    }
}

#[test]
fn a_map_that_its_default_scale_makes_no_planet_of_is_refused() {
    let spanning = |lowest, highest| HeightMap::new(4, 2, [lowest, highest].repeat(4)).unwrap();
    for (lowest, highest) in [(500.0, 4500.0), (-1.0, 0.0), (0.0, 1.01)] {
        let builder = Builder::from(spanning(lowest, highest));
        assert_eq!(
            bake_chunks(&builder, &[], 8, &Serial, &ovenbird::Unwatched),
            Err(TerrainError::NoPlanet { lowest, highest, height_scale: 1.0 })
        );
        assert_eq!(builder.with_height_scale(1.0).check(), Ok(()));
    }
    assert_eq!(Builder::from(spanning(-0.99, 1.0)).check(), Ok(()));
    let in_metres = Builder::from(spanning(500.0, 4500.0).with_radius(4000.0).unwrap());
    assert_eq!((in_metres.check(), in_metres.height_scale()), (Ok(()), 0.000_25));
    assert!(spanning(0.0, 1.0).with_radius(0.0).is_err());
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_level_map_of_any_shape_is_level_at_any_depth(width in 4..700u32, height in 2..400u32, depth in 0..6u8, pick: u64, code: u8) {
        let builder = painted(width, height, |_, _| linear(code));
        for (_, scheduler) in back_ends() {
            let surface = bake(&builder, &[chunk(depth, pick)], 8, scheduler).remove(0);
            prop_assert!(surface.heights().iter().all(|height| (height - linear(code)).abs() < 1e-5));
            prop_assert_eq!(surface.srgb_colors(), [[code, code, code, 255]; 64]);
        }
    }

    #[test]
    fn voids_anywhere_are_counted_and_stay_within_the_other_heights(
        width in 4..70u32,
        height in 2..40u32,
        pattern in prop::collection::vec(prop::option::weighted(0.3, 500f32..4500.0), 1..200),
    ) {
        let mut heights: Vec<_> = pattern.iter().cycle().take((width * height) as usize).copied().collect();
        heights[0] = Some(1000.0);
        let known = || heights.iter().flatten().copied();
        let filled = HeightMap::new(width, height, heights.iter().map(|h| h.unwrap_or(f32::NAN)).collect()).unwrap();
        let [lowest, highest] = filled.height_range();
        prop_assert_eq!(filled.replaced(), heights.len() - known().count());
        prop_assert!((lowest - known().fold(f32::MAX, f32::min)).abs() < 0.01);
        prop_assert!((highest - known().fold(f32::MIN, f32::max)).abs() < 0.01);
        let builder = Builder::from(filled).with_height_scale(1e-6);
        let surfaces = bake(&builder, &all_at(0), 8, &Serial);
        prop_assert!(surfaces.iter().flat_map(Surface::heights).all(|height| height.is_finite()));
    }
}
