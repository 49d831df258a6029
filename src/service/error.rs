//! Why a job was refused, or has no result.

use crate::RunError;
use crate::environment::EnvError;
use crate::terrain::TerrainError;

/// The service's queue for this kind of job is full. Nothing was queued; try again later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the baker is busy: {capacity} jobs of this kind are already waiting")]
pub struct Busy {
    /// The jobs that may wait.
    pub capacity: usize,
}

/// Why a ticket has no result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// The job was cancelled, or its back end failed.
    #[error(transparent)]
    Run(#[from] RunError),
    /// An environment job's input was refused.
    #[error(transparent)]
    Environment(EnvError),
    /// A chunk job's input was refused.
    #[error(transparent)]
    Terrain(TerrainError),
    /// The [`Baker`](super::Baker) was dropped first.
    #[error("the baker shut down before the job ended")]
    ShutDown,
    /// The job panicked. The service goes on.
    #[error("the job panicked: {0}")]
    Panicked(String),
    /// [`Ticket::try_take`](super::Ticket::try_take) has already given the result.
    #[error("the ticket's result was already taken")]
    AlreadyTaken,
}

impl From<EnvError> for JobError {
    fn from(error: EnvError) -> Self {
        if let EnvError::Run(error) = error { Self::Run(error) } else { Self::Environment(error) }
    }
}

impl From<TerrainError> for JobError {
    fn from(error: TerrainError) -> Self {
        if let TerrainError::Run(error) = error { Self::Run(error) } else { Self::Terrain(error) }
    }
}
