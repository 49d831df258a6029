use std::collections::HashMap;

use ovenbird::Serial;
use ovenbird::terrain::*;

use crate::{chunk, level};

fn handle(inbox: &Inbox, pick: u64) -> i64 {
    handle_encode(inbox.tag(), chunk(12, pick)).unwrap()
}

#[test]
fn validation_zeroes_packs_and_names_the_array() {
    let mut raw = RawSubmission { normals: vec![], ..level(0, -2.5) };
    raw.heights[..3].copy_from_slice(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY]);
    raw.colors[0] = [0.5, 7.0, f32::NAN, 0.0];
    let submission = validate_submission(&raw, 8).unwrap();
    let surface = submission.surface();
    assert_eq!(
        (&surface.heights()[..4], surface.colors()[0], surface.normals()),
        (&[0.0, 0.0, 0.0, -2.5][..], [128, 255, 0, 255], None)
    );

    assert_eq!(
        validate_submission(&raw, 9).unwrap_err().to_string(),
        "heights has 64 entries where tile_res needs 81"
    );
    raw.normals = vec![Default::default(); 3];
    assert_eq!(
        validate_submission(&raw, 8),
        Err(SubmitError::WrongLength { array: "normals", got: 3, expected: 64 })
    );
    assert_eq!(validate_submission(&level(-1, 0.0), 8), Err(SubmitError::BadHandle(-1)));
}

#[test]
fn a_full_queue_says_so_gives_the_surface_back_and_still_takes_a_replacement() {
    let queue = SubmitQueue::new();
    let inbox = queue.open(8, 2).unwrap();
    let surface =
        |pick, height| validate_submission(&level(handle(&inbox, pick), height), 8).unwrap();
    queue.submit(surface(0, 1.0)).and(queue.submit(surface(1, 1.0))).unwrap();
    let refusal = queue.submit(surface(2, 1.0)).unwrap_err();
    assert_eq!(refusal.error, SubmitError::Full(2));
    queue.submit(surface(0, 5.0)).unwrap();
    assert_eq!(
        inbox.drain().iter().map(|s| s.surface().heights()[0]).collect::<Vec<_>>(),
        [1.0, 5.0]
    );
    queue.submit(refusal.submission).unwrap();
    assert_eq!(inbox.queued(), 1);
}

#[test]
fn an_answer_that_went_for_normals_cannot_overtake_a_newer_one() {
    let queue = SubmitQueue::new();
    let inbox = queue.open(8, 8).unwrap();
    queue.submit_raw(&RawSubmission { normals: vec![], ..level(handle(&inbox, 0), 1.0) }).unwrap();
    let coarse = inbox.drain();
    queue.submit_raw(&level(handle(&inbox, 0), 2.0)).unwrap();
    pack_into(&coarse, 1.0, &queue, &Serial, &ovenbird::Unwatched).unwrap();
    assert_eq!(
        inbox.drain().iter().map(|s| s.surface().heights()[0]).collect::<Vec<_>>(),
        [1.0, 2.0]
    );
}

#[test]
fn the_cpu_pool_waits_for_room_and_loses_nothing() {
    let queue = SubmitQueue::new();
    let inbox = queue.open(8, 3).unwrap();
    let requests: Vec<_> =
        ChunkId::all_at(1).filter_map(|id| Request::new(inbox.tag(), id)).collect();
    let mut arrived = Vec::new();
    std::thread::scope(|scope| {
        let baking = scope.spawn(|| {
            BakePool::new(2).unwrap().bake(&NoiseProvider::default().into(), &requests, 8, &queue)
        });
        while !baking.is_finished() || inbox.queued() > 0 {
            arrived.extend(inbox.drain().iter().map(Submission::handle));
        }
        assert_eq!(baking.join().unwrap(), Ok(80));
    });
    assert_eq!(arrived, requests.iter().map(|request| request.handle).collect::<Vec<_>>());
}

#[test]
fn eight_threads_submit_100_000_surfaces_good_and_bad() {
    const CAPACITY: usize = 200;
    let queue = SubmitQueue::new();
    let planets = [0, 1].map(|_| queue.open(8, CAPACITY).unwrap());
    let gone = queue.open(8, 1).unwrap().tag();
    assert!(planets[0].tag() != planets[1].tag());

    // Each thread has chunks of its own, so "the last" is defined. Height 1 carries a serial number.
    let produce = |thread: u64| {
        let mut last_valid = HashMap::new();
        for serial in 0..12_500u64 {
            let dice = (serial * 8 + thread).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
            let planet = (dice & 1) as usize;
            let pick = thread * 100 + (dice >> 1) % 100;
            let mut raw = level(handle(&planets[planet], pick), serial as f32);
            raw.heights[0] = f32::NAN;
            let expected = match (dice >> 12) % 10 {
                0 => {
                    raw.handle = handle_encode(gone, chunk(12, pick)).unwrap();
                    Err(SubmitError::ForeignTag(gone))
                }
                1 => {
                    raw.colors.pop();
                    Err(SubmitError::WrongLength { array: "colors", got: 63, expected: 64 })
                }
                _ => Ok(()),
            };
            let mut attempts = std::iter::repeat_with(|| queue.submit_raw(&raw))
                .inspect(|_| std::thread::yield_now());
            assert_eq!(
                attempts.find(|result| *result != Err(SubmitError::Full(CAPACITY))).unwrap(),
                expected
            );
            if expected.is_ok() {
                last_valid.insert((planet, raw.handle), serial as f32);
            }
        }
        last_valid
    };

    let mut arrived = HashMap::new();
    let expected: HashMap<_, _> = std::thread::scope(|scope| {
        let producers: Vec<_> = (0..8).map(|thread| scope.spawn(move || produce(thread))).collect();
        while producers.iter().any(|producer| !producer.is_finished())
            || planets.iter().any(|inbox| inbox.queued() > 0)
        {
            std::thread::sleep(std::time::Duration::from_micros(500));
            for (planet, inbox) in planets.iter().enumerate() {
                let drained = inbox.drain();
                assert!(drained.len() <= CAPACITY);
                for submission in drained {
                    assert_eq!(submission.surface().heights()[0], 0.0);
                    arrived
                        .insert((planet, submission.handle()), submission.surface().heights()[1]);
                }
            }
        }
        producers.into_iter().flat_map(|producer| producer.join().unwrap()).collect()
    });
    assert!(expected.len() > 1500 && arrived == expected);
    assert_eq!(
        planets[0].take_faults(),
        [SubmitError::WrongLength { array: "colors", got: 63, expected: 64 }]
    );
}

#[test]
fn requests_that_an_edit_has_overtaken_are_not_baked() {
    let queue = SubmitQueue::new();
    let gone = queue.open(8, 1).unwrap().tag();
    // The CPU would refuse this builder, were it run.
    let builder = WgslBuilder::new("fn height(dir: vec3f) -> f32 { return 0.0; }").unwrap().into();
    assert_eq!(
        bake_into(
            &builder,
            &[Request::new(gone, chunk(0, 0)).unwrap()],
            8,
            &queue,
            &Serial,
            &ovenbird::Unwatched
        ),
        Ok(0)
    );
}
