//! A streamer, with the test as its builder and its engine.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::time::Duration;

use ovenbird::glam::{DVec3, dvec3};
use ovenbird::terrain::*;

use crate::level;

pub const FRAME: Duration = Duration::from_millis(16);
const UP: DVec3 = dvec3(0.48, 0.6, 0.64);
const LOW: DVec3 = dvec3(481.0, 601.2, 641.3);

pub struct Planet {
    pub queue: SubmitQueue,
    pub streamer: Streamer,
    pub now: Duration,
    /// The first height of each realised chunk.
    pub realised: HashMap<ChunkId, f32>,
    pub faults: Vec<Fault>,
}

pub fn small() -> StreamSettings {
    StreamSettings { tile_res: 8, screen_error: 0.06, max_depth: 10, ..StreamSettings::default() }
}

impl Planet {
    pub fn new(queue: &SubmitQueue, settings: StreamSettings) -> Self {
        let streamer = Streamer::new(queue, settings).unwrap();
        Self {
            queue: queue.clone(),
            streamer,
            now: Duration::ZERO,
            realised: HashMap::new(),
            faults: Vec::new(),
        }
    }

    /// One frame, with the checks that hold in every frame.
    pub fn frame(&mut self, viewer: DVec3) -> Vec<Request> {
        self.now += FRAME;
        let mut count = 0;
        let frame = self.streamer.update(viewer, self.now, |id, surface| {
            assert!(surface.normals().is_some());
            self.realised.insert(id, surface.heights()[0]);
            count += 1;
            ControlFlow::Continue(())
        });
        frame.evicted.iter().for_each(|id| assert!(self.realised.remove(id).is_some()));
        pack_into(&frame.unpacked, 1.0, &self.queue, &ovenbird::Serial, &ovenbird::Unwatched)
            .unwrap();
        self.faults.extend(frame.faults);

        let settings = self.streamer.settings();
        assert!(count.max(frame.requests.len()) <= settings.max_bakes_per_frame as usize);
        assert!(
            self.realised.len() == self.streamer.resident_count()
                && self.realised.len() <= settings.most_chunks()
        );
        assert!(self.streamer.drawn().iter().all(|id| self.realised.contains_key(id)));
        frame.requests
    }

    fn answer(&self, requests: &[Request], height: f32) {
        requests
            .iter()
            .for_each(|request| self.queue.submit_raw(&level(request.handle, height)).unwrap());
    }

    /// Answers at once until the ground is ready, and returns every request.
    fn settle(&mut self, viewer: DVec3, height: f32) -> Vec<Request> {
        let mut all = Vec::new();
        for _ in 0..1000 {
            let requests = self.frame(viewer);
            self.answer(&requests, height);
            all.extend(requests);
            if self.streamer.pending() == 0 {
                return all;
            }
        }
        panic!("{} chunks never became ready", self.streamer.pending());
    }

    fn drawn_heights(&self) -> HashSet<u32> {
        self.streamer.drawn().iter().map(|id| (self.realised[id] * 1e4).round() as u32).collect()
    }

    pub fn drawn_over(&self, direction: DVec3) -> Vec<ChunkId> {
        let descent = std::iter::successors(Some(ChunkId::root_towards(direction)), |id| {
            id.child_towards(direction)
        });
        descent.take(21).filter(|id| self.streamer.drawn().contains(id)).collect()
    }
}

fn planet() -> Planet {
    Planet::new(&SubmitQueue::new(), small())
}

#[test]
fn coarse_comes_first_then_nearest_and_the_far_side_is_skipped() {
    let mut planet = planet();
    let roots = planet.frame(LOW);
    assert!(
        roots.len() == 20
            && roots[0].id.corners().centre().dot(UP) > 0.7
            && roots[19].id.corners().centre().dot(UP) < -0.7
    );
    planet.answer(&roots, 0.0);
    let second = planet.frame(LOW);
    assert!(
        second.iter().all(|request| request.id.depth() == 1)
            && second[0].id.corners().centre().dot(UP) > 0.9
    );
    planet.answer(&second, 0.0);
    assert!(
        planet.settle(LOW, 0.0).iter().all(|request| request.id.corners().centre().dot(UP) > 0.0)
    );
    assert!(planet.drawn_over(UP)[0].depth() == 10 && planet.drawn_over(-UP).is_empty());
}

#[test]
fn a_chunk_splits_by_the_stated_rule_measured_to_the_terrain() {
    // 30 above the ground, a chunk stops at an edge of 0.06 x 16 x 30 = 29, which is depth 6.
    for (height, radius) in [(0.0, 1030.0), (0.5, 1530.0)] {
        let mut planet = planet();
        planet.settle(UP * radius, height);
        assert_eq!(planet.drawn_over(UP)[0].depth(), 6);
        assert!(
            (planet.streamer.ground_radius_at(UP * 3.0).unwrap() - (radius - 30.0)).abs() < 1e-3
        );
    }
}

