//! Method `tree`: a fast multipole sum over every source pixel. docs/tree.md derives it.
//!
//! [`layout`] cuts the source into nested rectangles, and [`moments`] sums the light in each into a
//! node. [`patches`] cuts each output face into nested squares. [`gather`] walks the patches, asks
//! [`verdict`] what to do with each node, and adds light by the formula in [`expansion`].

pub(crate) mod cpu;
mod expansion;
mod gather;
pub(crate) mod gpu;
pub(crate) mod layout;
pub(crate) mod lobe;
pub(crate) mod moments;
pub(crate) mod patches;
mod verdict;
mod weights;
