//! What a bake gives: cubes, the payload that holds them, and ways to shade from them.

#[cfg(feature = "files")]
pub(super) mod chain;
pub(super) mod cube;
pub(super) mod harmonics;
pub(super) mod payload;
pub(super) mod rows;
pub mod shading;
mod spread;
pub(super) mod view;
