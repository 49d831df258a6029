//! From sources on disk to a target's files.

mod ledger;
mod names;
mod options;
mod plan;
mod record;
mod run;
mod sidecars;

pub use options::{Batch, Destination};
pub use record::{Record, Times};
pub use run::{BatchError, Update};
