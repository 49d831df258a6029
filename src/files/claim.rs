//! Refuses a header that claims more than its file could hold, before any memory is asked for.

use super::Cause;

// The most that each kind of compression can expand.

/// Deflate's best: 258 bytes from two bits.
pub(super) const DEFLATE_RATIO: u64 = 1032;
/// LZW's best: one code for a string as long as its table.
pub(super) const LZW_RATIO: u64 = 4096;
/// zstd's best: a block of 128 KiB from four bytes.
pub(super) const ZSTD_RATIO: u64 = 32_768;

/// Refuses `claimed` bytes of pixels if `stored` bytes could not expand to that many at `best_ratio`.
pub(super) fn check_claim(claimed: usize, stored: u64, best_ratio: u64) -> Result<(), Cause> {
    if claimed as u64 > stored.saturating_mul(best_ratio) { Err(Cause::Truncated) } else { Ok(()) }
}
