//! Decodes a TIFF's pixels, and steers the `tiff` crate round the layouts that it gets wrong.

use std::io::{Read, Seek};

use glam::{Mat3, Vec3, vec3};
use rayon::prelude::*;
use tiff::ColorType;
use tiff::decoder::{ChunkType, Limits};
use tiff::tags::{ByteOrder, CompressionMethod, Tag};

use crate::files::Cause;
use crate::files::claim::{DEFLATE_RATIO, LZW_RATIO, ZSTD_RATIO, check_claim};
use crate::files::raster::{Raster, Sample, Size};
use crate::files::read::input::{Input, Reader};

pub(super) type Decoder = tiff::decoder::Decoder<Reader>;

/// The bytes of memory that the decoder takes for each byte of a tag's value.
const TAG_BYTE_IN_MEMORY: usize = 32;
/// The `NewSubfileType` of a smaller copy of another picture.
const THUMBNAIL: u32 = 1;
/// The code for no chroma.
const NEUTRAL_CHROMA: f32 = 128.0;
/// From full-range Y, Cb and Cr to RGB by ITU-R BT.601, which is TIFF's default and JPEG's rule.
const FROM_YCBCR: Mat3 =
    Mat3::from_cols(Vec3::ONE, vec3(0.0, -0.344_136, 1.772), vec3(1.402, -0.714_136, 0.0));

/// A decoder at the first picture that is not marked as a thumbnail.
pub(super) fn decoder(Input { reader, len }: Input) -> Result<Decoder, Cause> {
    // The pixels go into our memory. All that the decoder allocates for is in the file itself.
    let mut limits = Limits::unlimited();
    limits.decoding_buffer_size = (len as usize).saturating_mul(TAG_BYTE_IN_MEMORY);
    limits.ifd_value_size = len as usize;
    limits.intermediate_buffer_size = len as usize;
    let mut decoder = Decoder::new(reader)?.with_limits(limits);
    while decoder.more_images()
        && decoder.find_tag_unsigned(Tag::NewSubfileType)? == Some(THUMBNAIL)
    {
        decoder.next_image()?;
    }
    Ok(decoder)
}

pub(super) fn decode(mut decoder: Decoder, sample: Sample, len: u64) -> Result<Raster, Cause> {
    let color_type = decoder.colortype()?;
    let stored_channels = decoder.find_tag_unsigned(Tag::SamplesPerPixel)?.unwrap_or(1u16);
    let has_predictor =
        decoder.find_tag_unsigned(Tag::Predictor)?.is_some_and(|kind: u16| kind > 1);
    if has_predictor && stored_channels > color_type.num_samples() {
        decoder = with_all_channels(decoder)?;
    }
    let size = Size::from(decoder.dimensions()?);
    let layout = decoder.image_buffer_layout()?;
    check_chunks(&mut decoder, layout.complete_len, len)?;
    let channel_bytes = size.area() * sample.bytes();
    let mut raster = Raster::zeroed(size, sample, layout.complete_len / channel_bytes.max(1))?;
    raster.is_planar = layout.planes > 1;
    if raster.is_planar && decoder.get_chunk_type() == ChunkType::Tile {
        read_planar_tiles(&mut decoder, &mut raster)?;
    } else {
        decoder.read_image_bytes(&mut raster.bytes)?;
    }

    if matches!(color_type, ColorType::YCbCr(_)) {
        if raster.is_planar || raster.channels != 3 {
            return Err(Cause::ColorSpace("its pixels are YCbCr in planes".into()));
        }
        raster.bytes.as_chunks_mut().0.par_iter_mut().for_each(|pixel: &mut [u8; 3]| {
            let rgb = FROM_YCBCR
                * (Vec3::from(pixel.map(f32::from)) - vec3(0.0, NEUTRAL_CHROMA, NEUTRAL_CHROMA));
            *pixel = rgb.to_array().map(|channel| (channel + 0.5) as u8);
        });
    }
    Ok(raster)
}

