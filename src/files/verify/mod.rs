//! Measures any file that a bake writes against a float64 sum over its source.
//!
//! A lossy format and a fit both move texels off the integral, by amounts that depend on the sky. So the
//! source is baked again as the file says, and that twin's errors are added to the limits.

mod cubes;
mod file;
mod trial;
mod verdict;

pub use file::BakedFile;
pub use verdict::{LevelVerdict, Verdict};
