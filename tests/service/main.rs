//! `Baker`, on the CPU and on a device.

#[path = "../common/mod.rs"]
mod common;
mod profiler;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use ovenbird::environment::{Method, Settings, bake_payload, sky};
use ovenbird::terrain::*;
use ovenbird::*;

fn bakers() -> Vec<Baker> {
    let backends = [Backend::Cpu].into_iter().chain(common::gpu().cloned().map(Backend::Gpu));
    backends.map(|backend| Baker::with_backend(backend).unwrap()).collect()
}

fn quick() -> Settings {
    Settings { size: 32, ..Settings::default() }
}

/// Minutes of work.
fn endless() -> Settings {
    Settings { size: 1024, method: Method::Sampled, samples: 32_768, ..Settings::default() }
}

fn requests(inbox: &Inbox, depth: u8) -> Vec<Request> {
    ChunkId::all_at(depth).filter_map(|id| Request::new(inbox.tag(), id)).collect()
}

fn noise() -> Builder {
    NoiseProvider::default().into()
}

fn until(mut holds: impl FnMut() -> bool) {
    for _ in 0..60_000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    panic!("it never came to hold");
}

#[test]
fn a_ticket_is_awaited_polled_or_blocked_on() {
    let source = Arc::new(sky(128).unwrap());
    for baker in bakers() {
        let expected =
            bake_payload(&source, &quick(), baker.backend().unwrap().scheduler()).unwrap();
        let [awaited, mut polled, blocked] =
            [(); 3].map(|()| baker.bake_environment(source.clone(), quick()).unwrap());
        assert_eq!(pollster::block_on(async { awaited.await.unwrap() }), expected);
        until(|| polled.try_take().is_some_and(|payload| payload.unwrap() == expected));
        assert_eq!((polled.progress(), polled.wait()), (1.0, Err(JobError::AlreadyTaken)));
        assert_eq!(blocked.wait().unwrap(), expected);
        let refused =
            baker.bake_environment(source.clone(), Settings { size: 3, ..quick() }).unwrap().wait();
        assert!(matches!(refused, Err(JobError::Environment(_))));
    }
}

#[test]
fn chunks_reach_the_queue_on_a_callers_own_device_too() {
    let borrowed =
        common::own_device().map(|(device, queue)| Baker::from_device(device, queue).unwrap());
    for baker in bakers().into_iter().chain(borrowed) {
        let queue = SubmitQueue::new();
        let inbox = queue.open(64, 100).unwrap();
        assert_eq!(
            baker.bake_chunks(&noise(), requests(&inbox, 1), 64, queue.clone()).unwrap().wait(),
            Ok(80)
        );
        let last = inbox.drain().pop().unwrap();
        let direct = bake_chunks(
            &noise(),
            &[last.id().corners()],
            64,
            baker.backend().unwrap().scheduler(),
            &Unwatched,
        )
        .unwrap();
        assert!(*last.surface() == direct[0]);

        let raw = RawSubmission {
            handle: last.handle(),
            heights: direct[0].heights().to_vec(),
            colors: vec![[0.0; 4]; 4096],
            normals: vec![],
        };
        queue.submit_raw(&raw).unwrap();
        assert_eq!(baker.pack_normals(inbox.drain(), 0.1, queue.clone()).unwrap().wait(), Ok(1));
        assert!(inbox.drain()[0].surface().normals().is_some());
    }
}

#[test]
fn chunks_pass_a_long_lighting_bake_which_then_cancels() {
    for baker in bakers() {
        let mut lighting = baker.bake_environment(sky(64).unwrap(), endless()).unwrap();
        until(|| lighting.progress() > 0.0);
        let queue = SubmitQueue::new();
        let inbox = queue.open(8, 100).unwrap();
        assert_eq!(
            baker.bake_chunks(&noise(), requests(&inbox, 0), 8, queue.clone()).unwrap().wait(),
            Ok(20)
        );
        assert!(lighting.try_take().is_none());
        lighting.cancel();
        assert_eq!(lighting.try_take(), Some(Err(RunError::Cancelled.into())));
        baker.bake_environment(sky(64).unwrap(), quick()).unwrap().wait().unwrap();
    }
}

#[test]
fn a_full_lane_pushes_back_and_cancelling_makes_room() {
    let baker = Baker::new(BackendChoice::Cpu).unwrap();
    let ((release, held), (starts, started)) = (mpsc::channel::<()>(), mpsc::channel());
    let blocker =
        baker.submit(JobKind::Lighting, move |_, _| Ok((starts.send(()), held.recv()))).unwrap();
    started.recv().unwrap();
    let submit = || baker.submit(JobKind::Lighting, |_, _| Ok(7));
    let mut waiting: Vec<_> = std::iter::from_fn(|| submit().ok()).collect();
    assert_eq!((waiting.len(), submit().unwrap_err()), (64, Busy { capacity: 64 }));
    waiting.remove(3).cancel();
    waiting.push(submit().unwrap());
    drop(release);
    assert!(blocker.wait().is_ok() && waiting.into_iter().all(|ticket| ticket.wait() == Ok(7)));
}

