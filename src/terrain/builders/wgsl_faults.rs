//! What the kernel reports of a user's WGSL, in place of a height.

use crate::terrain::{Surface, TerrainError};

/// The driver ended a loop early. It is a NaN that the kernel gives for nothing else.
pub(super) const LOOPS_CUT_SHORT: u32 = 0x7fc0_100f;
/// The user's height was NaN or infinite.
pub(super) const NOT_FINITE: u32 = 0x7fc0_0000;

/// Fails if loops were cut short. Otherwise it zeroes and counts the heights that were not finite.
pub(super) fn settle(surface: &mut Surface) -> Result<(), TerrainError> {
    if surface.heights.iter().any(|height| height.to_bits() == LOOPS_CUT_SHORT) {
        return Err(TerrainError::LoopsCutShort);
    }
    surface.zero_non_finite_heights();
    Ok(())
}
