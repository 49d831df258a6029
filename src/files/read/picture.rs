//! A picture of any format whose header has been read.

use std::path::Path;

use bytemuck::Pod;
use image::metadata::Orientation;
use rayon::prelude::*;

use super::color::{ColorSpace, ColorTag};
use super::gain_map::GainMap;
use super::gpano::Crop;
use super::{Input, Layout, formats};
use crate::RunError;
use crate::environment::Pixels;
use crate::files::Cause;
use crate::files::error::without_panic;
use crate::files::raster::Raster;
use crate::schedule::pages::Pages;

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

/// No pixel is decoded, or given memory, until its size has been checked by the caller.
pub(in crate::files) struct Picture {
    /// The format's name.
    pub kind: &'static str,
    /// The width and the height as stored, before `orientation`.
    pub(super) stored_size: (u32, u32),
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
        stored_size: (u32, u32),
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

    pub fn open(path: &Path) -> Result<Self, Cause> {
        match Self::read(Input::open(path)?) {
            // Some formats, such as TGA, have no signature.
            Err(unknown @ Cause::NotPicture(_)) => {
                Err(formats::unread_by_name(path).unwrap_or(unknown))
            }
            other => other,
        }
    }

    /// The format is told by the content, not by a name.
    pub fn read(input: Input) -> Result<Self, Cause> {
        formats::open(input)
    }

    /// The width and the height as a viewer shows it.
    pub fn size(&self) -> (u32, u32) {
        let (width, height) = self.stored_size;
        if exchanges_axes(self.orientation) { (height, width) } else { (width, height) }
    }

    /// The stored values, upright, with no colour conversion.
    pub(super) fn into_raster(self, channels: Channels) -> Result<Raster, Cause> {
        let raster = (self.decode)(channels)?;
        if self.orientation == Orientation::NoTransforms {
            return Ok(raster);
        }
        let planes = if raster.is_planar { raster.channels } else { 1 };
        let pixel_bytes = raster.sample.bytes() * raster.channels / planes;
        let bytes = upright(&raster.bytes, self.stored_size, pixel_bytes, self.orientation)?;
        let turned = exchanges_axes(self.orientation);
        let width = if turned { raster.height } else { raster.width };
        let height = if turned { raster.width } else { raster.height };
        Ok(Raster { width, height, bytes, ..raster })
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

/// The orientation that an EXIF block gives.
pub(super) fn exif_orientation(exif: Option<&[u8]>) -> Orientation {
    // WebP writers differ in whether they keep JPEG's prefix.
    let exif = exif.map(|exif| exif.strip_prefix(b"Exif\0\0").unwrap_or(exif));
    exif.and_then(Orientation::from_exif_chunk).unwrap_or(Orientation::NoTransforms)
}

fn exchanges_axes(orientation: Orientation) -> bool {
    orientation.to_exif() >= 5
}

/// Turns one or more pictures of `stored_size`, whose pixels have `per_pixel` items each.
fn upright<T: Pod + Send + Sync>(
    stored: &[T],
    stored_size: (u32, u32),
    per_pixel: usize,
    orientation: Orientation,
) -> Result<Pages<T>, RunError> {
    let width = stored_size.0 as usize;
    let height = stored_size.1 as usize;
    let turned = exchanges_axes(orientation);
    let reverses_columns = matches!(orientation.to_exif(), 2 | 3 | 7 | 8);
    let reverses_rows = matches!(orientation.to_exif(), 3 | 4 | 6 | 7);
    let shown_width = if turned { height } else { width };
    let shown_height = if turned { width } else { height };

    let mut shown = Pages::zeroed(stored.len())?;
    shown.par_chunks_mut(shown_width * per_pixel).enumerate().for_each(|(line, pixels)| {
        let plane = &stored[line / shown_height * width * height * per_pixel..];
        let y = line % shown_height;
        for (x, pixel) in pixels.chunks_exact_mut(per_pixel).enumerate() {
            let column = if turned { y } else { x };
            let row = if turned { x } else { y };
            let column = if reverses_columns { width - 1 - column } else { column };
            let row = if reverses_rows { height - 1 - row } else { row };
            pixel.copy_from_slice(&plane[(row * width + column) * per_pixel..][..per_pixel]);
        }
    });
    Ok(shown)
}
