//! A caller's claim on a job's result.

use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::channel::oneshot;

use super::error::JobError;
use crate::RunError;
use crate::schedule::sync::lock;

type Outcome<T> = Result<T, JobError>;

/// The result of a job, to await, poll or block on. Dropping it lets the job run on.
#[derive(Debug)]
#[must_use = "a job's failure shows only in its ticket"]
pub struct Ticket<T> {
    state: Arc<State<T>>,
    receiver: oneshot::Receiver<Outcome<T>>,
}

#[derive(Debug)]
pub(super) struct State<T> {
    /// The first to take it resolves the ticket: the job, a cancellation or the service's end.
    sender: Mutex<Option<oneshot::Sender<Outcome<T>>>>,
    /// The bits of an f32. Those of positive floats sort as the floats do.
    progress: AtomicU32,
}

/// What the service needs of a ticket of any type.
pub(super) trait Resolve: Send + Sync {
    fn fail(&self, error: JobError);
    fn is_resolved(&self) -> bool;
    fn advance(&self, done: f32);
}

impl<T> State<T> {
    pub fn resolve(&self, outcome: Outcome<T>) {
        let Some(sender) = lock(&self.sender).take() else { return };
        if outcome.is_ok() {
            self.progress.store(1f32.to_bits(), Ordering::Relaxed);
        }
        // The caller may have dropped the ticket.
        drop(sender.send(outcome));
    }
}

impl<T: Send> Resolve for State<T> {
    fn fail(&self, error: JobError) {
        self.resolve(Err(error));
    }

    fn is_resolved(&self) -> bool {
        lock(&self.sender).is_none()
    }

    fn advance(&self, done: f32) {
        self.progress.fetch_max(done.to_bits(), Ordering::Relaxed);
    }
}

impl<T> Ticket<T> {
    pub(super) fn new() -> (Self, Arc<State<T>>) {
        let (sender, receiver) = oneshot::channel();
        let state =
            Arc::new(State { sender: Mutex::new(Some(sender)), progress: AtomicU32::new(0) });
        (Self { state: state.clone(), receiver }, state)
    }

    /// From 0 to 1. It never falls.
    pub fn progress(&self) -> f32 {
        f32::from_bits(self.state.progress.load(Ordering::Relaxed))
    }

    /// Resolves the ticket as cancelled at once, unless the job has ended. The job stops at its next slice.
    pub fn cancel(&self) {
        self.state.resolve(Err(RunError::Cancelled.into()));
    }

    /// The result if it has come, without waiting. It is given once; after that this is `None` again.
    pub fn try_take(&mut self) -> Option<Outcome<T>> {
        self.receiver.try_recv().ok().flatten()
    }

    /// Blocks until the result comes.
    pub fn wait(self) -> Outcome<T> {
        pollster::block_on(self)
    }
}

impl<T> Future for Ticket<T> {
    type Output = Outcome<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.receiver.poll_unpin(context).map(|sent| sent.unwrap_or(Err(JobError::AlreadyTaken)))
    }
}
