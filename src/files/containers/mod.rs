//! Cube maps in the files that engines load.
//!
//! Each container has a file that writes a [`Texture`] and parses a header. This one chooses among them.

mod babylon;
mod cube_file;
pub(super) mod cube_uv;
mod dds;
mod format;
mod khronos;
mod kind;
mod ktx1;
mod ktx2;
mod stored;
mod strips;
mod texture;
pub(super) mod uastc;

use std::io::{Seek, Write};

pub use cube_file::CubeFile;
pub use format::TexelFormat;
pub use kind::Container;
pub(super) use stored::StoredTexture;
pub use texture::Notes;
pub(super) use texture::{Companions, RECIPE_BYTES, RECIPE_NOTE, Texture, recipe_in, recipe_note};

use super::Cause;

impl Container {
    /// A `zstd` level of 0 is no compression. Only KTX2 has any.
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
            Self::Babylon => babylon::write(texture, file),
            Self::Exr => strips::write(texture, file),
        }
    }

    /// The container whose signature a file starts with. OpenEXR is left out, since most of its files
    /// are flat pictures, and so is Babylon's, which is no source.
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
