//! A bounded queue of jobs, and the threads that work it off.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::error::{Busy, JobError};
use super::ticket::Resolve;
use crate::schedule::sync::lock;

struct Queued {
    ticket: Arc<dyn Resolve>,
    run: Box<dyn FnOnce() + Send>,
}

pub(super) struct JobQueue {
    capacity: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    queued: VecDeque<Queued>,
    running: Vec<Arc<dyn Resolve>>,
    is_closed: bool,
}

impl JobQueue {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, state: Mutex::default(), changed: Condvar::new() }
    }

    pub fn push(
        &self,
        ticket: Arc<dyn Resolve>,
        run: impl FnOnce() + Send + 'static,
    ) -> Result<(), Busy> {
        let mut state = lock(&self.state);
        if state.queued.len() >= self.capacity {
            // Jobs that were cancelled while they waited give up their places.
            state.queued.retain(|job| !job.ticket.is_resolved());
        }
        if state.queued.len() >= self.capacity {
            return Err(Busy { capacity: self.capacity });
        }
        state.queued.push_back(Queued { ticket, run: Box::new(run) });
        self.changed.notify_all();
        Ok(())
    }

    /// Runs jobs on this thread until the queue closes.
    pub fn work(&self) {
        loop {
            let idle = |state: &mut State| state.queued.is_empty() && !state.is_closed;
            let mut state = self
                .changed
                .wait_while(lock(&self.state), idle)
                .unwrap_or_else(PoisonError::into_inner);
            let Some(Queued { ticket, run }) = state.queued.pop_front() else { return };
            state.running.push(ticket.clone());
            drop(state);

            if !ticket.is_resolved()
                && let Err(panic) = catch_unwind(AssertUnwindSafe(run))
            {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                ticket.fail(JobError::Panicked(message.unwrap_or_default().to_owned()));
            }
            lock(&self.state).running.retain(|other| !Arc::ptr_eq(other, &ticket));
            self.changed.notify_all();
        }
    }

    /// Waits until the queue has no work, but no longer than `most`.
    pub fn wait_until_idle(&self, most: Duration) {
        let busy = |state: &mut State| {
            !state.is_closed && (!state.queued.is_empty() || !state.running.is_empty())
        };
        drop(self.changed.wait_timeout_while(lock(&self.state), most, busy));
    }

    /// Resolves every ticket, which also stops the running jobs at their next slice.
    pub fn close(&self) {
        let State { queued, running, .. } = std::mem::replace(
            &mut *lock(&self.state),
            State { is_closed: true, ..State::default() },
        );
        self.changed.notify_all();
        queued
            .into_iter()
            .map(|job| job.ticket)
            .chain(running)
            .for_each(|ticket| ticket.fail(JobError::ShutDown));
    }
}
