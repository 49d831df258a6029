//! From orbit to the ground, with a builder that is as unreliable as the contract allows.

use std::collections::HashSet;

use ovenbird::glam::{DVec2, DVec3};
use ovenbird::terrain::*;
use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::common::seeded;
use crate::level;
use crate::streaming::{Planet, small};

/// The terrain is level within a chunk, at the number of edits that have touched that chunk.
const STEP: f32 = 1e-5;

fn touches(id: ChunkId, (direction, angle): (DVec3, f64)) -> bool {
    let corners = id.corners();
    corners.centre().angle_between(direction) - 2.0 * (corners.reach() / 2.0).asin() <= angle
}

fn assert_covered_once(planet: &Planet, viewer: DVec3, rng: &mut TestRng) {
    let drawn: HashSet<_> = planet.streamer.drawn().iter().copied().collect();
    assert_eq!(drawn.len(), planet.streamer.drawn().len());
    assert!(
        drawn.iter().all(|id| std::iter::successors(id.parent(), |id| id.parent())
            .all(|above| !drawn.contains(&above))),
        "overlap"
    );

    let up = viewer.normalize();
    let horizon = (1000.0 / viewer.length()).acos();
    let (east, north) = up.any_orthonormal_pair();
    for share in
        [0.0, 0.999].into_iter().chain((0..10).map(|_| rng.random::<f64>())).collect::<Vec<_>>()
    {
        let sideways = DVec2::from_angle(rng.random_range(0.0..6.3));
        let tilt = DVec2::from_angle(share * horizon);
        let direction = up * tilt.x + (east * sideways.x + north * sideways.y) * tilt.y;
        assert_eq!(planet.drawn_over(direction).len(), 1, "a hole");
    }
}

fn fly(mut rng: TestRng) {
    let budget = [500, 100_000][rng.random_range(0..2)] * Surface::bytes_at(8);
    let mut planet =
        Planet::new(&SubmitQueue::new(), StreamSettings { memory_budget: budget, ..small() });
    let mut edits = Vec::new();
    let mut delayed = Vec::<(u32, RawSubmission)>::new();
    let height = |id, edits: &[(DVec3, f64)]| {
        edits.iter().filter(|&&edit| touches(id, edit)).count() as f32 * STEP
    };
    let start = rng.random_range(0.0..6.3);
    let mut roots_arrived = false;

    for frame in 0..20_000 {
        let progress = (f64::from(frame) / 900.0).min(1.0);
        let around = DVec2::from_angle(start + 2.5 * (1.0 - (1.0 - progress).powi(3)));
        let viewer = DVec3::new(around.x, 0.4 * progress, around.y).normalize()
            * (1001.0 + 4000.0 * (1.0 - progress).powi(4));
        if frame < 1000 && rng.random_ratio(1, 80) {
            edits.push((
                viewer.normalize(),
                if rng.random() { f64::INFINITY } else { rng.random_range(0.0..0.2) },
            ));
            planet.streamer.invalidate_region(viewer, edits[edits.len() - 1].1).unwrap();
        }
        for request in planet.frame(viewer) {
            // Never, once, or twice; with or without normals; and now and then after the timeout.
            for _ in 0..[0, 1, 1, 1, 1, 1, 1, 1, 2, 2][rng.random_range(0..10)] {
                let mut raw = level(request.handle, height(request.id, &edits));
                raw.normals.truncate(if rng.random() { 64 } else { 0 });
                let delay = if rng.random_ratio(1, 50) { 400 } else { 20 };
                delayed.push((frame + rng.random_range(0..delay), raw));
            }
        }
        for (_, raw) in delayed.extract_if(.., |(due, _)| *due <= frame) {
            assert!(matches!(
                planet.queue.submit_raw(&raw),
                Ok(()) | Err(SubmitError::ForeignTag(_))
            ));
        }

        roots_arrived |= ChunkId::all_at(0).all(|root| planet.realised.contains_key(&root));
        if roots_arrived {
            assert_covered_once(&planet, viewer, &mut rng);
        }
        if frame > 1000 && planet.streamer.pending() == 0 && delayed.is_empty() {
            assert!(!edits.is_empty() && planet.drawn_over(viewer)[0].depth() >= 9);
            return planet.streamer.drawn().iter().for_each(|&id| {
                assert_eq!(planet.realised[&id], height(id, &edits), "{id:?} is stale")
            });
        }
    }
    panic!("the ground never became ready");
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn the_visible_ground_is_covered_once_in_every_frame_and_ends_on_the_latest_terrain(rng in Just(()).prop_perturb(|(), rng| rng)) {
        fly(rng);
    }
}
