//! What a builder's Rust form is asked about, and what it answers. The twins are in `surface.wgsl`.

use glam::{IVec4, Vec4};

use crate::gpu::shared_struct;
use crate::schedule::lanes::*;

shared_struct! {
    /// Where a tile's corner 0 lies on one of a builder's own lattices, worked out in f64. A kernel adds
    /// a texel's small offset to it, and so needs no large f32 coordinate.
    pub(super) struct Origin {
        /// The cell.
        pub whole: IVec4,
        /// The place within that cell.
        pub part: Vec4,
    }
}

/// Sixteen texels of one tile.
#[derive(Clone, Copy)]
pub(super) struct Texels<'a, S: Simd> {
    /// The index of the first in its tile.
    pub first: usize,
    pub direction: Vectors<S>,
    /// The direction less the tile's corner 0, which is far more precise.
    pub offset: Vectors<S>,
    /// A texel's width in radians.
    pub angle: f32,
    /// Those that the builder asked for.
    pub origins: &'a [Origin],
}

/// The terrain in sixteen directions.
pub(super) struct Ground<S: Simd> {
    pub height: Floats<S>,
    /// The gradient of the height, smoothed over a texel. Its radial part is ignored.
    pub gradient: Vectors<S>,
    /// Linear, from 0 to 1.
    pub color: Vectors<S>,
}
