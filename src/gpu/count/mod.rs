//! Counting the instructions that shaders run, which says how a kernel would fill a GPU without
//! needing one.

mod counter;
mod instrument;
#[cfg(test)]
mod tests;
mod weights;

pub use counter::{Counter, DispatchCount};
