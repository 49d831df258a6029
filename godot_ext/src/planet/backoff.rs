//! When a planet whose job has failed tries again.

use std::time::Duration;

use ovenbird::gpu::GpuError;
use ovenbird::{JobError, JobKind, RunError};

use crate::bakers;
use crate::error::Problem;

/// Short enough that a player takes one failure for a brief stall.
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// The wait doubles up to this, since each try asks for every chunk again and may look for a device.
const LONGEST_WAIT: Duration = Duration::from_secs(16);

/// A planet requests nothing after an error, until an edit, another back end, or the end of a wait.
#[derive(Default)]
pub struct Backoff {
    failure: Option<Failure>,
    /// The last wait since the ground was last ready.
    wait: Duration,
}

struct Failure {
    /// The choice of back end at the time.
    backend: Option<&'static str>,
    /// On the planet's clock. `None` where waiting would not help.
    retry_at: Option<Duration>,
}

impl Backoff {
    /// Starts waiting after a failed job. `kind` is that of the builder's jobs.
    pub fn begin(&mut self, problem: &Problem, kind: JobKind, now: Duration) {
        self.wait = (2 * self.wait).clamp(FIRST_WAIT, LONGEST_WAIT);
        let retry_at = is_transient(problem, kind).then_some(now + self.wait);
        self.failure = Some(Failure { backend: bakers::choice().ok(), retry_at });
    }

    pub fn is_over(&self, now: Duration) -> bool {
        self.failure.as_ref().is_some_and(|failure| {
            failure.retry_at.is_some_and(|time| now >= time)
                || failure.backend != bakers::choice().ok()
        })
    }

    pub fn end(&mut self) {
        self.failure = None;
    }

    /// Makes the next wait the shortest again.
    pub fn forget_failures(&mut self) {
        self.wait = Duration::ZERO;
    }
}

/// Whether the same job may well succeed later.
fn is_transient(problem: &Problem, kind: JobKind) -> bool {
    let (Problem::Run(error) | Problem::Job(JobError::Run(error))) = problem else { return false };
    match error {
        // The user's own WGSL may be what reset the device. Running it again could reset the
        // device a second time, and take the desktop down with it.
        RunError::Gpu(GpuError::Lost(_) | GpuError::Rejected(_)) => kind != JobKind::WgslChunks,
        _ => true,
    }
}
