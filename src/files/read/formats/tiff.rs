//! The tags of a TIFF or BigTIFF file, through the `tiff` crate.

use glam::dvec2;
use image::metadata::Orientation;
use tiff::decoder::DecodingSampleType;
use tiff::decoder::ifd::Value;
use tiff::tags::{CompressionMethod, Tag};
use tiff::{ColorType, TiffError};

use super::tiff_pixels::{Decoder, compression, decode, decoder};
use crate::files::Cause;
use crate::files::error::one_line;
use crate::files::raster::{Sample, Size};
use crate::files::read::color::ColorTag;
use crate::files::read::gpano::Crop;
use crate::files::read::picture::GeoTags;
use crate::files::read::{Input, Picture};

const XMP: Tag = Tag::Unknown(700);
const GDAL_METADATA: Tag = Tag::Unknown(42_112);
/// Where a picture lies in a larger one, in units of its resolution.
const POSITION: [Tag; 2] = [Tag::Unknown(286), Tag::Unknown(287)];
/// The width and the height of that larger one.
const FULL_SIZE: [Tag; 2] = [Tag::Unknown(33_300), Tag::Unknown(33_301)];

pub(super) fn open(input: Input) -> Result<Picture, Cause> {
    let len = input.len;
    let mut decoder = decoder(input)?;
    let size = Size::from(decoder.dimensions()?);
    let sample = sample(&mut decoder)?;
    let color = match decoder.get_tag_u8_vec(Tag::IccProfile) {
        Ok(profile) => ColorTag::Icc(profile),
        Err(error) if has(&mut decoder, Tag::IccProfile) => return Err(error.into()),
        Err(_) if sample.is_float() => ColorTag::Linear(None),
        Err(_) => ColorTag::Srgb(None),
    };
    let orientation = decoder.find_tag_unsigned(Tag::Orientation)?.and_then(Orientation::from_exif);
    let is_geographic =
        [Tag::GdalNodata, GDAL_METADATA, Tag::GeoKeyDirectoryTag, Tag::ModelTiepointTag]
            .into_iter()
            .any(|tag| has(&mut decoder, tag));
    let geo = is_geographic.then(|| GeoTags {
        no_data: decoder.get_tag_ascii_string(Tag::GdalNodata).ok(),
        metadata: decoder.get_tag_ascii_string(GDAL_METADATA).ok(),
    });
    Ok(Picture {
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        xmp: decoder.get_tag_u8_vec(XMP).ok(),
        geo,
        crop: crop(&mut decoder, size),
        is_lossy: compression(&mut decoder)? == CompressionMethod::ModernJPEG,
        ..Picture::new("TIFF", size, color, move |_| decode(decoder, sample, len))
    })
}

fn has(decoder: &mut Decoder, tag: Tag) -> bool {
    decoder.image_ifd().find_entry(tag).is_some()
}

fn sample(decoder: &mut Decoder) -> Result<Sample, Cause> {
    let color_type = decoder.colortype()?;
    let sample = match decoder.image_chunk_buffer_layout(0)?.sample_type {
        Some(DecodingSampleType::U8) => Some(Sample::U8),
        Some(DecodingSampleType::U16) => Some(Sample::U16),
        Some(DecodingSampleType::U32) => Some(Sample::U32),
        Some(DecodingSampleType::I8) => Some(Sample::I8),
        Some(DecodingSampleType::I16) => Some(Sample::I16),
        Some(DecodingSampleType::I32) => Some(Sample::I32),
        Some(DecodingSampleType::F16) => Some(Sample::F16),
        Some(DecodingSampleType::F32) => Some(Sample::F32),
        Some(DecodingSampleType::F64) => Some(Sample::F64),
        _ => None,
    };
    let is_read = matches!(
        color_type,
        ColorType::Gray(_)
            | ColorType::GrayA(_)
            | ColorType::Multiband { .. }
            | ColorType::RGB(_)
            | ColorType::RGBA(_)
            | ColorType::YCbCr(8)
    );
    let fills_its_bytes =
        |sample: &Sample| 8 * sample.bytes() == usize::from(color_type.bit_depth());
    let sample = sample.filter(fills_its_bytes).filter(|_| is_read);
    sample.ok_or_else(|| Cause::ColorSpace(format!("its pixels are {color_type:?}")))
}

/// Hugin saves only the part of a panorama that has pixels, and says where that lies.
fn crop(decoder: &mut Decoder, Size { width, height }: Size) -> Option<Crop> {
    let [full_width, full_height] = FULL_SIZE.map(|tag| decoder.get_tag_u32(tag).ok());
    let mut fractions = |tags: [Tag; 2]| {
        let [x, y] = tags.map(|tag| match decoder.get_tag(tag) {
            Ok(Value::Rational(over, under)) if under > 0 => f64::from(over) / f64::from(under),
            _ => 0.0,
        });
        dvec2(x, y)
    };
    Some(Crop {
        whole: dvec2(full_width?.into(), full_height?.into()),
        size: dvec2(width.into(), height.into()),
        corner: fractions(POSITION) * fractions([Tag::XResolution, Tag::YResolution]),
    })
}

impl From<TiffError> for Cause {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            other => Self::Decoder { format: "TIFF", message: one_line(other) },
        }
    }
}
