//! What the WGSL form of a kernel hands its dispatches to. A kernel never submits or waits.

use wgpu::Buffer;

use crate::environment::plan::Output;
use crate::gpu::Dispatch;
use crate::{Cost, Gpu, RunError};

pub(crate) trait Recorder {
    fn gpu(&self) -> &Gpu;

    /// The most that one piece of [`Work`] should cost.
    fn budget(&self) -> Cost;

    fn record(&mut self, work: Work) -> Result<(), RunError>;
}

/// Dispatches that run in order.
pub(crate) struct Work {
    pub dispatches: Vec<Dispatch>,
    pub cost: Cost,
    /// The texels of the result that are final once they have run.
    pub finished: Option<Finished>,
}

impl Work {
    pub fn unfinished(dispatches: Vec<Dispatch>, cost: Cost) -> Self {
        Self { dispatches, cost, finished: None }
    }
}

/// Texels of the result: each span's, one after another. An output's spans come in order.
#[derive(Debug)]
pub(crate) struct Finished {
    pub texels: Buffer,
    pub spans: Vec<Span>,
}

/// A run of whole rows of one output.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span {
    pub output: Output,
    pub first: usize,
    pub count: usize,
}
