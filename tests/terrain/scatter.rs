//! The places of trees and rocks.

use ovenbird::glam::{DVec3, Vec3, dvec3};
use ovenbird::terrain::*;

use crate::edits::edits;
use crate::game::Game;
use crate::{RADII, beside, land, sample};

const UP: DVec3 = dvec3(0.48, 0.6, 0.64);

/// Bakes what the field asks for round a point. Returns how many cells that was.
fn fill(field: &mut ScatterField, game: &Game, position: DVec3) -> usize {
    let layer = *field.layer();
    let radius = game.streamer.settings().radius;
    let builder = game.builder.clone().with_edits(game.streamer.edits().clone(), radius);
    field.update(&[Anchor { position, distance: layer.distance }], &game.streamer);
    let mut cells = 0;
    while let Some(request) = field.next_request() {
        let spots = layer.spots(request.0, radius);
        let directions: Vec<_> = spots.iter().map(|spot| spot.direction).collect();
        assert!(field.store(
            request,
            layer.instances(&spots, &sample(&builder, &directions, radius), radius)
        ));
        cells += 1;
    }
    assert!(field.is_complete());
    cells
}

fn near(field: &ScatterField, position: DVec3, distance: f64) -> Vec<Instance> {
    let found = field.instances_near(Anchor { position, distance });
    let mut all: Vec<_> = found.map(|(cell, index)| field.instances(cell)[index]).collect();
    all.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
    all
}

fn standing(radius: f64, builder: Builder, up: DVec3) -> (Game, DVec3) {
    let position = up * (radius + sample(&builder, &[up], radius)[0].elevation);
    let mut game = Game::new(radius, builder);
    game.viewers = vec![position + up * 20.0];
    game.settle();
    (game, position)
}

#[test]
fn the_density_holds_anywhere_and_no_place_depends_on_the_viewer() {
    let corner = ChunkId::towards(UP, 0).corners().at_radius(1.0)[0];
    let middle = ChunkId::towards(UP, 0).corners().centre();
    for (radius, up) in RADII.into_iter().zip([corner, middle, UP]) {
        let (game, position) = standing(radius, land(radius), up);
        let layer = ScatterLayer { density: 0.11, distance: 120.0, ..ScatterLayer::default() };
        let mut field = ScatterField::new(layer, radius).unwrap();
        assert!(fill(&mut field, &game, position) < 60);
        let all = near(&field, position, 100.0);
        let expected = 0.11 * std::f64::consts::PI * 1e4;
        assert!((all.len() as f64 / expected - 1.0).abs() < 0.04, "{} at {radius}", all.len());
        assert!(
            all.iter()
                .all(|it| (it.rotation * Vec3::Y).dot(it.position.normalize().as_vec3()) > 0.9999)
        );

        let mut other =
            ScatterField::new(ScatterLayer { distance: 500.0, ..layer }, radius).unwrap();
        fill(&mut other, &game, beside(up, [150.0, 40.0], radius) * position.length());
        assert_eq!(near(&other, position, 100.0), all);
    }
}

#[test]
fn instances_keep_their_limits_and_follow_an_edit() {
    let level: Builder = HeightMap::new(4, 2, vec![0.0; 8]).unwrap().into();
    let (mut game, position) = standing(1000.0, level, UP);
    let layer = ScatterLayer {
        density: 1.0,
        distance: 60.0,
        elevation: [-0.5, 4.0],
        slope: [0.0, 0.3],
        ..ScatterLayer::default()
    };
    let mut field = ScatterField::new(layer, 1000.0).unwrap();
    let cells = fill(&mut field, &game, position);
    let before = near(&field, position, 30.0);

    let too_high = beside(UP, [18.0, 0.0], 1000.0);
    game.streamer
        .set_edits(edits([(UP, 8.0, Change::Raise(3.0)), (too_high, 8.0, Change::Raise(5.0))]))
        .unwrap();
    assert!(fill(&mut field, &game, position) * 2 < cells);
    let after = near(&field, position, 30.0);
    let within = |all: &[Instance], centre: DVec3, metres: std::ops::Range<f64>| -> Vec<f64> {
        let inside = all
            .iter()
            .filter(|it| metres.contains(&(it.position.normalize().distance(centre) * 1000.0)));
        inside.map(|it| (it.position.length() - 1000.0).round()).collect()
    };
    assert_eq!(within(&after, UP, 0.0..2.0), vec![3.0; within(&before, UP, 0.0..2.0).len().max(1)]);
    assert!(
        within(&after, UP, 4.0..6.0).is_empty() && within(&after, too_high, 0.0..2.0).is_empty()
    );
    assert_eq!(within(&after, UP, 8.0..10.0), within(&before, UP, 8.0..10.0));
}

#[test]
fn too_many_instances_are_refused_with_the_limit() {
    let error = ScatterLayer { density: 10.0, ..ScatterLayer::default() }.check().unwrap_err();
    assert!(
        error.to_string().contains("density, at its distance, is 10; the range is 0 to 0.88"),
        "{error}"
    );
}
