//! The containers that there are.

use std::fmt;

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
    /// Babylon.js's `.env`: JSON, and a PNG for each face.
    Babylon,
}

impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Container {
    pub(in crate::files) fn name(self) -> &'static str {
        match self {
            Self::Ktx1 => "KTX",
            Self::Ktx2 => "KTX2",
            Self::Dds => "DDS",
            Self::Exr => "OpenEXR",
            Self::Babylon => "Babylon.js environment",
        }
    }
}
