//! From an image to a cube, which is how mip 0 is made.
//!
//! A texel is the solid-angle-weighted mean of a grid of bilinear taps at most a pixel apart. The taps
//! read the source up to a ceiling, and [`highlights`] adds the light above it.

pub(in crate::environment) mod cpu;
pub(crate) mod gpu;
pub(crate) mod highlights;
mod tent;