#[test]
fn dropping_the_service_resolves_every_ticket() {
    for baker in bakers() {
        let queue = SubmitQueue::new();
        let inbox = queue.open(8, 1).unwrap();
        let lighting =
            [(); 3].map(|()| baker.bake_environment(sky(64).unwrap(), endless()).unwrap());
        let stuck = [(); 5]
            .map(|()| baker.bake_chunks(&noise(), requests(&inbox, 2), 8, queue.clone()).unwrap());
        until(|| inbox.queued() == 1 && lighting[0].progress() > 0.0);
        drop(baker);
        assert!(
            lighting
                .into_iter()
                .all(|mut ticket| ticket.try_take() == Some(Err(JobError::ShutDown)))
        );
        assert!(
            stuck.into_iter().all(|mut ticket| ticket.try_take() == Some(Err(JobError::ShutDown)))
        );
    }
}

#[test]
fn a_panic_fails_its_own_ticket_only() {
    let baker = Baker::new(BackendChoice::Cpu).unwrap();
    let panicked = baker.submit::<()>(JobKind::Lighting, |_, _| panic!("on purpose")).unwrap();
    assert_eq!(panicked.wait(), Err(JobError::Panicked("on purpose".into())));
    baker.bake_environment(sky(64).unwrap(), quick()).unwrap().wait().unwrap();
}

#[test]
fn a_users_wgsl_takes_any_adapter_under_auto_and_none_under_cpu() {
    let builder = WgslBuilder::new(include_str!("../../examples/dunes.wgsl")).unwrap().into();
    let queue = SubmitQueue::new();
    let inbox = queue.open(8, 100).unwrap();
    let bake = |choice| {
        Baker::new(choice).map(|baker| {
            baker.bake_chunks(&builder, requests(&inbox, 0), 8, queue.clone()).unwrap().wait()
        })
    };
    assert_eq!(bake(BackendChoice::Cpu).unwrap(), Err(RunError::NeedsGpu.into()));
    if common::gpu().is_some() {
        assert_eq!(bake(BackendChoice::Auto).unwrap(), Ok(20));
    }
}

#[test]
fn a_lost_device_of_the_callers_fails_its_tickets_by_name() {
    let Some((device, queue)) = common::own_device() else { return };
    let baker = Baker::from_device(device.clone(), queue).unwrap();
    // The job's own thread destroys it, since wgpu panics if another is reading a buffer just then.
    let running = baker.submit(JobKind::Lighting, move |scheduler, _| {
        let lose_it = |done| {
            if done > 0.0 {
                device.destroy();
            }
            std::ops::ControlFlow::Continue(())
        };
        Ok(environment::bake_payload_watched(&sky(64)?, &endless(), scheduler, &lose_it)?)
    });
    let running = running.unwrap();
    for ticket in [running, baker.bake_environment(sky(64).unwrap(), quick()).unwrap()] {
        let outcome = ticket.wait();
        assert!(
            matches!(outcome, Err(JobError::Run(RunError::Gpu(gpu::GpuError::Lost(_))))),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_lost_device_of_the_bakers_own_is_replaced_and_the_job_run_again() {
    if common::gpu().is_none() {
        return;
    }
    let (baker, source) = (Baker::new(BackendChoice::Gpu).unwrap(), sky(64).unwrap());
    let expected = baker.bake_environment(source.clone(), quick()).unwrap().wait().unwrap();
    let Backend::Gpu(first) = baker.backend().unwrap() else { panic!("it is on the CPU") };
    let losing = baker.submit(JobKind::Lighting, move |scheduler, _| {
        let lose_it = |_| {
            first.device().destroy();
            std::ops::ControlFlow::Continue(())
        };
        environment::bake_payload_watched(&source, &Settings::default(), scheduler, &lose_it)?;
        Ok(bake_payload(&source, &quick(), scheduler)?)
    });
    assert_eq!(losing.unwrap().wait().unwrap(), expected);
}

#[test]
fn a_buffer_that_the_device_refuses_fails_its_own_ticket_only() {
    let limits = wgpu::Limits {
        max_buffer_size: 1 << 20,
        max_storage_buffer_binding_size: 1 << 20,
        ..Default::default()
    };
    let Some((device, queue)) = common::device_with(limits) else { return };
    let baker = Baker::from_device(device, queue).unwrap();
    let refusal = baker.bake_environment(sky(512).unwrap(), quick()).unwrap().wait().unwrap_err();
    assert!(refusal.to_string().contains("1048576"), "{refusal}");
    let queue = SubmitQueue::new();
    let inbox = queue.open(8, 100).unwrap();
    assert_eq!(
        baker.bake_chunks(&noise(), requests(&inbox, 0), 8, queue.clone()).unwrap().wait(),
        Ok(20)
    );
}

#[test]
fn a_users_wgsl_is_not_run_again_on_a_new_device() {
    if common::gpu().is_none() {
        return;
    }
    let (baker, mut runs) = (Baker::new(BackendChoice::Gpu).unwrap(), 0);
    let lost = RunError::Gpu(gpu::GpuError::Lost("a watchdog".into()));
    let reported = lost.clone();
    let ticket = baker.submit(JobKind::WgslChunks, move |_, _| {
        runs += 1;
        if runs == 1 { Err(reported.clone().into()) } else { Ok(()) }
    });
    assert_eq!(ticket.unwrap().wait(), Err(lost.into()));
    baker.bake_environment(sky(64).unwrap(), quick()).unwrap().wait().unwrap();
}

#[test]
fn a_thousand_mixed_jobs_from_eight_threads_all_resolve() {
    let source = Arc::new(sky(32).unwrap());
    for baker in bakers() {
        let lighting = Settings {
            size: 16,
            irradiance_size: 8,
            method: Method::Sampled,
            samples: 4,
            ..quick()
        };
        common::mixed_jobs::run(&baker, &source, lighting, 8);
    }
}
