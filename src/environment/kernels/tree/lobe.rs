//! The kernel that the tree is summed under.
//!
//! With N = V = R and μ = n·l, the split-sum prefilter is a mean of the sky weighted by
//!
//! ```text
//! k(μ) = max(μ, 0) r²      r = 1 / (1 + z (1 - μ))      z = (1 - α²) / 2α²
//! ∫ k dω = 2π (z - ln(1 + z)) / z²
//! ```
//!
//! At α = 1, z is 0 and k is the cosine lobe, whose integral is π.

use std::f64::consts::{PI, TAU};

use crate::environment::plan::Filter;
use crate::gpu::shared_struct;

shared_struct! {
    pub(crate) struct Lobe {
        /// z
        pub sharpness: f32,
        /// ∫ k dω
        pub integral: f32,
        /// Takes a sum under k to a texel.
        pub gain: f32,
        /// r² at μ = 0, which is the slope of k above the horizon.
        pub horizon_slope: f32,
    }
}

impl Lobe {
    pub fn new(filter: Filter) -> Self {
        let (alpha, scale) = match filter {
            Filter::Ggx { alpha } => (f64::from(alpha), 1.0),
            Filter::Cosine { gain } => (1.0, f64::from(gain)),
        };
        let z = (1.0 - alpha * alpha) / (2.0 * alpha * alpha);
        // The closed form cancels near z = 0.
        let integral =
            if z < 1e-4 { PI * (1.0 - z * 2.0 / 3.0) } else { TAU * (z - z.ln_1p()) / (z * z) };
        Self {
            sharpness: z as f32,
            integral: integral as f32,
            gain: (scale / integral) as f32,
            horizon_slope: (1.0 + z).powi(-2) as f32,
        }
    }
}