/// The crate drops the extra channels of an RGB picture before it undoes the predictor, which
/// scrambles the rest. It keeps every channel of a grey picture, so it is given a copy that says grey.
fn with_all_channels(mut decoder: Decoder) -> Result<Decoder, Cause> {
    const BLACK_IS_ZERO: u16 = 1;
    let to_bytes = match decoder.byte_order() {
        ByteOrder::LittleEndian => u16::to_le_bytes,
        ByteOrder::BigEndian => u16::to_be_bytes,
    };
    let directory = decoder.ifd_pointer().ok_or(Cause::Truncated)?.0 as usize;
    let mut bytes = Vec::new();
    decoder.inner().rewind()?;
    decoder.inner().read_to_end(&mut bytes)?;

    // A directory is a count and its entries. An entry is a tag and a type of two bytes each, then
    // a count and a value of one word each. BigTIFF has longer words.
    let is_big = bytes[2..4].contains(&b'+');
    let count_bytes = if is_big { 8 } else { 2 };
    let word_bytes = if is_big { 8 } else { 4 };
    let value_at = 2 + 2 + word_bytes;
    let entry_bytes = value_at + word_bytes;
    let entries = bytes.get_mut(directory + count_bytes..).ok_or(Cause::Truncated)?;
    let tag = to_bytes(Tag::PhotometricInterpretation.to_u16());
    let entry = entries.chunks_exact_mut(entry_bytes).find(|entry| entry.starts_with(&tag));
    entry.ok_or(Cause::Truncated)?[value_at..][..2].copy_from_slice(&to_bytes(BLACK_IS_ZERO));
    self::decoder(Input::of_bytes(bytes))
}

/// Tile by tile. Asked for the whole picture, the crate lets the last tiles of each plane overrun it.
fn read_planar_tiles(decoder: &mut Decoder, raster: &mut Raster) -> Result<(), Cause> {
    let tile_size = Size::from(decoder.chunk_dimensions());
    let sample_bytes = raster.sample.bytes();
    let mut tile = Raster::zeroed(tile_size, raster.sample, 1)?;
    let mut index = 0;
    for plane in raster.bytes.chunks_mut(raster.width * raster.height * sample_bytes) {
        for band in plane.chunks_mut(raster.width * tile.height * sample_bytes) {
            for left in (0..raster.width).step_by(tile.width) {
                let row_bytes = decoder.chunk_data_dimensions(index).0 as usize * sample_bytes;
                decoder.read_chunk_bytes(index, &mut tile.bytes)?;
                for (row, part) in
                    band.chunks_mut(raster.width * sample_bytes).zip(tile.bytes.chunks(row_bytes))
                {
                    row[left * sample_bytes..][..row_bytes].copy_from_slice(part);
                }
                index += 1;
            }
        }
    }
    Ok(())
}

pub(super) fn compression(decoder: &mut Decoder) -> Result<CompressionMethod, Cause> {
    let code = decoder.find_tag_unsigned(Tag::Compression)?;
    Ok(code.map_or(CompressionMethod::None, CompressionMethod::from_u16_exhaustive))
}

/// Refuses strips or tiles that cannot be decoded, that end beyond the file, or that are too few
/// bytes for the picture.
fn check_chunks(decoder: &mut Decoder, picture_bytes: usize, len: u64) -> Result<(), Cause> {
    let unread = |what: &str| Cause::Decoder {
        format: "TIFF",
        message: format!(
            "{what} is not read; save it whole, with deflate, LZW, zstd or no compression"
        ),
    };
    let best_ratio = match compression(decoder)? {
        CompressionMethod::None => 1,
        CompressionMethod::Deflate | CompressionMethod::OldDeflate => DEFLATE_RATIO,
        CompressionMethod::LZW => LZW_RATIO,
        // Neither of the others does better than zstd.
        CompressionMethod::ZSTD | CompressionMethod::PackBits | CompressionMethod::ModernJPEG => {
            ZSTD_RATIO
        }
        other => {
            return Err(unread(&match other.to_u16() {
                34_887 => "LERC compression".into(),
                34_925 => "LZMA compression".into(),
                50_001 => "WebP compression".into(),
                50_002 | 52_546 => "JPEG XL compression".into(),
                code => format!("compression method {code}"),
            }));
        }
    };
    let [offsets, counts] = match decoder.get_chunk_type() {
        ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
        ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
    };
    let offsets = decoder.get_tag_u64_vec(offsets)?;
    let counts = decoder.get_tag_u64_vec(counts)?;
    if counts.contains(&0) {
        return Err(unread("a sparse file, which leaves out its empty tiles,"));
    }
    if offsets.iter().zip(&counts).any(|(offset, &count)| offset.saturating_add(count) > len) {
        return Err(Cause::Truncated);
    }
    check_claim(picture_bytes, len, best_ratio)
}
