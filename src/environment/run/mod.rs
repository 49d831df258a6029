//! The three ways to carry a plan out. None of them knows the order of its stages.
//!
//! - [`rows`]: on the CPU, as independent rows.
//! - [`slices`]: on a GPU, from memory to memory, in slices that a job submits.
//! - [`rebaker`]: on a GPU, from texture to textures, into a caller's encoder.
//!
//! The last two share [`dispatches`], which turns each stage into its dispatches.

pub(super) mod bake;
#[cfg(feature = "files")]
pub(crate) mod chain;
mod dispatches;
mod frames;
pub(super) mod rebaker;
pub(super) mod rows;
mod slices;
mod spreading;
pub(crate) mod textures;
mod values;
