//! The opaque number under which a chunk is requested and answered.

use super::ChunkId;

/// The deepest chunk that a handle can name: its 40 path bits hold two for each level.
pub const MAX_HANDLE_DEPTH: u8 = 20;
/// The bits of a planet's tag, which keeps planets that share a builder apart.
pub const TAG_BITS: u32 = 12;
/// Cuts a tag down to what a handle carries.
pub const TAG_MASK: u16 = (1 << TAG_BITS) - 1;

const DEPTH_SHIFT: u32 = 2 * MAX_HANDLE_DEPTH as u32;
const FACE_SHIFT: u32 = DEPTH_SHIFT + 5;
const TAG_SHIFT: u32 = FACE_SHIFT + 5;

/// Packs a tag, cut to [`TAG_MASK`], and a chunk. `None` for a chunk deeper than [`MAX_HANDLE_DEPTH`].
pub fn handle_encode(tag: u16, id: ChunkId) -> Option<i64> {
    let above_path = i64::from(tag & TAG_MASK) << TAG_SHIFT
        | i64::from(id.face()) << FACE_SHIFT
        | i64::from(id.depth()) << DEPTH_SHIFT;
    (id.depth() <= MAX_HANDLE_DEPTH).then_some(above_path | id.path() as i64)
}

/// The chunk of a handle. `None` if it bears another tag, or is not what [`handle_encode`] makes.
pub fn handle_decode(handle: i64, tag: u16) -> Option<ChunkId> {
    split_handle(handle).and_then(|(stamped, id)| (stamped == tag & TAG_MASK).then_some(id))
}

pub(super) fn split_handle(handle: i64) -> Option<(u16, ChunkId)> {
    let field = |shift: u32| (handle >> shift) as u8 & 31;
    let id = ChunkId::new(
        field(FACE_SHIFT),
        field(DEPTH_SHIFT),
        handle as u64 & ((1 << DEPTH_SHIFT) - 1),
    )?;
    let tag = (handle >> TAG_SHIFT) as u16;
    (handle_encode(tag, id) == Some(handle)).then_some((tag, id))
}
