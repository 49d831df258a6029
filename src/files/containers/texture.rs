//! What every container is given to write.

use super::TexelFormat;
use crate::environment::Harmonics;
use crate::schedule::pages::Pages;

/// Text that a file carries beside its texels, by key.
pub type Notes = Vec<(String, String)>;

/// The note that says how a bake was made, as [`RECIPE_BYTES`] in hexadecimal. It is the only note that
/// DDS has room for.
pub(in crate::files) const RECIPE_NOTE: &str = "recipe";
pub(in crate::files) const RECIPE_BYTES: usize = 36;

/// A cube map and its mips, or one flat picture, encoded.
pub(in crate::files) struct Texture {
    pub width: u32,
    pub height: u32,
    /// 6 or 1.
    pub faces: u32,
    pub format: TexelFormat,
    /// The faces of each mip.
    pub levels: Vec<Pages<u8>>,
    /// In the order of their keys.
    pub notes: Notes,
    /// What only Babylon's file holds too.
    pub companions: Option<Box<Companions>>,
}

pub(in crate::files) struct Companions {
    /// E / π
    pub diffuse: Texture,
    pub harmonics: Harmonics,
    pub lod_scale: f32,
}

/// The bytes of the recipe among `notes`.
pub(in crate::files) fn recipe_in(notes: &Notes) -> Option<[u8; RECIPE_BYTES]> {
    let (_, text) = notes.iter().find(|(key, _)| key == RECIPE_NOTE)?;
    let mut bytes = [0; RECIPE_BYTES];
    hex::decode_to_slice(text, &mut bytes).ok()?;
    Some(bytes)
}

pub(in crate::files) fn recipe_note(bytes: &[u8]) -> (String, String) {
    (RECIPE_NOTE.into(), hex::encode(bytes))
}
