//! What every container is given to write.

use super::TexelFormat;
use crate::schedule::pages::Pages;

/// Text that a file carries beside its texels, by key.
pub type Notes = Vec<(String, String)>;

/// A cube map and its mips, encoded.
pub(in crate::files) struct Texture {
    pub size: u32,
    pub format: TexelFormat,
    /// The six faces of each mip.
    pub levels: Vec<Pages<u8>>,
    /// In the order of their keys.
    pub notes: Notes,
}
