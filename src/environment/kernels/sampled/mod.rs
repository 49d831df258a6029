//! Method `sampled`: each texel is a weighted sum of lookups in mip 0.

pub(in crate::environment) mod cpu;
pub(crate) mod gpu;
