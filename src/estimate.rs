//! What a bake will cost, before its source is read.

use crate::Cost;
use crate::environment::{Method, Settings};

// Measured on one core, from a 1k panorama.
const MIP0_TEXEL: Cost = 12;
const TREE_TEXEL: Cost = 120;
const SAMPLE: Cost = 3;

impl Settings {
    /// About how long one CPU core takes to bake with these settings.
    pub fn estimated_cost(&self) -> Cost {
        let texels = |mip| 6.0 * f64::from(self.size.unbounded_shr(mip)).powi(2);
        let rough_texels: f64 = (1..self.mip_count().min(u32::BITS)).map(texels).sum();
        let rough_texel = match self.method {
            Method::Tree => TREE_TEXEL,
            Method::Sampled => SAMPLE * Cost::from(self.samples),
        };
        (texels(0) * MIP0_TEXEL as f64 + rough_texels * rough_texel as f64) as Cost
    }
}
