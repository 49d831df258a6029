//! The WGSL form of a bake. [`passes`] is the same whether the source and the result are in memory
//! or in textures.

mod bake;
pub(in crate::environment) mod passes;
pub(crate) mod rebake;
pub(crate) mod resample;
pub(crate) mod sampled;
pub(crate) mod source;
pub(crate) mod textures;

pub(super) use bake::bake;
