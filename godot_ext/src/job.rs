//! Background work, as scripts see it.

use godot::classes::Engine;
use godot::prelude::*;
use ovenbird::{JobError, JobKind, RowScheduler, RunError, Ticket, Watcher};
use parking_lot::Mutex;

use crate::error::{Problem, report};
use crate::sent::{Sendable, Sent};
use crate::{bakers, callbacks, clock};

/// The jobs that have not ended. Being here keeps one alive when its script lets go of it.
static RUNNING: Mutex<Vec<Sent<Gd<BakeJob>>>> = Mutex::new(Vec::new());

// SAFETY: all of a job that changes is behind its mutex.
unsafe impl Sendable for Gd<BakeJob> {}

/// What a job made, on its way to the main thread.
struct Baked(Variant);

// SAFETY: a worker made the resource or the array in it, and keeps no reference.
unsafe impl Sendable for Baked {}

type Outcome = Result<Sent<Baked>, Problem>;

enum State {
    Running(Ticket<Outcome>),
    Succeeded(Variant),
    Failed(String),
}

/// A bake that runs in the background. [BakeService] makes one.
///
/// `await job.result()` gives what it baked, also when it has already ended, or `null` if it failed
/// or was cancelled. Quitting cancels every job.
#[derive(GodotClass)]
#[class(no_init, tool, base = RefCounted)]
pub struct BakeJob {
    /// From 0 to 1.
    #[var(get = get_progress, no_set)]
    progress: PhantomVar<f32>,
    /// Why the job failed. It is empty while the job runs, and after a success.
    #[var(get = get_error, no_set)]
    error: PhantomVar<GString>,
    /// The method that started it, for error messages.
    context: &'static str,
    state: Mutex<State>,
    base: Base<RefCounted>,
}

#[godot_api]
impl BakeJob {
    /// Emitted once on the main thread, with `null` if the job failed. To await it, use [method result].
    #[signal]
    fn finished(result: Variant);

    /// Use as `await job.result()`. It is the result if the job has ended, and else [signal finished].
    #[func]
    fn result(&self) -> Variant {
        match &*self.state.lock() {
            State::Running(_) => Signal::from_object_signal(&self.to_gd(), "finished").to_variant(),
            State::Succeeded(result) => result.clone(),
            State::Failed(_) => Variant::nil(),
        }
    }

    /// Whether the job has succeeded, failed or been cancelled.
    #[func]
    fn is_finished(&self) -> bool {
        !matches!(*self.state.lock(), State::Running(_))
    }

    /// Stops the job. It finishes with `null` by the end of the frame, and prints no error.
    #[func]
    fn cancel(&self) {
        if let State::Running(ticket) = &*self.state.lock() {
            ticket.cancel();
        }
    }

    #[func]
    fn get_progress(&self) -> f32 {
        match &*self.state.lock() {
            State::Running(ticket) => ticket.progress(),
            State::Succeeded(_) => 1.0,
            State::Failed(_) => 0.0,
        }
    }

    #[func]
    fn get_error(&self) -> GString {
        if let State::Failed(error) = &*self.state.lock() { error.into() } else { GString::new() }
    }
}

impl BakeJob {
    /// Runs `prepare` now and the work that it returns in the background. A fault in either is one
    /// Godot error and a failed job.
    pub fn start<W>(
        context: &'static str,
        prepare: impl FnOnce() -> Result<(JobKind, W), Problem>,
    ) -> Gd<Self>
    where
        W: FnMut(&dyn RowScheduler, &dyn Watcher) -> Result<Variant, Problem> + Send + 'static,
    {
        clock::timed(|| {
            let submitted = prepare().and_then(|(kind, mut work)| {
                submit(kind, move |scheduler, watcher| {
                    work(scheduler, watcher).map(Baked).map(Sent)
                })
            });
            let state = match submitted {
                Ok(ticket) => State::Running(ticket),
                Err(problem) => {
                    report(context, &problem);
                    // It ends with the frame like any other, so that `finished` can still be connected.
                    State::Failed(problem.to_string())
                }
            };
            let job = Gd::from_init_fn(|base| Self {
                progress: PhantomVar::default(),
                error: PhantomVar::default(),
                context,
                state: state.into(),
                base,
            });
            RUNNING.lock().push(Sent(job.clone()));
            if godot::sys::is_main_thread() {
                cancel_when_quitting();
            }
            job
        })
    }

    /// Takes the result if it has come. Returns whether the job has ended.
    fn poll(&self) -> bool {
        let mut state = self.state.lock();
        let State::Running(ticket) = &mut *state else { return true };
        let Some(outcome) = take(ticket) else { return false };
        *state = match outcome {
            Ok(Sent(Baked(result))) => State::Succeeded(result),
            Err(problem) => {
                if !matches!(problem, Problem::Job(JobError::Run(RunError::Cancelled))) {
                    report(self.context, &problem);
                }
                State::Failed(problem.to_string())
            }
        };
        true
    }
}

/// Queues work on the current baker.
pub fn submit<T: Send + 'static>(
    kind: JobKind,
    mut work: impl FnMut(&dyn RowScheduler, &dyn Watcher) -> Result<T, Problem> + Send + 'static,
) -> Result<Ticket<Result<T, Problem>>, Problem> {
    // The baker must see the library's errors, to recover from a lost device.
    Ok(bakers::current()?.submit(kind, move |scheduler, watcher| {
        match work(scheduler, watcher) {
            Err(Problem::Environment(error)) => Err(error.into()),
            Err(Problem::Terrain(error)) => Err(error.into()),
            other => Ok(other),
        }
    })?)
}

/// The outcome of work from [`submit`], if it has ended.
pub fn take<T>(ticket: &mut Ticket<Result<T, Problem>>) -> Option<Result<T, Problem>> {
    ticket.try_take().map(|outcome| outcome?)
}

/// Emits `finished` for each job that has ended. No lock or borrow is held meanwhile, since a
/// script's handler may start another job or query this one.
pub fn poll_all() {
    let ended = clock::timed(|| {
        let running = std::mem::take(&mut *RUNNING.lock());
        let (ended, running): (Vec<_>, Vec<_>) =
            running.into_iter().partition(|job| job.0.bind().poll());
        RUNNING.lock().extend(running);
        ended
    });
    for Sent(mut job) in ended {
        let result = job.bind().result();
        job.emit_signal("finished", &[result]);
    }
}

/// Godot leaks the locals of a coroutine that is still waiting at exit. So every job is cancelled as
/// the scene tree closes, which resumes its coroutine with `null` before the nodes are freed.
fn cancel_when_quitting() {
    let main_loop = Engine::singleton().get_main_loop();
    let tree = main_loop.and_then(|main_loop| main_loop.try_cast::<SceneTree>().ok());
    let Some(mut root) = tree.and_then(|tree| tree.get_root()) else { return };
    let cancel = callbacks::cancel_all();
    if !root.is_connected("tree_exiting", &cancel) {
        root.connect("tree_exiting", &cancel);
    }
}

pub fn cancel_all() {
    RUNNING.lock().iter().for_each(|job| job.0.bind().cancel());
    poll_all();
}

/// Drops every job at exit. No `finished` is emitted: the scripts that would hear it are being freed.
pub fn abandon_all() {
    let running = std::mem::take(&mut *RUNNING.lock());
    drop(running);
}
