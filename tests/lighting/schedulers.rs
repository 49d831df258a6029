//! The `RowScheduler` contract.

use std::ops::ControlFlow;
use std::sync::Mutex;

use ovenbird::environment::*;
use ovenbird::{RowScheduler, RunError, Serial, Threads};

use crate::common::{BackwardsPool, back_ends};
use crate::{METHODS, sized};

#[test]
fn every_cpu_schedule_gives_the_same_bytes() {
    let source = sky(512).unwrap();
    for settings in METHODS.map(|method| Settings { clamp: 20.0, ..sized(64, method) }) {
        let serial = bake_payload(&source, &settings, &Serial).unwrap();
        assert_eq!(serial, bake_payload(&source, &settings, &Threads).unwrap());
        assert_eq!(serial, bake_payload(&source, &settings, &BackwardsPool).unwrap());

        let bake = CubeBake::new(&source, &settings, &Serial).unwrap();
        let mut cubes = bake.blank_cubes();
        std::thread::scope(|scope| {
            for mut row in face_rows(&bake, &mut cubes) {
                let bake = &bake;
                scope.spawn(move || bake.compute_row(&mut row));
            }
        });
        assert_eq!(serial, serialise_payload(&cubes[0], &cubes[1..]).unwrap());
    }
}

#[test]
fn face_rows_cover_each_row_once() {
    let source = sky(64).unwrap();
    let bake = CubeBake::new(&source, &sized(32, Method::Tree), &Serial).unwrap();
    let mut cubes = bake.blank_cubes();
    let got: Vec<_> = face_rows(&bake, &mut cubes)
        .iter()
        .flat_map(|row| row.rows().map(|y| (row.cube(), row.face(), y)))
        .collect();
    let rows_of =
        |(cube, size)| (0..6).flat_map(move |face| (0..size).map(move |y| (cube, face, y)));
    assert_eq!(got, [16, 32, 16, 8].into_iter().enumerate().flat_map(rows_of).collect::<Vec<_>>());
}

#[test]
fn the_parts_are_those_of_the_whole() {
    let source = stars(300).unwrap();
    for (name, scheduler) in back_ends() {
        for settings in METHODS.map(|method| sized(32, method)) {
            let irradiance = compute_irradiance(&source, &settings, scheduler).unwrap();
            let mips = compute_prefilter(&source, &settings, scheduler).unwrap();
            assert_eq!(
                serialise_payload(&irradiance, &mips),
                bake_payload(&source, &settings, scheduler),
                "{name}"
            );
            assert!(prefilter_mip0(&source, &settings, scheduler).unwrap() == mips[0], "{name}");
        }
    }
}

#[test]
fn progress_reaches_the_end_in_steps() {
    for (name, scheduler) in back_ends() {
        let seen = Mutex::new(Vec::new());
        let watcher = |done| {
            seen.lock().unwrap().push(done);
            ControlFlow::Continue(())
        };
        bake_payload_watched(&sky(256).unwrap(), &sized(128, Method::Sampled), scheduler, &watcher)
            .unwrap();
        let seen = seen.into_inner().unwrap();
        let furthest = seen.iter().copied().fold(0.0, f32::max);
        assert!(
            seen.len() > 1 && seen[0] < 0.9 && (0.99..=1.0).contains(&furthest),
            "{name}: {seen:?}"
        );
    }
}

#[test]
fn a_watcher_cancels_and_the_scheduler_bakes_on() {
    let source = sky(256).unwrap();
    for (name, scheduler) in back_ends() {
        let cancelled = bake_payload_watched(&source, &Settings::default(), scheduler, &|_| {
            ControlFlow::Break(())
        });
        assert_eq!(cancelled, Err(RunError::Cancelled.into()), "{name}");
        bake_payload(&source, &sized(16, Method::Tree), scheduler).unwrap();
    }
}

#[test]
fn a_pool_that_drops_rows_is_an_error() {
    struct Careless;
    impl RowScheduler for Careless {
        fn for_each_row(&self, rows: usize, bake_row: &(dyn Fn(usize) + Sync)) {
            (1..rows).for_each(bake_row);
        }
    }
    let result = bake_payload(&sky(64).unwrap(), &sized(16, Method::Tree), &Careless);
    assert!(matches!(result, Err(EnvError::Run(RunError::RowsSkipped { skipped: 1, .. }))));
}
