//! The arithmetic of each stage. A kernel's folder has its shared set-up, `cpu.rs` and `gpu.rs`; its
//! WGSL is in the folder of the same name under `shaders/environment`.

pub(super) mod face_row;
pub(super) mod recorder;
pub(crate) mod resample;
pub(crate) mod sampled;
pub(super) mod shrink;
pub(crate) mod source_band;
pub(crate) mod tree;
