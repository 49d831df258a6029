//! Cube maps in the files that engines load.

mod cube_file;
mod dds;
mod format;
mod khronos;
mod ktx1;
mod ktx2;
mod stored;
mod strips;

use std::fmt;
use std::io::{Seek, Write};

pub use cube_file::CubeFile;
pub use format::TexelFormat;
pub(super) use stored::StoredTexture;

use super::Cause;
use crate::schedule::pages::Pages;

/// A file format that holds a cube map with its mips.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    /// Khronos's first, which Filament reads.
    Ktx1,
    /// Khronos's second.
    Ktx2,
    /// DirectDraw Surface, with the DX10 header.
    Dds,
    /// OpenEXR, with a part for each mip that holds its faces one below another.
    Exr,
}

impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Text that a file carries beside its texels, by key.
pub type Notes = Vec<(String, String)>;

/// A cube map and its mips, encoded.
pub(super) struct Texture {
    pub size: u32,
    pub format: TexelFormat,
    /// The six faces of each mip.
    pub levels: Vec<Pages<u8>>,
    /// In the order of their keys.
    pub notes: Notes,
}

impl Container {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Ktx1 => "KTX",
            Self::Ktx2 => "KTX2",
            Self::Dds => "DDS",
            Self::Exr => "OpenEXR",
        }
    }

    /// A `zstd` level of 0 is no compression. Only KTX2 has any, and DDS has no room for notes.
    pub(super) fn write(
        self,
        texture: &Texture,
        zstd: u8,
        file: &mut (impl Write + Seek),
    ) -> Result<(), Cause> {
        match self {
            Self::Ktx1 => ktx1::write(texture, file),
            Self::Ktx2 => ktx2::write(texture, zstd, file),
            Self::Dds => dds::write(texture, file),
            Self::Exr => strips::write(texture, file),
        }
    }

    /// The container of a file that starts so, if it holds nothing but textures.
    pub(super) fn of_start(start: &[u8]) -> Option<Self> {
        [(&ktx1::MAGIC[..], Self::Ktx1), (&::ktx2::MAGIC, Self::Ktx2), (b"DDS ", Self::Dds)]
            .into_iter()
            .find_map(|(magic, container)| start.starts_with(magic).then_some(container))
    }
}

impl StoredTexture {
    /// Reads the header of a DDS, KTX or KTX2 file, and checks that the file holds every mip.
    pub fn parse(file: &[u8]) -> Result<Self, Cause> {
        match Container::of_start(file) {
            Some(Container::Ktx1) => ktx1::parse(file),
            Some(Container::Ktx2) => ktx2::parse(file),
            _ => dds::parse(file),
        }
    }
}
