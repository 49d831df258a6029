use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use futures::channel::oneshot;
use wgpu::{Buffer, BufferUsages, BufferView, CommandEncoder};

use super::{Dispatch, Gpu, GpuError};
use crate::schedule::Rows;
use crate::schedule::progress::Meter;
use crate::{Cost, RunError};

/// The last thing that a slice writes. Metal reports work that its watchdog ended as done.
const RECEIPT: [u8; 4] = *b"done";

/// A device, as the WGSL form of a [`Kernel`](super::Kernel) sees it.
///
/// Work goes to the device in slices. One slice runs while the next is recorded and the last is
/// copied out, so a job never has more than two in the queue and other jobs get their turn.
pub(crate) struct Job<'a> {
    gpu: &'a Gpu,
    meter: Arc<Meter<'a>>,
    recording: Slice<'a>,
    encoder: Option<CommandEncoder>,
    running: Option<Submitted<'a>>,
}

#[derive(Default)]
struct Slice<'a> {
    cost: Cost,
    /// Staging buffers, each with the memory that its bytes fill in turn.
    readbacks: Vec<(Buffer, Vec<&'a mut [u8]>)>,
}

struct Submitted<'a> {
    cost: Cost,
    index: Option<wgpu::SubmissionIndex>,
    receipt: Mapping,
    readbacks: Vec<(Mapping, Vec<&'a mut [u8]>)>,
}

impl<'a> Job<'a> {
    /// The most that a kernel should pass through one buffer where it is free to choose.
    pub(crate) const BAND_BYTES: usize = 16 << 20;

    pub(crate) fn new(gpu: &'a Gpu, meter: Meter<'a>) -> Self {
        Self { gpu, meter: meter.into(), recording: Slice::default(), encoder: None, running: None }
    }

    pub(crate) fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    /// The CPU's threads, for what is quicker done than uploaded.
    pub(crate) fn rows(&self) -> Rows<'a> {
        Rows::metered(self.gpu, self.meter.clone())
    }

    pub(crate) fn encoder(&mut self) -> &mut CommandEncoder {
        self.encoder
            .get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    pub(crate) fn record(&mut self, dispatches: &[Dispatch]) {
        Dispatch::record_all(dispatches, self.encoder());
    }

    /// Has the start of `buffer` fill `targets`, one after another, by the end of the job.
    pub(crate) fn read_back(&mut self, buffer: &Buffer, targets: Vec<&'a mut [u8]>) {
        let staging = self.stage(buffer, targets.iter().map(|target| target.len()).sum());
        self.recording.readbacks.push((staging, targets));
    }

    /// Accounts for what was just recorded, and ends the slice if it is half full: a kernel keeps
    /// each piece of work within [`Gpu::slice_cost`].
    pub(crate) fn spent(&mut self, cost: Cost) -> Result<(), RunError> {
        self.recording.cost += cost;
        let staged: u64 = self.recording.readbacks.iter().map(|(staging, _)| staging.size()).sum();
        if self.recording.cost * 2 >= self.gpu.slice_cost() || staged * 2 >= Self::BAND_BYTES as u64
        {
            self.end_slice()?;
        }
        Ok(())
    }

    /// Submits what is recorded, then waits for the slice before it.
    pub(crate) fn end_slice(&mut self) -> Result<(), RunError> {
        if self.encoder.is_none() {
            return Ok(());
        }
        let receipt = self.stage(&self.gpu.upload("receipt", &RECEIPT), RECEIPT.len());
        let Slice { cost, readbacks } = std::mem::take(&mut self.recording);
        let index = self.gpu.queue.submit(self.encoder.take().map(CommandEncoder::finish));
        let readbacks =
            readbacks.into_iter().map(|(staging, targets)| (Mapping::of(staging), targets));
        let submitted = Submitted {
            cost,
            index,
            receipt: Mapping::of(receipt),
            readbacks: readbacks.collect(),
        };
        self.running.replace(submitted).map_or(Ok(()), |earlier| self.collect(earlier))
    }

    pub(crate) fn finish(mut self) -> Result<(), RunError> {
        self.end_slice()?;
        self.running.take().map_or(Ok(()), |last| self.collect(last))
    }

    fn stage(&mut self, buffer: &Buffer, bytes: usize) -> Buffer {
        let staging =
            self.gpu.buffer("readback", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        self.encoder().copy_buffer_to_buffer(buffer, 0, &staging, 0, bytes as u64);
        staging
    }

    fn collect(&self, slice: Submitted<'a>) -> Result<(), RunError> {
        let wait = wgpu::PollType::Wait { submission_index: slice.index, timeout: None };
        // wgpu panics if the driver reports the loss during a wait.
        catch_unwind(AssertUnwindSafe(|| self.gpu.device.poll(wait)))
            .map_err(|_| lost("its driver reset it"))?
            .map_err(lost)?;
        if slice.receipt.read(|bytes| bytes[..] != RECEIPT)? {
            return Err(lost("its driver ended the work early").into());
        }
        for (mapping, targets) in slice.readbacks {
            mapping.read(|bytes| {
                let mut rest = &bytes[..];
                for target in targets {
                    let (bytes, after) = rest.split_at(target.len());
                    target.copy_from_slice(bytes);
                    rest = after;
                }
            })?;
        }
        self.meter.spend(slice.cost);
        self.meter.check()
    }
}

/// A staging buffer that will be mapped once its slice has run.
struct Mapping(Buffer, oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>);

impl Mapping {
    fn of(staging: Buffer) -> Self {
        let (sender, receiver) = oneshot::channel();
        // A job that was cancelled no longer listens.
        staging.map_async(wgpu::MapMode::Read, .., |result| drop(sender.send(result)));
        Self(staging, receiver)
    }

    fn read<T>(self, read: impl FnOnce(&BufferView) -> T) -> Result<T, GpuError> {
        // Another thread's poll may be the one that delivers the mapping.
        pollster::block_on(self.1).map_err(lost)?.map_err(lost)?;
        Ok(read(&self.0.get_mapped_range(..).map_err(lost)?))
    }
}

fn lost(cause: impl ToString) -> GpuError {
    GpuError::Lost(cause.to_string())
}
