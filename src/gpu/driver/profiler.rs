//! Timing dispatches by the device's own clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use wgpu::{BufferUsages, CommandEncoder, ComputePass, ComputePipeline, QuerySet};

use super::submission::Commands;
use crate::gpu::device::Gpu;
use crate::gpu::probe::Probe;
use crate::gpu::record::create_buffer;
use crate::schedule::GpuError;
use crate::schedule::sync::lock;

/// Each takes two queries. Metal allows few query sets at a time, so they are as large as may be.
const PASSES_PER_SET: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;

/// Times every dispatch of the bakes and the `Rebaker`s that are given its [`gpu`](Self::gpu).
///
/// ```no_run
/// use ovenbird::environment::{Settings, bake_payload, sky};
///
/// let profiler = ovenbird::gpu::Profiler::new(&ovenbird::Gpu::new()?)?;
/// bake_payload(&sky(1024)?, &Settings::default(), profiler.gpu())?;
/// for (shader, time) in profiler.take()?.by_label {
///     println!("{shader}: {time:?}");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Profiler {
    gpu: Gpu,
    timestamps: Arc<Timestamps>,
}

/// How long some dispatches took on the device.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceTimes {
    /// The time in each shader, in the order of first use.
    pub by_label: Vec<(String, Duration)>,
    /// From the start of the first dispatch to the end of the last, with the gaps between them.
    pub elapsed: Duration,
}

impl Profiler {
    /// Fails unless the device has `wgpu::Features::TIMESTAMP_QUERY`. [`Gpu::open`] asks for that
    /// where the adapter has it.
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(GpuError::NoTimestamps);
        }
        let timestamps =
            Arc::new(Timestamps { device: gpu.device.clone(), sets: Mutex::default() });
        Ok(Self { gpu: gpu.probed(timestamps.clone()), timestamps })
    }

    /// The same device, with a timed pass for each dispatch.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Waits for the dispatches recorded since the last call, and returns their times. Submit them first.
    pub fn take(&self) -> Result<DeviceTimes, GpuError> {
        let sets = std::mem::take(&mut *lock(&self.timestamps.sets));
        let mut passes = Vec::new();
        for set in sets {
            let ticks = self.gpu.catching_errors(|| self.resolve(&set))?;
            passes.extend(set.labels.into_iter().zip(ticks));
        }
        Ok(DeviceTimes::of(passes, self.gpu.queue.get_timestamp_period()))
    }

    fn resolve(&self, set: &TimedPasses) -> Result<Vec<[u64; 2]>, GpuError> {
        let mut ticks = vec![[0u64; 2]; set.labels.len()];
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        let buffer = create_buffer(&self.gpu.device, "timestamps", size_of_val(&ticks[..]), usage);
        let mut commands = Commands::new(&self.gpu);
        commands.encoder.resolve_query_set(&set.queries, 0..2 * ticks.len() as u32, &buffer, 0);
        commands.read_back(&buffer, vec![bytemuck::cast_slice_mut(&mut ticks)]);
        commands.submit().wait()?;
        Ok(ticks)
    }
}

impl DeviceTimes {
    /// From each pass's label, and the ticks at which it began and ended.
    fn of(passes: Vec<(String, [u64; 2])>, nanoseconds_per_tick: f32) -> Self {
        let between = |start: u64, end: u64| {
            let ticks = end.saturating_sub(start);
            Duration::from_nanos((ticks as f64 * f64::from(nanoseconds_per_tick)) as u64)
        };
        let first = passes.iter().map(|(_, [start, _])| *start).min().unwrap_or(0);
        let last = passes.iter().map(|(_, [_, end])| *end).max().unwrap_or(0);
        let mut by_label: Vec<(String, Duration)> = Vec::new();
        for (label, [start, end]) in passes {
            match by_label.iter_mut().find(|(known, _)| *known == label) {
                Some((_, total)) => *total += between(start, end),
                None => by_label.push((label, between(start, end))),
            }
        }
        Self { by_label, elapsed: between(first, last) }
    }
}

#[derive(Debug)]
struct Timestamps {
    device: wgpu::Device,
    sets: Mutex<Vec<TimedPasses>>,
}

/// Pass i writes queries 2 i and 2 i + 1.
#[derive(Debug)]
struct TimedPasses {
    queries: QuerySet,
    labels: Vec<String>,
}

impl Probe for Timestamps {
    fn begin_pass<'e>(
        &self,
        encoder: &'e mut CommandEncoder,
        label: &str,
        _pipeline: &ComputePipeline,
    ) -> ComputePass<'e> {
        let mut sets = lock(&self.sets);
        let with_room = sets.pop_if(|set| set.labels.len() < PASSES_PER_SET);
        let set = sets.push_mut(with_room.unwrap_or_else(|| TimedPasses {
            queries: self.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("timestamps"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * PASSES_PER_SET as u32,
            }),
            labels: Vec::new(),
        }));
        let first_query = 2 * set.labels.len() as u32;
        set.labels.push(label.to_owned());
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(label),
            timestamp_writes: Some(wgpu::ComputePassTimestampWrites {
                query_set: &set.queries,
                beginning_of_pass_write_index: Some(first_query),
                end_of_pass_write_index: Some(first_query + 1),
            }),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_scaled_and_summed_by_label() {
        let passes = [("leaves", [10, 15]), ("gather", [20, 40]), ("leaves", [41, 42])];
        let times = DeviceTimes::of(passes.map(|(label, ticks)| (label.into(), ticks)).into(), 2.0);
        let ns = Duration::from_nanos;
        assert_eq!(times.by_label, [("leaves".into(), ns(12)), ("gather".into(), ns(40))]);
        assert_eq!(times.elapsed, ns(64));
    }
}
