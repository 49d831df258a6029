//! KTX2, with the `ktx2` crate's headers and format descriptors.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use ktx2::{ColorModel, Format, Header, Index, LevelIndex, SupercompressionScheme, dfd};
use rayon::prelude::*;

use super::khronos::{image_count, key_values, notes_of, of_vulkan};
use super::stored::{Encoding, Extent, Level, StoredTexture, span};
use super::{Container, TexelFormat, Texture};
use crate::files::Cause;

/// In the format descriptor, the byte of the colour model. The primaries and the transfer function follow.
const MODEL_AT: usize = 12;
/// It tells UASTC HDR from other ASTC, which cannot be turned into BC6H.
const UASTC_HDR_MODEL: u8 = 0xa7;

fn vulkan(format: TexelFormat) -> Format {
    match format {
        TexelFormat::Rgba32f => Format::R32G32B32A32_SFLOAT,
        TexelFormat::Rgba16f => Format::R16G16B16A16_SFLOAT,
        TexelFormat::Rgb9e5 => Format::E5B9G9R9_UFLOAT_PACK32,
        TexelFormat::Bc6h => Format::BC6H_UFLOAT_BLOCK,
        TexelFormat::Uastc => Format::ASTC_4x4_SFLOAT_BLOCK,
        TexelFormat::Rgbd => Format::R8G8B8A8_UNORM,
    }
}

pub(super) fn write(texture: &Texture, zstd: u8, file: &mut impl Write) -> Result<(), Cause> {
    let stored = texture.levels.par_iter().map(|level| match zstd {
        0 => Ok(Cow::Borrowed(&level[..])),
        _ => zstd::bulk::compress(level, zstd.into()).map(Cow::Owned),
    });
    let stored: Vec<_> = stored.collect::<io::Result<_>>()?;

    let format = vulkan(texture.format);
    // UASTC is described as BC6H is, as one unsigned float of 128 bits, but under its own colour model.
    let is_uastc = texture.format == TexelFormat::Uastc;
    let described = if is_uastc { Format::BC6H_UFLOAT_BLOCK } else { format };
    let (mut basic, type_size) =
        dfd::Basic::from_format(described).map_err(|_| Cause::OtherTexels)?;
    if is_uastc {
        basic.color_model = ColorModel::new(UASTC_HDR_MODEL);
    }
    let block = dfd::Block::Basic(basic).to_vec();
    // The descriptor starts with its own length, which counts that word too.
    let descriptor =
        [&((size_of::<u32>() + block.len()) as u32).to_le_bytes()[..], &block].concat();
    let pairs = key_values(&texture.notes);
    let descriptor_start = Header::LENGTH + stored.len() * LevelIndex::LENGTH;
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: texture.width,
        pixel_height: texture.height,
        pixel_depth: 0,
        layer_count: 0,
        face_count: texture.faces,
        level_count: stored.len() as u32,
        supercompression_scheme: (zstd > 0).then_some(SupercompressionScheme::Zstandard),
        index: Index {
            dfd_byte_offset: descriptor_start as u32,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset: (descriptor_start + descriptor.len()) as u32,
            kvd_byte_length: pairs.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };

    // The smallest mip comes first. An uncompressed one must start at a multiple of the texel's or
    // block's size. Each is a whole number of those, so only the first needs padding.
    let alignment = if zstd > 0 { 1 } else { texture.format.unit_bytes() };
    let start = (descriptor_start + descriptor.len() + pairs.len()).next_multiple_of(alignment);
    let mut preamble = header.as_bytes().to_vec();
    for (mip, level) in texture.levels.iter().enumerate() {
        let smaller: usize = stored[mip + 1..].iter().map(|level| level.len()).sum();
        let entry = LevelIndex {
            byte_offset: (start + smaller) as u64,
            byte_length: stored[mip].len() as u64,
            uncompressed_byte_length: level.len() as u64,
        };
        preamble.extend(entry.as_bytes());
    }
    preamble.extend(descriptor.iter().chain(&pairs));
    preamble.resize(start, 0);
    file.write_all(&preamble)?;
    Ok(stored.iter().rev().try_for_each(|level| file.write_all(level))?)
}

