//! The limits that are part of the public contract.

use std::ops::RangeInclusive;

/// The edges that a tile may have, in texels. At the largest, one surface takes 16 MiB.
pub const TILE_RES_RANGE: RangeInclusive<u32> = 8..=1024;

/// The deepest chunk that a handle can name: its 40 path bits hold two for each level.
pub const MAX_HANDLE_DEPTH: u8 = 20;
/// The bits of a planet's tag, which keeps planets that share a builder apart.
pub const TAG_BITS: u32 = 12;
/// Cuts a tag down to what a handle carries.
pub const TAG_MASK: u16 = (1 << TAG_BITS) - 1;
