//! The shape of an equirectangular picture.

use crate::files::Cause;

/// Refuses a picture that is not twice as wide as it is high, within 1% to the nearest row.
pub fn check_two_to_one(width: u32, height: u32) -> Result<(), Cause> {
    // A hundredth of the height, rounded.
    let spare_rows = (u64::from(height) + 50) / 100;
    // An odd width cannot be halved exactly.
    if u64::from(width).abs_diff(2 * u64::from(height)) <= (2 * spare_rows).max(1) {
        Ok(())
    } else {
        Err(Cause::NotPanorama { width, height })
    }
}
