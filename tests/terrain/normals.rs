use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use ovenbird::glam::{DVec3, Vec3};
use ovenbird::terrain::*;
use ovenbird::{RunError, Serial, Threads};
use proptest::prelude::*;

use crate::common::{BackwardsPool, back_ends, gpu, seeded};
use crate::{any_chunk, chunk, degrees_off, largest_step, triangle, true_normal};

const SCALE: f32 = 0.25;

/// A sine with a slope of 0.5 and a wavelength of 38 texels: its heights, and its true normals.
fn wave(corners: Corners, n: u32, heading: f64) -> (Vec<f32>, Vec<(usize, DVec3)>) {
    let (east, north) = corners.centre().any_orthonormal_pair();
    let wavenumber = std::f64::consts::TAU / (38.0 * corners.edge() / f64::from(n));
    let along = (east * heading.cos() + north * heading.sin()) * wavenumber;
    let amplitude = 0.5 / wavenumber / f64::from(SCALE);
    // A value that would show if a texel beyond the diagonal were read.
    let mut heights = vec![1e9; (n * n) as usize];
    let normals = triangle(corners, n).map(|(index, direction)| {
        let (sin, cos) = (along.dot(direction) + heading).sin_cos();
        heights[index] = (amplitude * sin) as f32;
        (index, true_normal(direction, amplitude * sin, along * amplitude * cos, SCALE.into()))
    });
    let normals = normals.collect();
    (heights, normals)
}

#[test]
fn finite_differences_match_analytic_normals_on_every_texel() {
    for n in [32, 33, 64, 101, 256] {
        let chunks: Vec<_> = (0..=20)
            .flat_map(|depth| (0..4).map(move |pick| chunk(depth, pick + u64::from(n)).corners()))
            .collect();
        let waves: Vec<_> = (0..)
            .zip(&chunks)
            .map(|(index, &corners)| wave(corners, n, f64::from(index)))
            .collect();
        let jobs: Vec<_> = chunks
            .iter()
            .zip(&waves)
            .map(|(&corners, (heights, _))| NormalJob { corners, heights, supplied: None })
            .collect();
        for (name, scheduler) in back_ends() {
            for (index, (packed, (_, expected))) in pack_normals_batch(&jobs, n, SCALE, scheduler)
                .unwrap()
                .iter()
                .zip(&waves)
                .enumerate()
            {
                let errors: Vec<_> = expected
                    .iter()
                    .map(|&(texel, normal)| degrees_off(packed[texel], normal))
                    .collect();
                let mean = errors.iter().sum::<f64>() / errors.len() as f64;
                let max = errors.into_iter().fold(0.0, f64::max);
                assert!(
                    mean <= 0.3 && max <= 2.0,
                    "{name}, tile_res {n}, depth {}: mean {mean}, max {max}",
                    index / 4
                );
            }
        }
    }
}

#[test]
fn the_smallest_and_largest_tiles_in_either_winding() {
    let [a, b, c] = chunk(3, 1).corners().at_radius(7.0);
    for (n, corners) in
        [8, 9, 1023, 1024].into_iter().zip([[a, b, c], [a, c, b]].into_iter().cycle())
    {
        let corners = Corners::new(corners).unwrap();
        let (heights, expected) = wave(corners, n, 1.0);
        for (name, scheduler) in back_ends() {
            let packed = &pack_normals_batch(
                &[NormalJob { corners, heights: &heights, supplied: None }; 2],
                n,
                SCALE,
                scheduler,
            )
            .unwrap()[1];
            assert!(
                expected.iter().all(|&(texel, normal)| degrees_off(packed[texel], normal) <= 2.0),
                "{name} {n}"
            );
        }
    }
}

#[test]
fn a_texel_beyond_the_diagonal_takes_the_nearest_normal_on_it() {
    let corners = chunk(1, 0).corners();
    let n = 21;
    let packed = fd_normals(&corners, n, SCALE, &wave(corners, n, 2.0).0).unwrap();
    let at = |x: usize, y: usize| packed[y * 21 + x];
    assert_eq!(
        [at(20, 20), at(20, 2), at(6, 20), at(12, 10)],
        [at(10, 10), at(19, 1), at(3, 17), at(11, 9)]
    );
}

#[test]
fn supplied_normals_are_normalised_and_useless_ones_become_radial() {
    let corners =
        Corners::new([DVec3::Z, DVec3::new(1e-4, 0.0, 1.0), DVec3::new(0.0, 1e-4, 1.0)]).unwrap();
    let mut supplied = vec![Vec3::new(-6.0, 0.0, 8.0); 64];
    supplied[1..4].copy_from_slice(&[Vec3::ZERO, Vec3::NAN, Vec3::INFINITY]);
    for (name, scheduler) in back_ends() {
        let job = NormalJob { corners, heights: &[0.0; 64], supplied: Some(&supplied) };
        let packed = pack_normals_batch(&[job], 8, 1.0, scheduler).unwrap().remove(0);
        assert!(
            largest_step(&packed[..1], &[[51, 128, 230, 255]]) <= 1 && packed[63] == packed[0],
            "{name}"
        );
        assert_eq!(packed[1..4], [[128, 128, 255, 255]; 3], "{name}");
    }
    let short = pack_normals(&corners, 8, 1.0, &[0.0; 64], Some(&supplied[1..]));
    assert_eq!(
        short,
        Err(SubmitError::WrongLength { array: "normals", got: 63, expected: 64 }.into())
    );
}

#[test]
fn a_watcher_cancels_a_batch_before_its_end() {
    let heights = vec![0.0; 512 * 512];
    let jobs =
        [NormalJob { corners: chunk(3, 0).corners(), heights: &heights, supplied: None }; 64];
    for (name, scheduler) in back_ends() {
        let most_percent = AtomicUsize::new(0);
        let stop = |done: f32| {
            most_percent.fetch_max((done * 100.0) as usize, Ordering::Relaxed);
            ControlFlow::Break(())
        };
        let packed = pack_normals_batch_watched(&jobs, 512, 1.0, scheduler, &stop);
        assert!(packed == Err(RunError::Cancelled.into()), "{name}");
        assert!(most_percent.into_inner() < 100, "{name}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_scheduler_agrees_on_rough_heights(ids in prop::collection::vec(any_chunk(), 1..5), n in 8..50u32, noise in prop::collection::vec(-1f32..1.0, 97)) {
        let field = |id: &ChunkId| noise.iter().cycle().take((n * n) as usize).map(|h| h * id.corners().edge() as f32 / n as f32).collect::<Vec<_>>();
        let fields: Vec<_> = ids.iter().map(field).collect();
        let supplied: Vec<_> = (0..n * n).map(|i| Vec3::from_slice(&noise[i as usize % 90..])).collect();
        let job = |(index, (id, heights))| NormalJob { corners: ChunkId::corners(id), heights, supplied: (index == 1).then_some(&supplied[..]) };
        let jobs: Vec<_> = ids.iter().copied().zip(fields.iter().map(Vec::as_slice)).enumerate().map(job).collect();

        let serial = pack_normals_batch(&jobs, n, 0.7, &Serial).unwrap();
        prop_assert!(serial == pack_normals_batch(&jobs, n, 0.7, &Threads).unwrap());
        prop_assert!(serial == pack_normals_batch(&jobs, n, 0.7, &BackwardsPool).unwrap());
        if let Some(gpu) = gpu() {
            prop_assert!(largest_step(&serial.concat(), &pack_normals_batch(&jobs, n, 0.7, gpu).unwrap().concat()) <= 1);
        }
    }
}
