//! The long-lived baking service.

mod baker;
mod devices;
mod error;
mod job_queue;
mod ticket;

pub use baker::{Baker, JobKind};
pub use error::{Busy, JobError};
pub use ticket::Ticket;
