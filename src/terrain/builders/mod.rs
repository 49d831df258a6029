//! The built-in sources of terrain, one to a module. Each converts into a
//! [`Builder`](super::Builder).

// A builder is a folder here and a line in this list. Its `mod.rs` implements `builder::Terrain`,
// `cpu.rs` and `gpu.rs` hold its two forms, and its WGSL is in `shaders/terrain/builders`.
pub mod height_map;
pub mod noise;
pub mod wgsl;

// What the builders share.
pub(super) mod bake;
pub(super) mod brush;
pub(super) mod builder;
mod cpu;
mod differences;
mod gpu;
pub(super) mod retouch;
pub(super) mod site;
mod texels;
