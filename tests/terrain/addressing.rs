use ovenbird::glam::{DVec3, dvec2, dvec3, vec3};
use ovenbird::terrain::*;
use proptest::prelude::*;

use crate::common::seeded;
use crate::{any_chunk, triangle};

#[test]
fn the_check_values() {
    let id = ChunkId::new(7, 2, 13).unwrap();
    assert_eq!(handle_encode(0, id), Some(248_489_627_877_389));
    let expected = [
        dvec3(-951.0565, -262.8656, -162.4598),
        dvec3(-809.017, -500.0, -309.017),
        dvec3(-850.6508, -525.7311, 0.0),
    ];
    for (got, expected) in id.corners().at_radius(1000.0).into_iter().zip(expected) {
        assert!(got.abs_diff_eq(expected, 1e-3), "{got}");
    }
    let dirs = chunk_dirs(&Corners::new(expected).unwrap(), 8).unwrap();
    assert!(dirs.len() == 64 && dirs[0].abs_diff_eq(vec3(-0.941336, -0.295823, -0.162403), 2e-6));
    assert!(dirs[63].abs_diff_eq(vec3(-0.840178, -0.519258, -0.156434), 2e-6));
    assert_eq!((TAG_BITS, TAG_MASK, MAX_HANDLE_DEPTH), (12, 4095, 20));
}

#[test]
fn what_is_not_a_handle() {
    let depth = |depth: i64| depth << 40;
    let face = |face: i64| face << 45;
    for handle in [-1, 1 << 62, i64::MIN, face(20), depth(21), 1, depth(2) | 16] {
        assert_eq!(handle_decode(handle, 0), None, "{handle:#x}");
    }
    assert_eq!(
        handle_decode(face(19) | depth(20) | ((1 << 40) - 1), 0),
        ChunkId::new(19, 20, (1 << 40) - 1)
    );
    assert_eq!(handle_encode(0, ChunkId::new(0, 21, 0).unwrap()), None);
}

#[test]
fn degenerate_corners_and_wrong_edges_are_refused() {
    for corners in [
        [DVec3::X, DVec3::X, DVec3::Y],
        [DVec3::ZERO, DVec3::X, DVec3::Y],
        [DVec3::NAN, DVec3::X, DVec3::Y],
    ] {
        assert!(matches!(Corners::new(corners), Err(TerrainError::Corners(_))));
    }
    for tile_res in [0, 7, 1025, u32::MAX] {
        assert_eq!(
            chunk_dirs(&Corners::new(DVec3::AXES).unwrap(), tile_res),
            Err(TerrainError::TileRes(tile_res))
        );
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_handle_round_trips_under_its_own_tag_only(id in any_chunk(), tag: u16, other: u16) {
        let handle = handle_encode(tag, id).unwrap();
        prop_assert!(handle >= 0);
        prop_assert_eq!(handle_decode(handle, tag), Some(id));
        prop_assert_eq!(handle_decode(handle, other).is_some(), (tag ^ other) & TAG_MASK == 0);
    }

    #[test]
    fn a_changed_handle_is_refused_or_is_that_of_another_chunk(id in any_chunk(), bit in 0..64) {
        let changed = handle_encode(5, id).unwrap() ^ (1i64 << bit);
        if let Some(other) = handle_decode(changed, 5) {
            prop_assert!(other != id && handle_encode(5, other) == Some(changed));
        }
    }

    #[test]
    fn descending_towards_a_chunks_point_finds_it(id in any_chunk(), u in 0.01..0.49, v in 0.01..0.49) {
        let direction = id.corners().direction(dvec2(u, v));
        prop_assert!(id.corners().uv(direction).abs_diff_eq(dvec2(u, v), 1e-6));
        let mut descent = std::iter::successors(Some(ChunkId::root_towards(direction)), |id| id.child_towards(direction));
        prop_assert_eq!(descent.nth(id.depth().into()), Some(id));
        prop_assert!(id.children().unwrap().iter().all(|child| child.parent() == Some(id)));
    }

    #[test]
    fn directions_are_right_at_any_edge(id in any_chunk(), n in 8..70u32) {
        let dirs = chunk_dirs(&id.corners(), n).unwrap();
        prop_assert!(triangle(id.corners(), n).all(|(index, direction)| dirs[index].as_dvec3().abs_diff_eq(direction, 3e-7)));
    }
}
