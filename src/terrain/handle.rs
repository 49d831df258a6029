//! The opaque number under which a chunk is requested and answered.
//!
//! From the lowest bit up, it holds the path, the depth, the face and the tag.

use super::{ChunkId, MAX_HANDLE_DEPTH, TAG_MASK};

/// The width of the depth and of the face. Neither exceeds 20.
const FIELD_BITS: u32 = 5;
const FIELD_MASK: u8 = (1 << FIELD_BITS) - 1;

const DEPTH_SHIFT: u32 = 2 * MAX_HANDLE_DEPTH as u32;
const FACE_SHIFT: u32 = DEPTH_SHIFT + FIELD_BITS;
const TAG_SHIFT: u32 = FACE_SHIFT + FIELD_BITS;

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

/// The tag and the chunk of any planet's handle.
pub(super) fn split_handle(handle: i64) -> Option<(u16, ChunkId)> {
    let field = |shift: u32| (handle >> shift) as u8 & FIELD_MASK;
    let path = handle as u64 & ((1 << DEPTH_SHIFT) - 1);
    let id = ChunkId::new(field(FACE_SHIFT), field(DEPTH_SHIFT), path)?;
    let tag = (handle >> TAG_SHIFT) as u16;
    // Encoding it again catches stray high bits, and a depth beyond the limit.
    (handle_encode(tag, id) == Some(handle)).then_some((tag, id))
}
