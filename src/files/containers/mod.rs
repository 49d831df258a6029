//! Cube maps in the files that engines load.

mod dds;
mod format;
mod ktx1;
mod ktx2;
mod strips;

use std::fmt;
use std::io::{Seek, Write};

pub use format::TexelFormat;

use super::Cause;
use crate::environment::Cube;
use crate::pages::Pages;

/// The edge of the largest cube that a bake makes.
const LARGEST: u32 = 2048;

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
        f.write_str(match self {
            Self::Ktx1 => "KTX",
            Self::Ktx2 => "KTX2",
            Self::Dds => "DDS",
            Self::Exr => "OpenEXR",
        })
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

impl Texture {
    /// A texture to read levels into, if a bake could have this shape.
    fn to_fill(
        (width, height): (u32, u32),
        faces: u32,
        levels: u32,
        format: Option<TexelFormat>,
    ) -> Result<Self, Cause> {
        let is_cube = width == height && faces == 6 && width.is_power_of_two() && width <= LARGEST;
        if !is_cube || !(1..=width.ilog2() + 1).contains(&levels) {
            return Err(Cause::NotCube { width, height, faces, levels, most: LARGEST });
        }
        let format = format.ok_or(Cause::OtherTexels)?;
        let level = |mip| Pages::zeroed(6 * format.face_bytes(width >> mip));
        let levels = (0..levels).map(level).collect::<Result<_, _>>()?;
        Ok(Self { size: width, format, levels, notes: Notes::new() })
    }
}

impl Container {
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

    /// The container of a file that starts so, if it holds nothing but cube maps.
    pub(super) fn of_start(start: &[u8]) -> Option<Self> {
        [(&ktx1::MAGIC[..], Self::Ktx1), (&::ktx2::MAGIC, Self::Ktx2), (b"DDS ", Self::Dds)]
            .into_iter()
            .find_map(|(magic, container)| start.starts_with(magic).then_some(container))
    }
}

/// A cube map that was read back from a KTX, KTX2, DDS or OpenEXR file.
#[derive(Debug, Clone, PartialEq)]
pub struct CubeFile {
    /// The kind of file.
    pub container: Container,
    /// How its texels were stored.
    pub format: TexelFormat,
    /// Its mips, decoded.
    pub levels: Vec<Cube>,
    /// Its text.
    pub notes: Notes,
}

impl CubeFile {
    /// Reads the bytes of a file such as an [`Export`](super::Export) writes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Cause> {
        let container = Container::of_start(bytes).unwrap_or(Container::Exr);
        let Texture { size, format, levels, notes } = match container {
            Container::Ktx1 => ktx1::read(bytes),
            Container::Ktx2 => ktx2::read(bytes),
            Container::Dds => dds::read(bytes),
            Container::Exr => strips::read(bytes),
        }?;
        let levels = (0..).zip(&levels).map(|(mip, level)| format.decode(size >> mip, level));
        Ok(Self { container, format, levels: levels.collect(), notes })
    }
}

/// The key and value pairs of both KTX versions.
fn key_values(notes: &Notes) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (key, value) in notes {
        let pair = format!("{key}\0{value}\0");
        bytes.extend((pair.len() as u32).to_le_bytes().iter().chain(pair.as_bytes()));
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    bytes
}

fn notes_of(pairs: &[u8]) -> Notes {
    let pairs = ::ktx2::KeyValueDataIterator::new(pairs);
    let text = |value| String::from_utf8_lossy(value).trim_end_matches('\0').to_owned();
    pairs.map(|(key, value)| (key.to_owned(), text(value))).collect()
}

pub(super) use strips::FIRST_PART;
