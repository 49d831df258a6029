//! Background work, as scripts see it.

use std::sync::Once;

use godot::prelude::*;
use ovenbird::{JobError, JobKind, RowScheduler, RunError, Ticket, Watcher};
use parking_lot::Mutex;

use crate::error::{Problem, report, warn};
use crate::main_thread::scene_tree;
use crate::sent::{Sendable, Sent};
use crate::task::{self, Baked, Handle, Outcome};
use crate::{bakers, callbacks, clock};

/// The jobs that have not ended. Being here keeps one alive when its script lets go of it.
static RUNNING: Mutex<Vec<Sent<Gd<BakeJob>>>> = Mutex::new(Vec::new());

// SAFETY: all of a job that changes is behind its mutex.
unsafe impl Sendable for Gd<BakeJob> {}

enum State {
    Running(Work),
    Succeeded(Variant),
    Failed(String),
}

enum Work {
    /// One step, on the service.
    Queued(Ticket<Outcome>),
    /// Several, led by the main thread.
    Task(Handle),
}

/// A bake that runs in the background. [BakeService] and the probes make one.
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
    pub fn result(&self) -> Variant {
        match &*self.state.lock() {
            State::Running(_) => Signal::from_object_signal(&self.to_gd(), "finished").to_variant(),
            State::Succeeded(result) => result.clone(),
            State::Failed(_) => Variant::nil(),
        }
    }

    /// Whether the job has succeeded, failed or been cancelled.
    #[func]
    pub fn is_finished(&self) -> bool {
        !matches!(*self.state.lock(), State::Running(_))
    }

    /// Stops the job. It finishes with `null` by the end of the frame, and prints no error.
    #[func]
    pub fn cancel(&self) {
        match &*self.state.lock() {
            State::Running(Work::Queued(ticket)) => ticket.cancel(),
            State::Running(Work::Task(handle)) => handle.cancel(),
            _ => {}
        }
    }

    #[func]
    fn get_progress(&self) -> f32 {
        match &*self.state.lock() {
            State::Running(Work::Queued(ticket)) => ticket.progress(),
            State::Running(Work::Task(handle)) => handle.progress(),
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
        Self::of(context, || {
            let (kind, mut work) = prepare()?;
            let ticket = bakers::submit(kind, move |scheduler, watcher| {
                work(scheduler, watcher).map(Baked).map(Sent)
            });
            ticket.map(Work::Queued)
        })
    }

    /// The same for work that draws. `prepare` gets the handle that its steps report their progress to.
    pub fn spawn<F>(
        context: &'static str,
        prepare: impl FnOnce(Handle) -> Result<F, Problem>,
    ) -> Gd<Self>
    where
        F: Future<Output = Result<Variant, Problem>> + 'static,
    {
        Self::of(context, || {
            scene_tree()?;
            let handle = Handle::default();
            task::spawn(handle.clone(), prepare(handle.clone())?);
            Ok(Work::Task(handle))
        })
    }

    fn of(context: &'static str, start: impl FnOnce() -> Result<Work, Problem>) -> Gd<Self> {
        clock::timed(|| {
            // A job that fails here ends with the frame like any other, so that `finished` can still be connected.
            let state = start().map_or_else(|problem| failure(context, &problem), State::Running);
            let job = Gd::from_init_fn(|base| Self {
                progress: PhantomVar::default(),
                error: PhantomVar::default(),
                context,
                state: state.into(),
                base,
            });
            RUNNING.lock().push(Sent(job.clone()));
            cancel_when_quitting();
            job
        })
    }

    /// Takes the result if it has come. Returns whether the job has ended.
    fn poll(&self) -> bool {
        let mut state = self.state.lock();
        let outcome = match &mut *state {
            State::Running(Work::Queued(ticket)) => bakers::take(ticket),
            State::Running(Work::Task(handle)) => handle.take(),
            _ => return true,
        };
        *state = match outcome {
            None => return false,
            Some(Ok(Sent(Baked(result)))) => State::Succeeded(result),
            Some(Err(problem)) => failure(self.context, &problem),
        };
        true
    }
}

/// Tells the user of a problem, unless they asked for it or have heard it.
fn failure(context: &str, problem: &Problem) -> State {
    static SAID_HEADLESS: Once = Once::new();
    match problem {
        Problem::Job(JobError::Run(RunError::Cancelled)) => {}
        // An import or an export opens scenes too, and wants no picture.
        Problem::Headless if godot::classes::Engine::singleton().is_editor_hint() => {}
        // A server runs the same scenes as its players, with all their probes.
        Problem::Headless => SAID_HEADLESS.call_once(|| warn(context, problem)),
        _ => report(context, problem),
    }
    State::Failed(problem.to_string())
}

/// Emits `finished` for each job that has ended. No lock or borrow is held meanwhile, since a
/// script's handler may start another job or query this one.
pub fn poll_all() {
    let ended = clock::timed(|| {
        task::poll_all();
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
    let Some(mut root) = scene_tree().ok().and_then(|tree| tree.get_root()) else { return };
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
    task::abandon_all();
}
