//! Following and stopping a bake.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::error::RunError;

/// Is told how a bake advances, from whichever thread finished a row or a slice.
///
/// Any `Fn(f32) -> ControlFlow<()>` is one. Blocking in it holds the bake back.
pub trait Watcher: Sync {
    /// `done` runs from 0 to 1. `Break` ends the bake with [`RunError::Cancelled`].
    fn advanced(&self, done: f32) -> ControlFlow<()>;
}

impl<F: Fn(f32) -> ControlFlow<()> + Sync> Watcher for F {
    fn advanced(&self, done: f32) -> ControlFlow<()> {
        self(done)
    }
}

/// The watcher that lets a bake run to its end.
#[derive(Debug, Clone, Copy)]
pub struct Unwatched;

impl Watcher for Unwatched {
    fn advanced(&self, _done: f32) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// An estimate of work, in nanoseconds of one CPU core. It scales progress and sizes GPU slices.
pub type Cost = u64;

/// Turns finished work into calls of a [`Watcher`].
pub(crate) struct Meter<'a> {
    watcher: &'a dyn Watcher,
    total: Cost,
    spent: AtomicU64,
    cancelled: AtomicBool,
}

impl<'a> Meter<'a> {
    pub fn new(watcher: &'a dyn Watcher, total: Cost) -> Self {
        Self { watcher, total: total.max(1), spent: 0.into(), cancelled: false.into() }
    }

    pub fn spend(&self, cost: Cost) {
        let spent = self.spent.fetch_add(cost, Ordering::Relaxed) + cost;
        if self.watcher.advanced((spent as f32 / self.total as f32).min(1.0)).is_break() {
            self.cancelled.store(true, Ordering::Relaxed);
        }
    }

    pub fn check(&self) -> Result<(), RunError> {
        if self.cancelled.load(Ordering::Relaxed) { Err(RunError::Cancelled) } else { Ok(()) }
    }
}
