//! A bake in both of its forms, and the one place that chooses between them.

use std::any::Any;

use super::job::Job;
use crate::gpu::device::Gpu;
use crate::schedule::progress::Meter;
use crate::schedule::{Cost, RowScheduler, Rows, RunError, Threads, Watcher};

/// A bake with its inputs and outputs.
pub(crate) trait Kernel: Sized {
    /// The work that either form will report.
    fn cost(&self) -> Cost;

    /// Runs the Rust form.
    fn run_rust(&mut self, rows: &Rows<'_>) -> Result<(), RunError>;

    /// Runs the WGSL form.
    fn run_wgsl<'a>(&'a mut self, job: &mut Job<'a>) -> Result<(), RunError>;

    /// Runs the WGSL form if `scheduler` has a device, and else the Rust form on its threads.
    fn run_on(
        mut self,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<(), RunError> {
        let cost = self.cost();
        let Some(gpu) = scheduler.as_gpu().and_then(<dyn Any>::downcast_ref::<Gpu>) else {
            return self.run_rust(&Rows::new(scheduler, watcher, cost));
        };
        gpu.catching_errors(|| {
            let mut job = Job::new(gpu, Meter::new(watcher, cost));
            self.run_wgsl(&mut job)?;
            job.finish()
        })
    }
}

impl RowScheduler for Gpu {
    /// A closure cannot run on the device, so it goes to [`Threads`].
    fn for_each_row(&self, rows: usize, bake_row: &(dyn Fn(usize) + Sync)) {
        Threads.for_each_row(rows, bake_row);
    }

    fn as_gpu(&self) -> Option<&dyn Any> {
        Some(self)
    }
}
