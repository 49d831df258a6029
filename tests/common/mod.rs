//! What all the test suites share.
#![allow(dead_code)]

pub mod energy;
pub mod mixed_jobs;
#[cfg(feature = "files")]
pub mod pictures;
pub mod probe;
pub mod skies;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use ovenbird::gpu::GpuError;
use ovenbird::{Gpu, RowScheduler, Threads};
use proptest::test_runner::{Config, RngSeed};

static GPU: LazyLock<Result<Gpu, GpuError>> = LazyLock::new(Gpu::new);

/// Says so once, past the harness's capture.
fn skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let line = format!("SKIPPED {test}: {reason}\n");
    if SAID.lock().unwrap().insert(line.clone()) {
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
}

/// The shared device. Having none is a failure under `scripts/test` and in CI.
pub fn gpu() -> Option<&'static Gpu> {
    let required =
        ["OVENBIRD_REQUIRE_GPU", "CI"].into_iter().any(|name| std::env::var_os(name).is_some());
    GPU.as_ref()
        .inspect_err(
            |error| if required { panic!("{error}") } else { skip("its GPU part has no adapter") },
        )
        .ok()
}

/// The CPU, and the GPU if there is one.
pub fn back_ends() -> Vec<(&'static str, &'static dyn RowScheduler)> {
    let mut back_ends: Vec<(_, &dyn RowScheduler)> = vec![("cpu", &Threads)];
    back_ends.extend(gpu().map(|gpu| ("gpu", gpu as &dyn RowScheduler)));
    back_ends
}

/// A folder of public test files, which are not part of the project.
pub fn test_data(folder: &str) -> Option<PathBuf> {
    let root = std::env::var_os("OVENBIRD_TEST_DATA");
    if root.is_none() {
        skip("OVENBIRD_TEST_DATA is not set");
    }
    root.map(|root| PathBuf::from(root).join(folder))
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A caller's own pool: three threads that take the rows from the last to the first.
pub struct BackwardsPool;

impl RowScheduler for BackwardsPool {
    fn for_each_row(&self, rows: usize, bake_row: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| {
            for worker in 0..3 {
                scope.spawn(move || (0..rows).rev().skip(worker).step_by(3).for_each(bake_row));
            }
        });
    }
}

/// A device that the test opens itself, as a renderer would, with wgpu's default limits.
pub fn own_device() -> Option<(wgpu::Device, wgpu::Queue)> {
    device_with(wgpu::Limits::default())
}

pub fn device_with(required_limits: wgpu::Limits) -> Option<(wgpu::Device, wgpu::Queue)> {
    gpu()?;
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    Some(pollster::block_on(adapter.request_device(&descriptor)).unwrap())
}
