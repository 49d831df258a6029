//! TIFF and BigTIFF, through the `tiff` crate. The picture is the first in the file.

use glam::{Mat3, Vec3, vec3};
use image::metadata::Orientation;
use rayon::prelude::*;
use tiff::decoder::{ChunkType, DecodingSampleType, Limits};
use tiff::tags::{CompressionMethod, Tag};
use tiff::{ColorType, TiffError};

use crate::files::Cause;
use crate::files::claim::{DEFLATE_RATIO, LZW_RATIO, ZSTD_RATIO, check_claim};
use crate::files::error::one_line;
use crate::files::raster::{Raster, Sample};
use crate::files::read::color::ColorTag;
use crate::files::read::input::Reader;
use crate::files::read::picture::GeoTags;
use crate::files::read::{Input, Picture};

type Decoder = tiff::decoder::Decoder<Reader>;

const XMP: Tag = Tag::Unknown(700);
const GDAL_METADATA: Tag = Tag::Unknown(42_112);
/// The decoder's own form of one byte of a tag.
const TAG_BYTE_IN_MEMORY: usize = 32;
/// From full-range Y, Cb and Cr to RGB by ITU-R BT.601, which is TIFF's default and JPEG's rule.
const FROM_YCBCR: Mat3 =
    Mat3::from_cols(Vec3::ONE, vec3(0.0, -0.344_136, 1.772), vec3(1.402, -0.714_136, 0.0));

pub(super) fn open(Input { reader, len }: Input) -> Result<Picture, Cause> {
    // The pixels go into our memory. All that the decoder allocates for is in the file itself.
    let mut limits = Limits::unlimited();
    limits.decoding_buffer_size = (len as usize).saturating_mul(TAG_BYTE_IN_MEMORY);
    limits.ifd_value_size = len as usize;
    limits.intermediate_buffer_size = len as usize;
    let mut decoder = Decoder::new(reader)?.with_limits(limits);
    let size = decoder.dimensions()?;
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

fn decode(mut decoder: Decoder, sample: Sample, len: u64) -> Result<Raster, Cause> {
    let size = decoder.dimensions()?;
    let layout = decoder.image_buffer_layout()?;
    check_chunks(&mut decoder, layout.complete_len, len)?;
    let channel_bytes = size.0 as usize * size.1 as usize * sample.bytes();
    let mut raster = Raster::zeroed(size, sample, layout.complete_len / channel_bytes.max(1))?;
    raster.is_planar = layout.planes > 1;
    decoder.read_image_bytes(&mut raster.bytes)?;

    if matches!(decoder.colortype()?, ColorType::YCbCr(_)) {
        if raster.is_planar || raster.channels != 3 {
            return Err(Cause::ColorSpace("its pixels are YCbCr in planes".into()));
        }
        raster.bytes.as_chunks_mut().0.par_iter_mut().for_each(|pixel: &mut [u8; 3]| {
            let rgb = FROM_YCBCR * (Vec3::from(pixel.map(f32::from)) - vec3(0.0, 128.0, 128.0));
            *pixel = rgb.to_array().map(|channel| (channel + 0.5) as u8);
        });
    }
    Ok(raster)
}

/// Refuses strips or tiles that end beyond the file, or that are too few bytes for the picture.
fn check_chunks(decoder: &mut Decoder, picture_bytes: usize, len: u64) -> Result<(), Cause> {
    let [offsets, counts] = match decoder.get_chunk_type() {
        ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
        ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
    };
    let offsets = decoder.get_tag_u64_vec(offsets)?;
    let counts = decoder.get_tag_u64_vec(counts)?;
    if offsets.iter().zip(&counts).any(|(offset, &count)| offset.saturating_add(count) > len) {
        return Err(Cause::Truncated);
    }
    let method =
        decoder.find_tag_unsigned(Tag::Compression)?.map(CompressionMethod::from_u16_exhaustive);
    let best_ratio = match method {
        None | Some(CompressionMethod::None) => 1,
        Some(CompressionMethod::Deflate | CompressionMethod::OldDeflate) => DEFLATE_RATIO,
        Some(CompressionMethod::LZW) => LZW_RATIO,
        // No other method does better.
        Some(_) => ZSTD_RATIO,
    };
    check_claim(picture_bytes, len, best_ratio)
}

impl From<TiffError> for Cause {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            other => Self::Decoder { format: "TIFF", message: one_line(other) },
        }
    }
}
