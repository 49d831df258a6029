//! Cutting a bake's work into slices.

use std::sync::Arc;

use wgpu::{Buffer, CommandEncoder};

use super::submission::{Commands, Submission};
use crate::gpu::device::Gpu;
use crate::gpu::record::Dispatch;
use crate::schedule::progress::Meter;
use crate::schedule::{Cost, Rows, RunError, Threads};

/// A device, as the WGSL form of a kernel sees it.
///
/// Work goes to the device in slices. One slice runs while the next is recorded and the last is
/// copied out, so a job never has more than two in the queue and other jobs get their turn.
pub(crate) struct Job<'a> {
    gpu: &'a Gpu,
    meter: Arc<Meter<'a>>,
    recording: Option<Commands<'a>>,
    recorded_cost: Cost,
    running: Option<RunningSlice<'a>>,
}

struct RunningSlice<'a> {
    submission: Submission<'a>,
    cost: Cost,
}

impl<'a> Job<'a> {
    /// The most that a kernel should pass through one buffer where it is free to choose: an eighth
    /// of what a binding may hold, so that two slices and their staging buffers stay small.
    pub(crate) const BAND_BYTES: usize = 16 << 20;

    pub(crate) fn new(gpu: &'a Gpu, meter: Meter<'a>) -> Self {
        Self { gpu, meter: meter.into(), recording: None, recorded_cost: 0, running: None }
    }

    pub(crate) fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    /// The CPU's threads, for what is quicker done than uploaded.
    pub(crate) fn rows(&self) -> Rows<'a> {
        Rows::metered(&Threads, self.meter.clone())
    }

    pub(crate) fn encoder(&mut self) -> &mut CommandEncoder {
        &mut self.commands().encoder
    }

    pub(crate) fn record(&mut self, dispatches: &[Dispatch]) {
        Dispatch::record_all(dispatches, self.encoder());
    }

    /// Has the start of `buffer` fill `targets`, one after another, by the end of the job.
    pub(crate) fn read_back(&mut self, buffer: &Buffer, targets: Vec<&'a mut [u8]>) {
        self.commands().read_back(buffer, targets);
    }

    /// Accounts for what was just recorded, and ends the slice if it is half full: a kernel keeps
    /// each piece of work within [`Gpu::slice_cost`].
    pub(crate) fn spent(&mut self, cost: Cost) -> Result<(), RunError> {
        self.recorded_cost += cost;
        let staged = self.recording.as_ref().map_or(0, Commands::staged_bytes);
        if self.recorded_cost * 2 >= self.gpu.slice_cost() || staged * 2 >= Self::BAND_BYTES {
            self.end_slice()?;
        }
        Ok(())
    }

    /// Submits what is recorded, then waits for the slice before it.
    pub(crate) fn end_slice(&mut self) -> Result<(), RunError> {
        let Some(commands) = self.recording.take() else { return Ok(()) };
        let cost = std::mem::take(&mut self.recorded_cost);
        let slice = RunningSlice { submission: commands.submit(), cost };
        self.running.replace(slice).map_or(Ok(()), |earlier| self.wait_for(earlier))
    }

    pub(crate) fn finish(mut self) -> Result<(), RunError> {
        self.end_slice()?;
        self.running.take().map_or(Ok(()), |last| self.wait_for(last))
    }

    fn commands(&mut self) -> &mut Commands<'a> {
        self.recording.get_or_insert_with(|| Commands::new(self.gpu))
    }

    fn wait_for(&self, slice: RunningSlice<'a>) -> Result<(), RunError> {
        slice.submission.wait()?;
        self.meter.spend(slice.cost);
        self.meter.check()
    }
}