#[test]
fn a_parent_stands_in_whole_until_its_last_child_is_resident() {
    let mut planet = Planet::new(&SubmitQueue::new(), StreamSettings { max_depth: 1, ..small() });
    let roots = planet.frame(UP * 1500.0);
    planet.answer(&roots, 0.0);
    let (withheld, others): (Vec<_>, Vec<_>) = planet
        .frame(UP * 1500.0)
        .into_iter()
        .partition(|r| Some(r.id) == ChunkId::root_towards(UP).child_towards(UP));
    planet.answer(&others, 0.0);
    planet.frame(UP * 1500.0);
    let root = ChunkId::root_towards(UP);
    assert!(
        planet.drawn_over(UP) == [root]
            && planet.streamer.drawn().iter().all(|id| id.parent() != Some(root))
    );
    planet.answer(&withheld, 0.0);
    planet.frame(UP * 1500.0);
    assert_eq!(planet.drawn_over(UP), [withheld[0].id]);
}

#[test]
fn an_edit_requests_everything_again_and_drops_work_begun_before_it() {
    let mut planet = planet();
    let before = planet.settle(LOW, 1e-4);
    planet.streamer.invalidate().unwrap();
    planet.frame(LOW).iter().for_each(|request| planet.answer(&[*request], 2e-4));
    assert_eq!(planet.drawn_heights(), [1].into(), "the old ground is drawn meanwhile");
    planet.settle(LOW, 2e-4);
    assert!(matches!(
        planet.queue.submit_raw(&level(before[0].handle, 1e-4)),
        Err(SubmitError::ForeignTag(_))
    ));
    planet.frame(LOW);
    assert_eq!(planet.drawn_heights(), [2].into());
}

#[test]
fn a_regional_edit_touches_only_its_region_even_after_hundreds() {
    let mut planet = planet();
    let first = planet.settle(LOW, 1e-4);
    planet.streamer.invalidate_region(UP, 0.001).unwrap();
    let again = planet.settle(LOW, 2e-4);
    assert!(again.len() < first.len() / 3 && planet.drawn_heights() == [1, 2].into());
    let underfoot = planet.drawn_over(UP)[0];
    planet.answer(&[*first.iter().find(|request| request.id == underfoot).unwrap()], 9e-4);
    planet.frame(LOW);
    assert_eq!(
        planet.realised[&underfoot], 2e-4,
        "its earlier handle is dead, though other chunks keep that tag"
    );

    for step in 0..300 {
        planet
            .streamer
            .invalidate_region(
                UP + dvec3(f64::from(step).sin(), 0.0, f64::from(step).cos()) * 0.03,
                0.0,
            )
            .unwrap();
        planet.settle(LOW, 2e-4);
    }
    assert!(
        planet.streamer.invalidate_region(DVec3::ZERO, 1.0).is_err()
            && planet.streamer.invalidate_region(UP, f64::NAN).is_err()
    );
}

#[test]
fn two_planets_on_one_queue_each_get_their_own() {
    let queue = SubmitQueue::new();
    let mut planets = [small(), small()].map(|settings| Planet::new(&queue, settings));
    for _ in 0..40 {
        for (planet, height) in planets.iter_mut().zip([1e-4, 2e-4]) {
            let requests = planet.frame(LOW);
            planet.answer(&requests, height);
        }
    }
    assert_eq!(
        planets.map(|planet| (planet.streamer.pending(), planet.drawn_heights())),
        [(0, [1].into()), (0, [2].into())]
    );
}

#[test]
fn a_resubmission_is_realised_again_even_if_it_came_while_out_of_view() {
    let mut planet = planet();
    let requests = planet.settle(LOW, 1e-4);
    let underfoot =
        *requests.iter().find(|request| request.id == planet.drawn_over(UP)[0]).unwrap();
    planet.answer(&[underfoot], 2e-4);
    planet.frame(LOW);
    assert_eq!(planet.realised[&underfoot.id], 2e-4);

    planet.settle(-LOW, 1e-4);
    planet
        .queue
        .submit_raw(&RawSubmission { normals: vec![], ..level(underfoot.handle, 3e-4) })
        .unwrap();
    planet.settle(-LOW, 1e-4);
    planet.frame(-LOW);
    assert!(planet.settle(LOW, 1e-4).is_empty());
    assert_eq!(planet.realised[&underfoot.id], 3e-4);
}

#[test]
fn silence_and_malformed_answers_back_off_and_are_reported_once() {
    for malformed in [false, true] {
        let mut planet = planet();
        let mut asked = 0;
        while planet.now < Duration::from_secs(100) {
            for request in planet.frame(LOW) {
                asked += 1;
                if malformed {
                    planet
                        .queue
                        .submit_raw(&RawSubmission {
                            heights: vec![0.0],
                            ..level(request.handle, 0.0)
                        })
                        .unwrap_err();
                }
            }
        }
        // At 0, 2, 6, 14, 30 and 62 s.
        assert_eq!((asked, planet.streamer.pending(), planet.faults.len()), (20 * 6, 20, 1));
        assert_eq!(matches!(planet.faults[0], Fault::Rejected(_)), malformed);
    }
}

