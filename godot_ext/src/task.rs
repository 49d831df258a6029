//! Work of several steps, written as a future that the main thread polls once a frame.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use godot::prelude::*;
use ovenbird::{JobKind, RowScheduler, RunError, Ticket, Watcher};
use parking_lot::Mutex;

use crate::bakers;
use crate::error::Problem;
use crate::main_thread::main_thread_cell;
use crate::sent::{Sendable, Sent};

main_thread_cell! {
    static TASKS: Vec<Task> = Vec::new();
}

/// What a job made, on its way to a script.
pub struct Baked(pub Variant);

// SAFETY: whoever made the resource or the array in it keeps no reference that another thread uses.
unsafe impl Sendable for Baked {}

pub type Outcome = Result<Sent<Baked>, Problem>;

struct Task {
    steps: Pin<Box<dyn Future<Output = Result<Variant, Problem>>>>,
    handle: Handle,
}

/// A task as any thread may see it.
#[derive(Clone, Default)]
pub struct Handle(Arc<Mutex<Status>>);

#[derive(Default)]
struct Status {
    progress: f32,
    is_cancelled: bool,
    outcome: Option<Outcome>,
}

impl Handle {
    pub fn progress(&self) -> f32 {
        self.0.lock().progress
    }

    /// Progress never falls.
    pub fn advance(&self, done: f32) {
        let mut status = self.0.lock();
        status.progress = status.progress.max(done);
    }

    /// The task is dropped at its next turn, and takes no further step.
    pub fn cancel(&self) {
        self.0.lock().is_cancelled = true;
    }

    pub fn take(&self) -> Option<Outcome> {
        self.0.lock().outcome.take()
    }
}

/// Starts a task, whose first step is at the end of this frame. Call it on the main thread.
pub fn spawn(handle: Handle, steps: impl Future<Output = Result<Variant, Problem>> + 'static) {
    TASKS.with(|tasks| tasks.borrow_mut().push(Task { steps: Box::pin(steps), handle }));
}

/// Gives each task its turn. The list is not borrowed meanwhile, since a task may start another.
pub fn poll_all() {
    let mut running = TASKS.with(|tasks| tasks.take());
    running.retain_mut(|Task { steps, handle }| {
        let is_cancelled = handle.0.lock().is_cancelled;
        let polled = if is_cancelled {
            Poll::Ready(Err(Problem::Job(RunError::Cancelled.into())))
        } else {
            poll_once(steps.as_mut())
        };
        let Poll::Ready(outcome) = polled else { return true };
        handle.0.lock().outcome = Some(outcome.map(Baked).map(Sent));
        false
    });
    TASKS.with(|tasks| tasks.borrow_mut().splice(..0, running).count());
}

pub fn abandon_all() {
    drop(TASKS.with(|tasks| tasks.take()));
}

/// Nothing wakes a future here: each is polled every frame.
pub fn poll_once<T>(future: Pin<&mut dyn Future<Output = T>>) -> Poll<T> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

/// Asks once a frame, until there is an answer.
pub async fn until<T>(mut answer: impl FnMut() -> Option<T>) -> T {
    poll_fn(|_| answer().map_or(Poll::Pending, Poll::Ready)).await
}

/// Work on the service. Dropping it cancels the work.
pub struct Background<T>(Ticket<Result<T, Problem>>);

impl<T: Send + 'static> Background<T> {
    /// Queues lighting work, as soon as the service has room for it.
    pub async fn start(
        work: impl FnMut(&dyn RowScheduler, &dyn Watcher) -> Result<T, Problem> + Send + 'static,
    ) -> Result<Self, Problem> {
        Self::start_as(JobKind::Lighting, work).await
    }

    /// The same for work of any kind.
    pub async fn start_as(
        kind: JobKind,
        work: impl FnMut(&dyn RowScheduler, &dyn Watcher) -> Result<T, Problem> + Send + 'static,
    ) -> Result<Self, Problem> {
        // A full queue drops what it is given.
        let work = Arc::new(Mutex::new(work));
        let submit = || {
            let work = work.clone();
            let submitted =
                bakers::submit(kind, move |scheduler, watcher| work.lock()(scheduler, watcher));
            (!matches!(submitted, Err(Problem::Busy(_)))).then_some(submitted)
        };
        until(submit).await.map(Self)
    }

    /// Waits for the result, and reports the work's progress meanwhile.
    pub async fn result(mut self, report: impl Fn(f32)) -> Result<T, Problem> {
        until(|| {
            report(self.0.progress());
            bakers::take(&mut self.0)
        })
        .await
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
