//! How an output face is cut into patches, and how a patch hands its sums to its quarters.
//!
//! A patch is a square of texels with 4 x 4 points at which light is summed: Chebyshev points, or in
//! a patch of 4 x 4 texels, which is final, their centres. The largest patches are the trunks.

use std::f32::consts::PI;

use glam::{Mat4, Vec4};

/// The edge, in texels, of a final patch.
pub(super) const FINAL_EDGE: u32 = 4;
const TRUNKS_ACROSS: u32 = 4;

pub(super) fn trunk_edge(size: u32) -> u32 {
    (size / TRUNKS_ACROSS).max(FINAL_EDGE)
}

/// The texels in one row of trunks.
pub(in crate::environment) fn trunk_band(size: u32) -> usize {
    (size * trunk_edge(size)) as usize
}

/// Where a patch's points lie along either axis, from -1 to 1.
pub(super) fn points(is_final: bool) -> Vec4 {
    let centres = Vec4::new(0.5, 1.5, 2.5, 3.5) / 4.0;
    if is_final { centres * 2.0 - 1.0 } else { centres.map(|centre| -(centre * PI).cos()) }
}

/// The cubic interpolation from a parent's points to those of its lower or upper `half`.
pub(super) fn interpolation(is_final: bool, half: u32) -> Mat4 {
    let known = points(false).to_array();
    let wanted = (points(is_final) + (2.0 * half as f32 - 1.0)) / 2.0;
    let lagrange = |k: usize| {
        (0..4).filter(|&j| j != k).map(|j| (wanted - known[j]) / (known[k] - known[j])).product()
    };
    Mat4::from_cols(lagrange(0), lagrange(1), lagrange(2), lagrange(3))
}
