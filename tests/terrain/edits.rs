//! Edits on top of any builder.

use ovenbird::Unwatched;
use ovenbird::glam::{DVec3, Vec3, dvec3};
use ovenbird::terrain::*;
use proptest::prelude::*;

use crate::common::{back_ends, gpu, seeded};
use crate::game::Game;
use crate::{RADII, beside, degrees_off, land, sample, triangle};

const UP: DVec3 = dvec3(0.48, 0.6, 0.64);

pub fn edits(all: impl IntoIterator<Item = (DVec3, f64, Change)>) -> Edits {
    let mut edits = Edits::default();
    for (direction, radius, change) in all {
        edits.push(Edit { direction, radius, hardness: 0.25, change }).unwrap();
    }
    edits
}

fn level_ground() -> Builder {
    HeightMap::new(4, 2, vec![0.0; 8]).unwrap().into()
}

#[test]
fn a_crater_has_its_stated_shape_and_normals_at_every_radius_on_every_back_end() {
    let mut builders: Vec<_> = back_ends()
        .into_iter()
        .map(|(name, scheduler)| (name, level_ground(), scheduler))
        .collect();
    let wgsl = WgslBuilder::new("fn height(dir: vec3f) -> f32 { return 0.0; }").unwrap();
    builders.extend(gpu().map(|gpu| ("wgsl", wgsl.into(), gpu as &dyn ovenbird::RowScheduler)));
    for (name, builder, scheduler) in builders {
        for radius in RADII {
            let id = ChunkId::towards(UP, (radius / 8.0).log2().round() as u8);
            let centre = id.corners().centre();
            let crater =
                builder.clone().with_edits(edits([(centre, 2.0, Change::Raise(-1.5))]), radius);
            // The neighbours check that each tile of a batch gets its own brushes.
            let far = ChunkId::towards(-UP, 9).corners();
            let baked =
                bake_chunks(&crater, &[far, id.corners(), far], 32, scheduler, &Unwatched).unwrap();
            assert!(
                baked[0].heights().iter().chain(baked[2].heights()).all(|&height| height == 0.0)
            );
            for (texel, at) in triangle(id.corners(), 32) {
                let inside = ((1.0 - at.distance(centre) * radius / 2.0) / 0.75).clamp(0.0, 1.0);
                let depth = 1.5 * inside * inside * (3.0 - 2.0 * inside);
                let got = f64::from(baked[1].heights()[texel]) * radius;
                assert!((got + depth).abs() < 1e-3, "{name} at {radius}: {got} for {depth}");
                let slope = 6.0 * inside * (1.0 - inside);
                let normal = at + (centre - at).normalize_or_zero() * slope;
                assert!(degrees_off(baked[1].normals().unwrap()[texel], normal) < 1.0, "{name}");
            }
        }
    }
}

#[test]
fn edits_apply_in_their_order() {
    let red = Change::Paint { color: Vec3::X, opacity: 1.0 };
    let blue = Change::Paint { color: Vec3::Z, opacity: 0.5 };
    let changes = [Change::Raise(9.0), Change::Flatten(3.0), Change::Raise(-1.0), red, blue];
    // The filler pushes some into the index, and leaves the others out of it.
    let filler = (0..126).map(|_| (-UP, 5.0, Change::Raise(1.0)));
    let all = filler.chain(
        changes
            .into_iter()
            .zip([40.0, 5.0, 20.0, 9.0, 3.0])
            .map(|(change, radius)| (UP, radius, change)),
    );
    for (name, scheduler) in back_ends() {
        let builder = land(1000.0).with_edits(edits(all.clone()), 1000.0);
        let point = sample_ground(&builder, &[UP], 1000.0, scheduler, &Unwatched).unwrap()[0];
        assert!((point.elevation - 2.0).abs() < 1e-4, "{name}: {point:?}");
        assert!(
            point.normal.dot(UP.as_vec3()) > 0.9999
                && point.color.abs_diff_eq(Vec3::new(0.5, 0.0, 0.5), 0.01)
        );
    }
}

#[test]
fn an_edit_bakes_only_its_region_again_and_reaches_a_producer_that_knows_no_edits() {
    for knows_edits in [true, false] {
        let mut game = Game::new(1000.0, land(1000.0));
        game.knows_edits = knows_edits;
        let before = sample(&game.builder, &[UP], 1000.0)[0].elevation;
        game.viewers = vec![UP * (1002.0 + before)];
        let all = game.settle().len();
        game.streamer.set_edits(edits([(UP, 1.0, Change::Raise(-0.5))])).unwrap();
        let again = game.settle();
        assert!(again.len() * 10 < all, "{} of {all}", again.len());
        for corners in again.iter().map(|id| id.corners()) {
            assert!(corners.centre().distance(UP) < corners.reach() + 0.00101);
        }
        assert!((game.streamer.ground_radius_at(UP).unwrap() - (999.5 + before)).abs() < 0.01);

        game.streamer.set_edits(game.streamer.edits().clone()).unwrap();
        assert!(game.settle().is_empty());
        game.streamer.set_edits(Edits::default()).unwrap();
        game.settle();
        assert!((game.streamer.ground_radius_at(UP).unwrap() - (1000.0 + before)).abs() < 0.01);
    }
}

#[test]
fn wrong_edits_are_refused_by_name() {
    let good = Edit { direction: UP, radius: 1.0, hardness: 0.0, change: Change::Raise(1.0) };
    for (edit, name) in [
        (Edit { direction: DVec3::ZERO, ..good }, "direction"),
        (Edit { radius: -1.0, ..good }, "radius"),
        (Edit { hardness: 2.0, ..good }, "hardness"),
        (Edit { change: Change::Flatten(f64::NAN), ..good }, "height"),
    ] {
        assert!(Edits::default().push(edit).unwrap_err().to_string().contains(name));
    }
    assert_eq!(Edits::from_numbers(&[0.0; 11]), Err(TerrainError::EditNumbers(11)));
    assert_eq!(Edits::from_numbers(&[7.0; 10]), Err(TerrainError::EditKind(7.0)));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn stored_and_indexed_edits_make_the_ground_that_they_make_one_by_one(
        drawn in prop::collection::vec((-30.0..30.0, -30.0..30.0, -2.0..5.0f64, 0..3), 0..300),
        kept in 0..300usize,
    ) {
        let change = |kind| [Change::Raise(0.3), Change::Flatten(1.0), Change::Paint { color: Vec3::Y, opacity: 0.3 }][kind as usize];
        let mut all = edits(drawn.iter().map(|&(x, y, size, kind)| (beside(UP, [x, y], 1000.0), size.exp2(), change(kind))));
        all.truncate(kept);
        let loaded = Edits::from_numbers(&all.to_numbers()).unwrap();
        prop_assert!(loaded == all && loaded.len() == kept.min(drawn.len()));

        let settings = StreamSettings::default();
        let mut expected = sample(&level_ground(), &[UP], 1000.0)[0];
        for edit in all.iter() {
            expected = expected.edited(UP, &edits([(edit.direction, edit.radius, edit.change)]), &settings);
        }
        let got = sample(&level_ground().with_edits(loaded, 1000.0), &[UP], 1000.0)[0];
        prop_assert!((got.elevation - expected.elevation).abs() < 1e-4, "{got:?} and {expected:?}");
    }
}
