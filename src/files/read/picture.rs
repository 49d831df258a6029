//! A picture of any format whose header has been read.

use image::metadata::Orientation;
use zencodec::gainmap::GainMapParams;

use super::Layout;
use super::color::{ColorSpace, ColorTag};
use super::gain_map::GainMap;
use super::gpano::Crop;
use super::orientation::{upright, upright_size};
use crate::environment::Pixels;
use crate::files::Cause;
use crate::files::error::without_panic;
use crate::files::raster::{Raster, Size};

/// What a caller needs of a picture. A decoder may give more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Channels {
    /// Red, green and blue.
    Color,
    /// Red, or the only one.
    First,
}

type Decode = Box<dyn FnOnce(Channels) -> Result<Raster, Cause> + Send>;

/// What GDAL and GeoTIFF's tags say of a TIFF's values.
#[derive(Debug, Clone, Default)]
pub(super) struct GeoTags {
    /// The text of `GDAL_NODATA`.
    pub no_data: Option<String>,
    /// The XML of `GDAL_METADATA`.
    pub metadata: Option<String>,
}

/// A file's header, with a function that decodes its pixels. The caller checks the size before it
/// calls that, so a false header cannot take much memory.
pub(in crate::files) struct Picture {
    /// The format's name.
    pub kind: &'static str,
    /// The size as stored, before `orientation`.
    pub(super) stored_size: Size,
    pub(super) orientation: Orientation,
    /// The layout that the file itself declares.
    pub(super) layout: Option<Layout>,
    pub(super) color: ColorTag,
    pub(super) gain_map: Option<GainMap>,
    pub(super) xmp: Option<Vec<u8>>,
    pub(super) geo: Option<GeoTags>,
    /// Its place in a larger picture, where the format itself can say so.
    pub(super) crop: Option<Crop>,
    pub(super) is_lossy: bool,
    pub(super) decode: Decode,
}

impl Picture {
    /// A picture with no tag but its colour's.
    pub(super) fn new(
        kind: &'static str,
        stored_size: Size,
        color: ColorTag,
        decode: impl FnOnce(Channels) -> Result<Raster, Cause> + Send + 'static,
    ) -> Self {
        Self {
            kind,
            stored_size,
            orientation: Orientation::NoTransforms,
            layout: None,
            color,
            gain_map: None,
            xmp: None,
            geo: None,
            crop: None,
            is_lossy: false,
            decode: Box::new(|channels| without_panic(|| decode(channels))),
        }
    }

    /// The width and the height as a viewer shows it.
    pub fn size(&self) -> Size {
        upright_size(self.stored_size, self.orientation)
    }

    /// The stored values, upright, with no colour conversion.
    pub(super) fn into_raster(self, channels: Channels) -> Result<Raster, Cause> {
        let Size { width, height } = self.size();
        let raster = (self.decode)(channels)?;
        if self.orientation == Orientation::NoTransforms {
            return Ok(raster);
        }
        let planes = if raster.is_planar { raster.channels } else { 1 };
        let pixel_bytes = raster.sample.bytes() * raster.channels / planes;
        let bytes = upright(&raster.bytes, self.stored_size, pixel_bytes, self.orientation)?;
        Ok(Raster { width: width as usize, height: height as usize, bytes, ..raster })
    }

    /// Takes this picture as the gain map of another.
    pub(super) fn into_gain_map(self, params: GainMapParams) -> GainMap {
        GainMap { params, color: self.color, decode: Box::new(|| (self.decode)(Channels::Color)) }
    }

    /// Linear Rec. 709 colours, upright, and the name of the colour space that they were stored in.
    pub fn into_colors(self) -> Result<(Pixels, String), Cause> {
        let space = ColorSpace::of(&self.color)?;
        let (base, gains) = match self.gain_map {
            Some(map) => rayon::join(|| (self.decode)(Channels::Color), || Some(map.decode())),
            None => ((self.decode)(Channels::Color), None),
        };
        let mut pixels = space.linearise(base?)?;
        let name = match gains {
            Some(gains) => {
                gains?.apply(&mut pixels, self.stored_size, &space);
                format!("{} with a gain map", space.name)
            }
            None => {
                space.to_rec_709(&mut pixels);
                space.name
            }
        };
        if self.orientation != Orientation::NoTransforms {
            pixels = upright(&pixels, self.stored_size, 1, self.orientation)?;
        }
        Ok((Pixels::Mapped(pixels), name))
    }
}