#[test]
fn chunks_that_are_never_answered_do_not_halt_the_others() {
    let mut planet =
        Planet::new(&SubmitQueue::new(), StreamSettings { max_bakes_per_frame: 2, ..small() });
    let home = ChunkId::root_towards(UP).face();
    let mut ignored = HashSet::new();
    for _ in 0..5000 {
        let (answered, silent): (Vec<_>, Vec<_>) =
            planet.frame(LOW).into_iter().partition(|request| request.id.face() == home);
        planet.answer(&answered, 0.0);
        ignored.extend(silent.iter().map(|request| request.id));
    }
    assert!(ignored.len() == 19 && planet.drawn_over(UP)[0].depth() == 10);
}

#[test]
fn a_tight_budget_costs_detail_but_never_cover() {
    let mut planet = Planet::new(
        &SubmitQueue::new(),
        StreamSettings { memory_budget: 100 * Surface::bytes_at(8), ..small() },
    );
    for viewer in [LOW, -LOW, LOW] {
        planet.settle(viewer, 0.0);
        assert!(planet.drawn_over(viewer).len() == 1 && planet.drawn_over(viewer)[0].depth() > 3);
    }
}

#[test]
fn realising_stops_when_the_frame_is_out_of_time() {
    let mut planet = planet();
    let roots = planet.frame(LOW);
    planet.answer(&roots, 0.0);
    planet.streamer.update(LOW, planet.now, |_, _| ControlFlow::Break(()));
    assert_eq!(planet.streamer.resident_count(), 1);
}

#[test]
fn a_builder_that_resubmits_without_normals_every_frame_is_still_shown() {
    let mut planet = Planet::new(&SubmitQueue::new(), StreamSettings { max_depth: 0, ..small() });
    let roots = planet.frame(LOW);
    for step in 1..=9 {
        let raw = RawSubmission { normals: vec![], ..level(roots[0].handle, step as f32) };
        planet.queue.submit_raw(&raw).unwrap();
        planet.frame(LOW);
    }
    assert_eq!(planet.realised[&roots[0].id], 8.0);
}

#[test]
fn a_long_pause_does_not_pass_for_a_slow_builder() {
    let mut planet = Planet::new(&SubmitQueue::new(), StreamSettings { max_depth: 1, ..small() });
    let roots = planet.frame(LOW);
    planet.answer(&roots, 0.0);
    planet.now += Duration::from_secs(600);
    let ignored = planet.frame(LOW)[0];
    assert!((0..600).any(|_| planet.frame(LOW).contains(&ignored)));
}

#[test]
fn collision_chunks_surround_a_point_at_about_the_cell_size() {
    let mut planet = planet();
    planet.settle(LOW, 0.0);
    let near = planet.streamer.near(LOW, 20.0, 1.0);
    // 16 segments of 1 m make an edge of 16 m, which is depth 6.
    assert!(near.iter().all(|id| id.depth() == 6 && id.corners().centre().distance(UP) < 0.04));
    assert!(near.len() > 6 && near.contains(&planet.drawn_over(UP)[0].ancestor_at(6)));
    assert_eq!(near.iter().collect::<HashSet<_>>().len(), near.len());
    assert!(planet.streamer.near(UP * 1100.0, 20.0, 1.0).is_empty());
}

#[test]
fn a_mesh_lies_on_the_ground_faces_outwards_and_is_closed_by_its_skirt() {
    let id = crate::chunk(14, 5);
    let settings = StreamSettings { height_scale: 0.5, ..small() };
    let submission = validate_submission(&level(0, 0.25), 8).unwrap();
    for n in [1, 2, 16] {
        let grid = ChunkGrid::new(n);
        let mesh = grid.mesh(id, submission.surface(), &settings);
        assert_eq!(
            (grid.ground_triangles().len(), grid.triangles().len()),
            ((n * n) as usize, (n * n + 6 * n) as usize)
        );
        for corners in grid.ground_triangles() {
            let [a, b, c] = corners.map(|index| mesh.positions[index as usize].as_dvec3());
            assert!(
                ((mesh.origin + a).length() - 1125.0).abs() < 1e-4
                    && (b - a).cross(c - a).dot(mesh.origin) > 0.0
            );
        }
        let edges: HashSet<_> =
            grid.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        let open: Vec<_> = edges.iter().filter(|&&(a, b)| !edges.contains(&(b, a))).collect();
        assert!(
            open.len() == 3 * n as usize
                && open
                    .iter()
                    .all(|&&(a, _)| mesh.positions[a as usize].as_dvec3().dot(mesh.origin) < -1.0)
        );
    }
}