/// Reads the header. This does not use `ktx2::Reader`, which panics on a damaged format descriptor.
pub(super) fn parse(file: &[u8]) -> Result<StoredTexture, Cause> {
    let (header, mut index) = file.split_first_chunk().ok_or(Cause::Truncated)?;
    let header = Header::from_bytes(header)?;
    let format = header.format.ok_or(Cause::TexelFormat("Basis Universal".into()))?;
    let Index { dfd_byte_offset, kvd_byte_offset, kvd_byte_length, .. } = header.index;
    let color = &file[span(file, dfd_byte_offset as usize + MODEL_AT, 3)?];
    let encoding = match format {
        Format::ASTC_4x4_SFLOAT_BLOCK if color[0] == UASTC_HDR_MODEL => Encoding::Uastc,
        _ => of_vulkan(format.value()).ok_or(Cause::TexelFormat(format!("{format:?}")))?,
    };
    let extent = Extent {
        width: header.pixel_width,
        height: header.pixel_height,
        images: image_count(header.layer_count, header.pixel_depth, header.face_count),
        is_cube: header.face_count == 6,
        levels: header.level_count.max(1),
    };
    let faces = extent.faces()?;

    let mut levels = Vec::new();
    for mip in 0..extent.levels {
        let mut entry = [0; LevelIndex::LENGTH];
        index.read_exact(&mut entry)?;
        let entry = LevelIndex::from_bytes(&entry);
        let stored = span(file, entry.byte_offset as usize, entry.byte_length as usize)?;
        let len = extent.face_bytes(encoding, mip, 1);
        let face = |face: usize| stored.start + face * len..stored.start + (face + 1) * len;
        levels.push(match header.supercompression_scheme {
            None if stored.len() / (faces as usize) < len => return Err(Cause::Truncated),
            None => Level::Plain((0..faces as usize).map(face).collect()),
            Some(SupercompressionScheme::Zstandard) => Level::Zstd(stored),
            Some(other) => return Err(Cause::TexelFormat(format!("compressed with {other:?}"))),
        });
    }
    let pairs = span(file, kvd_byte_offset as usize, kvd_byte_length as usize)?;
    Ok(StoredTexture {
        container: Container::Ktx2,
        width: extent.width,
        height: extent.height,
        faces,
        is_srgb: is_srgb(color[2], encoding.is_low_range())?,
        primaries: interop_id(color[1])?,
        notes: notes_of(&file[pairs]),
        encoding,
        levels,
    })
}

fn is_srgb(transfer: u8, is_low_range: bool) -> Result<bool, Cause> {
    match ktx2::TransferFunction::new(transfer) {
        None => Ok(is_low_range),
        Some(ktx2::TransferFunction::Linear) => Ok(false),
        Some(ktx2::TransferFunction::SRGB) => Ok(true),
        Some(other) => Err(Cause::ColorSpace(format!("its transfer function is {other:?}"))),
    }
}

/// The `colorInteropID` of the descriptor's primaries, or `None` for Rec. 709's.
fn interop_id(primaries: u8) -> Result<Option<&'static str>, Cause> {
    use ktx2::ColorPrimaries as Primaries;
    match Primaries::new(primaries) {
        None | Some(Primaries::BT709) => Ok(None),
        Some(Primaries::BT2020) => Ok(Some("lin_rec2020_scene")),
        Some(Primaries::DISPLAYP3) => Ok(Some("lin_p3d65_scene")),
        Some(Primaries::AdobeRGB) => Ok(Some("lin_adobergb_scene")),
        Some(Primaries::ACES) => Ok(Some("lin_ap0_scene")),
        Some(Primaries::ACESCC) => Ok(Some("lin_ap1_scene")),
        Some(other) => Err(Cause::ColorSpace(format!("its primaries are {other:?}"))),
    }
}
