//! A streamer as a game uses it: several viewers, morphs, and solid ground.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::time::Duration;

use ovenbird::glam::{DVec3, dvec3};
use ovenbird::terrain::*;
use ovenbird::{Serial, Unwatched};
use proptest::prelude::*;

use crate::common::seeded;
use crate::streaming::FRAME;
use crate::{EARTH, RADII, any_chunk, beside, chunk, land, sample};

const UP: DVec3 = dvec3(0.48, 0.6, 0.64);

pub struct Game {
    pub builder: Builder,
    pub streamer: Streamer,
    pub viewers: Vec<DVec3>,
    pub knows_edits: bool,
    anchors: Vec<Anchor>,
    solid: SolidGround,
    extra_pins: Vec<ChunkId>,
    morph_time: Duration,
    realised: HashSet<ChunkId>,
    queue: SubmitQueue,
    now: Duration,
}

impl Game {
    pub fn new(radius: f64, builder: Builder) -> Self {
        let queue = SubmitQueue::new();
        let height_scale = builder.height_scale();
        let settings = StreamSettings {
            radius,
            height_scale,
            tile_res: 16,
            screen_error: 0.04,
            max_depth: 20,
            ..Default::default()
        };
        Self {
            builder,
            streamer: Streamer::new(&queue, settings).unwrap(),
            viewers: Vec::new(),
            knows_edits: true,
            anchors: Vec::new(),
            solid: SolidGround::default(),
            extra_pins: Vec::new(),
            morph_time: Duration::ZERO,
            realised: HashSet::new(),
            queue,
            now: Duration::ZERO,
        }
    }

    /// Returns what it requested, which is answered by the next frame.
    fn frame(&mut self) -> Vec<ChunkId> {
        self.now += FRAME;
        self.solid.update(&self.anchors, 0.5, &self.streamer);
        let pinned = [self.solid.chunks(), &self.extra_pins].concat();
        let demand = Demand {
            viewers: &self.viewers,
            pinned: &pinned,
            whole_globe: true,
            keep_choice: self.streamer.pending() > 0 && self.now.as_millis().is_multiple_of(32),
            morph_time: self.morph_time,
        };
        let frame = self.streamer.update_for(&demand, self.now, |chunk| {
            self.realised.insert(chunk.id);
            ControlFlow::Continue(())
        });
        frame.evicted.iter().for_each(|id| assert!(self.realised.remove(id)));
        assert!(self.streamer.drawn().iter().all(|id| self.realised.contains(id)));

        let StreamSettings { radius, tile_res, height_scale, .. } = *self.streamer.settings();
        let edits = if self.knows_edits { self.streamer.edits().clone() } else { Edits::default() };
        let builder = self.builder.clone().with_edits(edits, radius);
        bake_into(&builder, &frame.requests, tile_res, &self.queue, &Serial, &Unwatched).unwrap();
        pack_into(&frame.unpacked, height_scale, &self.queue, &Serial, &Unwatched).unwrap();
        frame.requests.iter().map(|request| request.id).collect()
    }

    pub fn settle(&mut self) -> Vec<ChunkId> {
        let mut all = Vec::new();
        for _ in 0..2000 {
            let requested = self.frame();
            if requested.is_empty() && self.streamer.pending() == 0 && !self.streamer.is_morphing()
            {
                return all;
            }
            all.extend(requested);
        }
        panic!("the ground never became ready");
    }

    fn above(&self, direction: DVec3, metres: f64) -> DVec3 {
        let radius = self.streamer.settings().radius;
        direction.normalize()
            * (radius + sample(&self.builder, &[direction], radius)[0].elevation + metres)
    }

    fn is_solid_at(&self, position: DVec3) -> bool {
        self.solid.is_solid_at(position, |id| {
            self.streamer.current_surface(id).is_some() && self.solid.contains(id)
        })
    }

    /// The drawn depth in a direction, with the morph as its fraction.
    fn detail(&self, direction: DVec3) -> f32 {
        let finest = ChunkId::towards(direction, 20);
        let mut over = self
            .streamer
            .drawn()
            .iter()
            .zip(self.streamer.morphs())
            .filter(|(id, _)| id.overlaps(finest));
        let (id, morph) = over.next().expect("a hole");
        assert!(over.next().is_none(), "an overlap");
        f32::from(id.depth()) - 1.0 + morph
    }
}

#[test]
fn each_viewer_has_detail_and_the_rest_of_the_globe_is_coarse() {
    let mut game = Game::new(1000.0, land(1000.0));
    game.viewers = vec![game.above(UP, 2.0), game.above(DVec3::NEG_X, 2.0)];
    game.settle();
    assert!(game.detail(UP) >= 9.0 && game.detail(DVec3::NEG_X) >= 9.0);
    assert_eq!(game.detail(dvec3(1.0, -1.0, -1.0)), 1.0);
    let area: f64 = game.streamer.drawn().iter().map(|id| 0.25f64.powi(id.depth().into())).sum();
    assert_eq!(area, 20.0);
}

