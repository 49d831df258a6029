//! Sending a streamer's requests to a producer.

use std::collections::VecDeque;

use ovenbird::terrain::{
    Request, StreamSettings, Streamer, Submission, SubmitQueue, bake_into, batch_len, pack_into,
};
use ovenbird::{JobKind, RowScheduler, Ticket, Watcher};

use super::producer::Producer;
use super::script::ScriptCall;
use crate::bakers;
use crate::error::Problem;

/// A producer with its unfinished work. An edit replaces the dispatcher, which cancels that work.
pub struct Dispatcher {
    pub producer: Producer,
    jobs: Vec<Ticket<Result<usize, Problem>>>,
    /// The requests that a synchronous script has not had time for yet.
    backlog: VecDeque<Request>,
}

impl Dispatcher {
    pub fn new(producer: Producer) -> Self {
        Self { producer, jobs: Vec::new(), backlog: VecDeque::new() }
    }

    /// Starts one frame's work: baking `requests`, and making normals for the `unpacked` answers. A
    /// script's share is returned, for the caller to run. It fails if an earlier job has failed.
    pub fn dispatch(
        &mut self,
        requests: Vec<Request>,
        unpacked: Vec<Submission>,
        queue: &SubmitQueue,
        streamer: &Streamer,
    ) -> Result<Option<ScriptCall>, Problem> {
        let settings = streamer.settings();
        let StreamSettings { radius, tile_res, height_scale, .. } = *settings;
        self.collect_ended_jobs()?;
        if !unpacked.is_empty() {
            let queue = queue.clone();
            self.start_job(JobKind::Chunks, move |scheduler, watcher| {
                Ok(pack_into(&unpacked, height_scale, &queue, scheduler, watcher)?)
            })?;
        }
        match self.producer.clone() {
            Producer::Native(native) => {
                // Each batch is a job of its own, so that the baker's workers can overlap them.
                for batch in requests.chunks(batch_len(tile_res)) {
                    let batch = batch.to_vec();
                    let native = native.clone();
                    let queue = queue.clone();
                    let edits = streamer.edits().clone();
                    self.start_job(native.kind, move |scheduler, watcher| {
                        let builder = native.builder()?.with_edits(edits.clone(), radius);
                        Ok(bake_into(&builder, &batch, tile_res, &queue, scheduler, watcher)?)
                    })?;
                }
                Ok(None)
            }
            Producer::Script(script) => {
                let mut due = std::mem::take(&mut self.backlog);
                // A request is repeated if it waits in the backlog for longer than the timeout.
                let new: Vec<_> =
                    requests.into_iter().filter(|request| !due.contains(request)).collect();
                due.extend(new);
                let call = ScriptCall { script, requests: due, settings: *settings };
                Ok((!call.requests.is_empty()).then_some(call))
            }
            Producer::Halted => Ok(None),
        }
    }

    /// Keeps what a [`ScriptCall`] had no time for until the next frame.
    pub fn set_backlog(&mut self, backlog: VecDeque<Request>) {
        self.backlog = backlog;
    }

    /// Forgets the jobs that have ended, and fails if any of them did.
    fn collect_ended_jobs(&mut self) -> Result<(), Problem> {
        let mut result = Ok(());
        self.jobs.retain_mut(|ticket| {
            let Some(outcome) = bakers::take(ticket) else { return true };
            if let Err(problem) = outcome {
                result = Err(problem);
            }
            false
        });
        result
    }

    fn start_job(
        &mut self,
        kind: JobKind,
        work: impl FnMut(&dyn RowScheduler, &dyn Watcher) -> Result<usize, Problem> + Send + 'static,
    ) -> Result<(), Problem> {
        match bakers::submit(kind, work) {
            Ok(ticket) => self.jobs.push(ticket),
            // The streamer will ask for these chunks again.
            Err(Problem::Busy(_)) => {}
            Err(problem) => return Err(problem),
        }
        Ok(())
    }
}

impl Drop for Dispatcher {
    fn drop(&mut self) {
        self.jobs.iter().for_each(Ticket::cancel);
    }
}
