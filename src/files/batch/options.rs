//! What a caller asks of a batch.

use std::path::PathBuf;

use crate::files::{Backdrop, Export, Reading};

/// What to make of each of some sources.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Batch {
    /// How each source is read. With `extract_sun`, `NAME_sun.json` is written too.
    pub reading: Reading,
    /// What is baked and written.
    pub export: Export,
    /// Writes `NAME_sh.json` too.
    pub harmonics: bool,
    /// Where to draw the bake, if there is only one source.
    pub preview: Option<PathBuf>,
    /// Draws each bake as `NAME_preview.png`.
    pub previews: bool,
    /// Draws each source as `NAME_backdrop.jpg`.
    pub backdrop: Option<Backdrop>,
    /// Replaces files that Ovenbird did not write. A source is never replaced. In [`update`](Self::update)
    /// it also bakes sources whose files are current.
    pub force: bool,
}

/// Where a batch goes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    /// The target's first file, for one source. The others go beside it.
    File(PathBuf),
    /// A folder, which is made if it is missing. Files are named after their sources.
    Folder(PathBuf),
}