#[test]
fn detail_never_jumps_on_the_way_down_or_up_even_on_a_tight_budget() {
    for chunks in [900, 100_000] {
        let mut game = Game::new(1000.0, land(1000.0));
        let memory_budget = chunks * Surface::bytes_at(16);
        game.streamer
            .configure(StreamSettings { memory_budget, ..*game.streamer.settings() })
            .unwrap();
        game.morph_time = Duration::from_millis(400);
        game.viewers = vec![game.above(UP, 2000.0)];
        game.settle();
        let watched = [0.0, 3.0, 20.0, 150.0].map(|metres| beside(UP, [metres, 0.0], 1000.0));
        let mut details = watched.map(|at| game.detail(at));
        let mut deepest = 0f32;
        for frame in (0..600).chain((0..600).rev()) {
            game.viewers = vec![game.above(UP, 2000.0 * 0.001f64.powf(f64::from(frame) / 600.0))];
            game.frame();
            let before = std::mem::replace(&mut details, watched.map(|at| game.detail(at)));
            assert!(
                before.iter().zip(details).all(|(a, b)| (a - b).abs() < 0.35),
                "{before:?} to {details:?}"
            );
            deepest = deepest.max(details[0]);
        }
        assert!(deepest >= 8.0 && details[0] < 4.0, "{deepest} and {details:?}");
    }
}

#[test]
fn the_ground_under_an_anchor_is_solid_in_two_frames_and_stays_so_while_it_walks() {
    for radius in RADII {
        let mut game = Game::new(radius, land(radius));
        for step in 0..600 {
            let position = game.above(beside(UP, [0.15 * f64::from(step), 0.0], radius), 1.0);
            game.anchors = vec![Anchor { position, distance: 32.0 }];
            game.frame();
            assert_eq!(game.is_solid_at(position), step > 0, "step {step} at {radius}");
        }
        assert!(!game.is_solid_at(game.above(UP, 0.0)));
        let left_behind = ChunkId::towards(UP, game.solid.chunks()[0].depth());
        assert!(game.streamer.surface(left_behind).is_none());
    }
}

#[test]
fn a_long_collision_distance_is_honoured_or_the_shortfall_is_told() {
    let mut game = Game::new(EARTH, land(EARTH));
    game.anchors = vec![Anchor { position: game.above(UP, 1.0), distance: 500.0 }];
    game.settle();
    assert!(
        game.is_solid_at(beside(UP, [350.0, -350.0], EARTH)) && game.solid.shortfall().is_none()
    );
    assert!(!game.is_solid_at(beside(UP, [900.0, 0.0], EARTH)));
    let chunks = game.solid.chunks();
    assert!(chunks.iter().all(|a| chunks.iter().filter(|b| a.overlaps(**b)).count() == 1));

    game.streamer
        .configure(StreamSettings { memory_budget: 0, ..*game.streamer.settings() })
        .unwrap();
    game.anchors[0].distance = f64::INFINITY;
    game.settle();
    assert!(game.solid.shortfall().is_some() && game.solid.chunks().len() <= 1024);
    assert!(game.is_solid_at(UP));
}

#[test]
fn a_survey_reads_ground_that_no_viewer_sees() {
    let mut game = Game::new(EARTH, land(EARTH));
    let directions: Vec<_> = (0..700).map(|pick| chunk(25, pick).corners().centre()).collect();
    let mut survey = Survey::new(directions.clone(), 20);
    let surveyed = (0..100).find_map(|_| {
        game.extra_pins = survey.pins().collect();
        game.frame();
        survey.collect(&game.streamer)
    });
    for (got, expected) in surveyed.unwrap().iter().zip(sample(&game.builder, &directions, EARTH)) {
        assert!((got.elevation - expected.elevation).abs() < 0.02, "{got:?} and {expected:?}");
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn children_start_from_exactly_their_parents_mesh(id in any_chunk(), chunk_res in 1..9u32) {
        let settings = StreamSettings { radius: EARTH, chunk_res, height_scale: 0.0014, ..Default::default() };
        let surface = bake_chunks(&land(EARTH), &[id.corners()], 8, &Serial, &Unwatched).unwrap().remove(0);
        let grid = ChunkGrid::new(chunk_res);
        let triangles = |mesh: ChunkMesh| -> Vec<[DVec3; 3]> {
            let corner = |index: u32| mesh.origin + mesh.positions[index as usize].as_dvec3();
            grid.ground_triangles().iter().map(|triangle| triangle.map(corner)).collect()
        };
        let parent = triangles(grid.mesh(id, &surface, &settings));
        let tolerance = 1e-6 * id.corners().edge() * EARTH;
        let mut uses = HashMap::new();
        for child in id.children().unwrap() {
            for small in triangles(grid.mesh_on_parent(child, &surface, &settings)) {
                // Each corner is a corner of one large triangle, or the middle of an edge.
                let lies_in = |large: &[DVec3; 3]| small.iter().all(|corner| {
                    large.iter().any(|a| large.iter().any(|b| a.midpoint(*b).distance(*corner) < tolerance))
                });
                *uses.entry(parent.iter().position(lies_in).unwrap()).or_insert(0) += 1;
            }
        }
        prop_assert!(uses.len() == parent.len() && uses.values().all(|&count| count == 4));
    }
}
