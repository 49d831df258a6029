//! Handing a bake's rows to a scheduler.

use std::sync::{Arc, Mutex};

use super::progress::Meter;
use super::sync::lock;
use super::{Cost, RowScheduler, RunError, Watcher};

/// A scheduler's threads, with the progress and the cancellation of one bake.
pub(crate) struct Rows<'a> {
    scheduler: &'a dyn RowScheduler,
    meter: Arc<Meter<'a>>,
}

impl<'a> Rows<'a> {
    pub fn new(scheduler: &'a dyn RowScheduler, watcher: &'a dyn Watcher, total: Cost) -> Self {
        Self::metered(scheduler, Meter::new(watcher, total).into())
    }

    pub fn metered(scheduler: &'a dyn RowScheduler, meter: Arc<Meter<'a>>) -> Self {
        Self { scheduler, meter }
    }

    /// Hands each row to `bake`, which returns the cost of what it did.
    pub fn bake<T: Send>(
        &self,
        rows: impl IntoIterator<Item = T>,
        bake: impl Fn(T) -> Cost + Sync,
    ) -> Result<(), RunError> {
        let slots: Vec<_> = rows.into_iter().map(|row| Mutex::new(Some(row))).collect();
        let take = |slot: &Mutex<Option<T>>| lock(slot).take();
        self.scheduler.for_each_row(slots.len(), &|index| {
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
