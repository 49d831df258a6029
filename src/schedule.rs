//! Where a bake's independent rows run: on this thread, on a pool, or on a GPU.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::gpu::{Gpu, Job};
use crate::progress::Meter;
use crate::sync::lock;
use crate::{Cost, RunError, Watcher};

/// Runs bakes. Every bake takes any scheduler in the same call.
///
/// A thread pool of your own joins by implementing [`for_each_row`](Self::for_each_row). All CPU
/// schedulers give the same bytes.
///
/// ```
/// struct TwoThreads;
///
/// impl ovenbird::RowScheduler for TwoThreads {
///     fn for_each_row(&self, rows: usize, bake_row: &(dyn Fn(usize) + Sync)) {
///         std::thread::scope(|scope| {
///             scope.spawn(|| (0..rows).step_by(2).for_each(bake_row));
///             (1..rows).step_by(2).for_each(bake_row);
///         });
///     }
/// }
/// ```
pub trait RowScheduler: Sync {
    /// Calls `bake_row` once for each index below `rows`, in any order and on any threads, and
    /// returns when every call has.
    fn for_each_row(&self, rows: usize, bake_row: &(dyn Fn(usize) + Sync));

    /// Runs a kernel. Only a scheduler that is, or wraps, a [`Gpu`] overrides this.
    fn run(&self, kernel: &mut dyn Kernel, watcher: &dyn Watcher) -> Result<(), RunError> {
        let rows = Rows::new(self, watcher, kernel.cost());
        kernel.run_rust(&rows)
    }
}

/// A bake, described with its inputs and outputs, in both of its forms.
pub trait Kernel {
    /// The work that either form will report.
    fn cost(&self) -> Cost;

    /// Runs the Rust form.
    fn run_rust(&mut self, rows: &Rows<'_>) -> Result<(), RunError>;

    /// Runs the WGSL form.
    fn run_wgsl<'a>(&'a mut self, job: &mut Job<'a>) -> Result<(), RunError>;
}

type ForEachRow<'a> = dyn Fn(usize, &(dyn Fn(usize) + Sync)) + Sync + 'a;

/// A scheduler's threads, as the Rust form of a [`Kernel`] sees them.
pub struct Rows<'a> {
    for_each_row: Box<ForEachRow<'a>>,
    meter: Arc<Meter<'a>>,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(
        scheduler: &'a (impl RowScheduler + ?Sized),
        watcher: &'a dyn Watcher,
        total: Cost,
    ) -> Self {
        Self::metered(scheduler, Meter::new(watcher, total).into())
    }

    pub(crate) fn metered(
        scheduler: &'a (impl RowScheduler + ?Sized),
        meter: Arc<Meter<'a>>,
    ) -> Self {
        let for_each_row = Box::new(|rows, bake_row: &(dyn Fn(usize) + Sync)| {
            scheduler.for_each_row(rows, bake_row)
        });
        Self { for_each_row, meter }
    }

    /// Hands each row to `bake`, which returns the cost of what it did.
    pub(crate) fn bake<T: Send>(
        &self,
        rows: impl IntoIterator<Item = T>,
        bake: impl Fn(T) -> Cost + Sync,
    ) -> Result<(), RunError> {
        let slots: Vec<_> = rows.into_iter().map(|row| Mutex::new(Some(row))).collect();
        let take = |slot: &Mutex<Option<T>>| lock(slot).take();
        (self.for_each_row)(slots.len(), &|index| {
            if let (Ok(()), Some(row)) = (self.meter.check(), slots.get(index).and_then(take)) {
                self.meter.spend(bake(row));
            }
        });
        self.meter.check()?;
        match slots.iter().filter_map(take).count() {
            0 => Ok(()),
            skipped => Err(RunError::RowsSkipped { skipped, rows: slots.len() }),
        }
    }
}

/// Runs every row on the calling thread.
#[derive(Debug, Clone, Copy, Default)]
pub struct Serial;

impl RowScheduler for Serial {
    fn for_each_row(&self, rows: usize, bake_row: &(dyn Fn(usize) + Sync)) {
        (0..rows).for_each(bake_row);
    }
}

/// Spreads rows over rayon's current pool: the global one, unless inside `ThreadPool::install`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Threads;

impl RowScheduler for Threads {
    fn for_each_row(&self, rows: usize, bake_row: &(dyn Fn(usize) + Sync)) {
        // Rows differ in cost, so each is its own task.
        (0..rows).into_par_iter().with_max_len(1).for_each(bake_row);
    }
}

impl RowScheduler for Gpu {
    /// A closure cannot run on the device, so it goes to [`Threads`].
    fn for_each_row(&self, rows: usize, bake_row: &(dyn Fn(usize) + Sync)) {
        Threads.for_each_row(rows, bake_row);
    }

    fn run(&self, kernel: &mut dyn Kernel, watcher: &dyn Watcher) -> Result<(), RunError> {
        self.catching_errors(|| {
            let mut job = Job::new(self, Meter::new(watcher, kernel.cost()));
            kernel.run_wgsl(&mut job)?;
            job.finish()
        })
    }
}
