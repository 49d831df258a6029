//! The ways in which one picture can hold a whole environment.

use std::fmt;

/// How a picture holds an environment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Layout {
    /// Equirectangular; any shape is stretched over the whole sphere
    Panorama,
    /// The upper half of a panorama, usually 4:1; the ground is black
    #[cfg_attr(feature = "cli", value(alias = "half-dome", alias = "upper-half"))]
    Dome,
    /// 4:3, with -X, +Z, +X, -Z across the middle
    HorizontalCross,
    /// 3:4, with -Z upside down at the foot
    VerticalCross,
    /// 6:1, +X, -X, +Y, -Y, +Z, -Z from the left
    HorizontalStrip,
    /// 1:6, the same from the top
    VerticalStrip,
    /// 3:2, the same in two rows of three
    #[cfg_attr(feature = "cli", value(name = "3x2"))]
    Sheet3x2,
    /// 2:3, the same in three rows of two
    #[cfg_attr(feature = "cli", value(name = "2x3"))]
    Sheet2x3,
    /// 1:6, with OpenEXR's own faces
    OpenexrCube,
    /// The faces of a DDS, KTX or KTX2 cube map
    #[cfg_attr(feature = "cli", value(skip))]
    Cube,
    /// Six pictures
    #[cfg_attr(feature = "cli", value(skip))]
    Faces,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Panorama => "panorama",
            Self::Dome => "dome",
            Self::HorizontalCross => "horizontal-cross",
            Self::VerticalCross => "vertical-cross",
            Self::HorizontalStrip => "horizontal-strip",
            Self::VerticalStrip => "vertical-strip",
            Self::Sheet3x2 => "3x2",
            Self::Sheet2x3 => "2x3",
            Self::OpenexrCube => "openexr-cube",
            Self::Cube => "cube",
            Self::Faces => "faces",
        })
    }
}
