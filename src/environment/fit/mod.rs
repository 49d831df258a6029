//! Chooses a chain's texels so that what a sampler reads between them is closest to the integral.
//!
//! A renderer blends four texels of each of two levels, and a blend of two lobes is no lobe. Texels that
//! are a little too sharp make up for much of that. They are found by least squares, against exact cubes
//! at the levels' own roughnesses and between them. docs/methods.md has the details.

mod faces;
mod problem;
mod samples;
mod solve;

pub(super) use samples::{Sample, Truth, samples};
pub(super) use solve::fit;
