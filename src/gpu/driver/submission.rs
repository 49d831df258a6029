//! Submitting commands, waiting for them, and reading their results back.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use futures::channel::oneshot;
use wgpu::{Buffer, BufferUsages, CommandEncoder, PollType};

use crate::gpu::device::Gpu;
use crate::gpu::record::create_buffer;
use crate::schedule::GpuError;

/// The last thing that a submission writes. Metal reports work that its watchdog ended as done.
const RECEIPT: [u8; 4] = *b"done";

/// Between two polls. It is small beside a slice of a bake, and long enough to leave the core idle.
const PAUSE: Duration = Duration::from_micros(200);

/// Commands being recorded, with the memory that their results will fill.
pub(crate) struct Commands<'a> {
    gpu: &'a Gpu,
    pub encoder: CommandEncoder,
    readbacks: Vec<Readback<'a>>,
}

/// A staging buffer, and the memory that its bytes fill in turn.
struct Readback<'a> {
    staging: Buffer,
    targets: Vec<&'a mut [u8]>,
}

impl<'a> Commands<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("ovenbird") };
        Self { gpu, encoder: gpu.device.create_command_encoder(&descriptor), readbacks: Vec::new() }
    }

    /// Has the start of `buffer` fill `targets`, one after another, once the commands have run.
    pub fn read_back(&mut self, buffer: &Buffer, targets: Vec<&'a mut [u8]>) {
        let staging = self.stage(buffer, targets.iter().map(|target| target.len()).sum());
        self.readbacks.push(Readback { staging, targets });
    }

    /// The bytes that wait to be read back.
    pub fn staged_bytes(&self) -> usize {
        self.readbacks.iter().map(|readback| readback.staging.size() as usize).sum()
    }

    pub fn submit(mut self) -> Submission<'a> {
        let gpu = self.gpu;
        let receipt = self.stage(&gpu.upload("receipt", &RECEIPT), RECEIPT.len());
        let index = gpu.queue.submit([self.encoder.finish()]);
        // wgpu holds a lock for the whole of a wait, which `present` and `destroy` need too. So
        // waiting on a borrowed device would stall its owner's frame.
        let poll = if gpu.is_borrowed {
            PollType::Poll
        } else {
            PollType::Wait { submission_index: index, timeout: None }
        };
        let map = |Readback { staging, targets }| (Mapping::request(staging), targets);
        let readbacks = self.readbacks.into_iter().map(map).collect();
        Submission { gpu, poll, receipt: Mapping::request(receipt), readbacks }
    }

    fn stage(&mut self, buffer: &Buffer, bytes: usize) -> Buffer {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let staging = create_buffer(&self.gpu.device, "readback", bytes, usage);
        self.encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, bytes as u64);
        staging
    }
}

/// Commands that are in the queue.
pub(crate) struct Submission<'a> {
    gpu: &'a Gpu,
    poll: PollType,
    receipt: Mapping,
    readbacks: Vec<(Mapping, Vec<&'a mut [u8]>)>,
}

impl Submission<'_> {
    /// Blocks until the commands have run, and fills their targets.
    pub fn wait(self) -> Result<(), GpuError> {
        let poll = || {
            // wgpu panics if the driver reports the loss during a poll.
            catch_unwind(AssertUnwindSafe(|| self.gpu.device.poll(self.poll.clone())))
                .map_err(|_| lost("its driver reset it"))?
                .map_err(lost)?;
            Ok(())
        };
        let mut receipt = [0; RECEIPT.len()];
        self.receipt.copy_to(vec![&mut receipt], poll)?;
        if receipt != RECEIPT {
            return Err(lost("its driver ended the work early"));
        }
        self.readbacks.into_iter().try_for_each(|(mapping, targets)| mapping.copy_to(targets, poll))
    }
}

/// A staging buffer that will be mapped once its commands have run.
struct Mapping {
    staging: Buffer,
    mapped: oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Mapping {
    fn request(staging: Buffer) -> Self {
        let (sender, mapped) = oneshot::channel();
        // A job that was cancelled no longer listens.
        staging.map_async(wgpu::MapMode::Read, .., |result| drop(sender.send(result)));
        Self { staging, mapped }
    }

    fn copy_to(
        mut self,
        targets: Vec<&mut [u8]>,
        poll: impl Fn() -> Result<(), GpuError>,
    ) -> Result<(), GpuError> {
        // Even a poll that waits may return first, if another thread's poll delivers the mapping.
        loop {
            poll()?;
            match self.mapped.try_recv().map_err(lost)? {
                Some(result) => break result.map_err(lost)?,
                None => std::thread::sleep(PAUSE),
            }
        }
        let view = self.staging.get_mapped_range(..).map_err(lost)?;
        let mut rest = &view[..];
        for target in targets {
            let (bytes, after) = rest.split_at(target.len());
            target.copy_from_slice(bytes);
            rest = after;
        }
        Ok(())
    }
}

fn lost(cause: impl ToString) -> GpuError {
    GpuError::Lost(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::test_gpu;

    #[test]
    fn a_borrowed_device_is_read_back_by_polls_that_never_wait() {
        let Some(own) = test_gpu() else { return };
        let borrowed = Gpu::from_device(own.device().clone(), own.queue().clone());
        for (gpu, may_wait) in [(&own, true), (&borrowed, false)] {
            let mut result = [0; 8];
            let mut commands = Commands::new(gpu);
            commands.read_back(&gpu.upload("text", b"ovenbird"), vec![&mut result]);
            let submission = commands.submit();
            assert_eq!(submission.poll.is_wait(), may_wait);
            submission.wait().unwrap();
            assert_eq!(&result, b"ovenbird");
        }
    }
}
