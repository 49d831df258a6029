//! Settings in; stages, named outputs and costs out. This is the only place that knows the order of a bake.

mod build;
pub(super) mod cost;
mod resolution;
pub(crate) mod samples;
mod stage;

pub(super) use stage::{Filter, Level, Output, Plan, Resample, Stage, StageId, Target};
