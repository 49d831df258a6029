//! Opens a picture of any supported format, by its content rather than its name.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::ImageFormat;

use super::containers::FIRST_PART;
use super::integer::IntegerPicture;
use super::openexr::ExrPicture;
use super::radiance::RadiancePicture;
use super::{Cause, Layout};
use crate::environment::Pixels;

pub(super) enum Picture {
    Exr(Box<ExrPicture>),
    Radiance(Box<RadiancePicture>),
    Integer(IntegerPicture),
}

impl Picture {
    /// `check` sees the size before any pixel is allocated.
    pub fn open(path: &Path, check: impl Fn(u32, u32) -> Result<(), Cause>) -> Result<Self, Cause> {
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
        let start = reader.fill_buf()?;
        let picture = match image::guess_format(start) {
            _ if start.is_empty() => return Err(Cause::Empty),
            // Writers differ in the word after this.
            _ if start.starts_with(b"#?") => Self::Radiance(RadiancePicture::open(reader)?.into()),
            Ok(ImageFormat::OpenExr) => Self::Exr(ExrPicture::open(reader)?.into()),
            Ok(ImageFormat::Png) => Self::Integer(IntegerPicture::png(reader, &check)?),
            Ok(ImageFormat::Jpeg) => Self::Integer(IntegerPicture::jpeg(reader, &check)?),
            _ => return Err(Cause::NotPicture(start[..start.len().min(4)].to_vec())),
        };
        check(picture.size().0, picture.size().1)?;
        Ok(picture)
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Exr(_) => "OpenEXR",
            Self::Radiance(_) => "Radiance",
            Self::Integer(integer) => integer.kind,
        }
    }

    pub fn size(&self) -> (u32, u32) {
        match self {
            Self::Exr(exr) => exr.size(),
            Self::Radiance(radiance) => radiance.size(),
            Self::Integer(integer) => (integer.image.width(), integer.image.height()),
        }
    }

    /// The layout that its shape and its attributes imply.
    pub fn layout(&self) -> Result<Layout, Cause> {
        match self {
            Self::Exr(exr) if exr.is_cube() => Ok(Layout::OpenexrCube),
            _ => Layout::of_shape(self.size().0, self.size().1),
        }
    }

    /// Linear Rec. 709 colours, row by row.
    pub fn into_colors(self) -> Result<Pixels, Cause> {
        match self {
            Self::Exr(exr) => exr.colors(),
            Self::Radiance(radiance) => radiance.colors(),
            Self::Integer(integer) => integer.colors(),
        }
    }

    /// Whether it is the OpenEXR form of a bake.
    pub fn is_bake(&self) -> bool {
        matches!(self, Self::Exr(exr) if exr.is_named(FIRST_PART))
    }
}

/// Whether a bake wrote this `.exr` file. `None` for any other name, and for a file that does not open.
pub(super) fn is_baked_exr(path: &Path) -> Option<bool> {
    path.extension().filter(|extension| extension.eq_ignore_ascii_case("exr"))?;
    let exr = ExrPicture::open(BufReader::new(File::open(path).ok()?)).ok()?;
    Some(Picture::Exr(exr.into()).is_bake())
}
