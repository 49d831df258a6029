//! The contract of a scheduler, and the two that use the CPU.

use std::any::Any;

use rayon::prelude::*;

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

    /// The `Gpu` that runs the WGSL form of each bake in place of its rows. Only a scheduler that is
    /// one, or that wraps one, overrides this.
    fn as_gpu(&self) -> Option<&dyn Any> {
        None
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
