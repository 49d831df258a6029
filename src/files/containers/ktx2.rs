//! KTX2, with the `ktx2` crate's headers and format descriptors.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use ktx2::{Format, Header, Index, LevelIndex, SupercompressionScheme, dfd};
use rayon::prelude::*;

use super::{Cause, TexelFormat, Texture, key_values, notes_of};

const WRITER: &str = concat!("Ovenbird ", env!("CARGO_PKG_VERSION"));

fn vulkan(format: TexelFormat) -> Format {
    match format {
        TexelFormat::Rgba32f => Format::R32G32B32A32_SFLOAT,
        TexelFormat::Rgba16f => Format::R16G16B16A16_SFLOAT,
        TexelFormat::Rgb9e5 => Format::E5B9G9R9_UFLOAT_PACK32,
        TexelFormat::Bc6h => Format::BC6H_UFLOAT_BLOCK,
    }
}

pub(super) fn write(texture: &Texture, zstd: u8, file: &mut impl Write) -> Result<(), Cause> {
    let stored = texture.levels.par_iter().map(|level| match zstd {
        0 => Ok(Cow::Borrowed(&level[..])),
        _ => zstd::bulk::compress(level, zstd.into()).map(Cow::Owned),
    });
    let stored: Vec<_> = stored.collect::<io::Result<_>>()?;

    let format = vulkan(texture.format);
    let (basic, type_size) = dfd::Basic::from_format(format).map_err(|_| Cause::OtherTexels)?;
    let block = dfd::Block::Basic(basic).to_vec();
    let descriptor = [&(4 + block.len() as u32).to_le_bytes()[..], &block].concat();
    let pairs = [vec![("KTXwriter".into(), WRITER.into())], texture.notes.clone()];
    let pairs = key_values(&pairs.concat());
    let descriptor_start = Header::LENGTH + stored.len() * LevelIndex::LENGTH;
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: texture.size,
        pixel_height: texture.size,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 6,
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

    // The smallest mip comes first. Plain ones start on a whole unit, and so does each after the first.
    let alignment = if zstd > 0 { 1 } else { texture.format.unit_bytes() };
    let start = (descriptor_start + descriptor.len() + pairs.len()).next_multiple_of(alignment);
    let mut front = header.as_bytes().to_vec();
    for (mip, level) in texture.levels.iter().enumerate() {
        let smaller: usize = stored[mip + 1..].iter().map(|level| level.len()).sum();
        let entry = LevelIndex {
            byte_offset: (start + smaller) as u64,
            byte_length: stored[mip].len() as u64,
            uncompressed_byte_length: level.len() as u64,
        };
        front.extend(entry.as_bytes());
    }
    front.extend(descriptor.iter().chain(&pairs));
    front.resize(start, 0);
    file.write_all(&front)?;
    Ok(stored.iter().rev().try_for_each(|level| file.write_all(level))?)
}

/// Not through `ktx2::Reader`, which panics on a damaged format descriptor.
pub(super) fn read(bytes: &[u8]) -> Result<Texture, Cause> {
    let (header, mut index) = bytes.split_first_chunk().ok_or(Cause::Truncated)?;
    let header = Header::from_bytes(header)?;
    let part = |start: u64, len: u64| {
        bytes
            .get(start as usize..)
            .and_then(|rest| rest.get(..len as usize))
            .ok_or(Cause::Truncated)
    };
    let format = TexelFormat::ALL.into_iter().find(|&ours| Some(vulkan(ours)) == header.format);
    let faces = header.face_count.saturating_mul(header.layer_count.max(1));
    let size = (header.pixel_width, header.pixel_height);
    let mut texture = Texture::to_fill(size, faces, header.level_count.max(1), format)?;
    for level in &mut texture.levels {
        let mut entry = [0; LevelIndex::LENGTH];
        index.read_exact(&mut entry)?;
        let entry = LevelIndex::from_bytes(&entry);
        let stored = part(entry.byte_offset, entry.byte_length)?;
        let len = match header.supercompression_scheme {
            None => (&mut level[..]).write(stored)?,
            Some(SupercompressionScheme::Zstandard) => {
                zstd::bulk::decompress_to_buffer(stored, &mut level[..])?
            }
            Some(_) => return Err(Cause::OtherTexels),
        };
        if len < level.len() {
            return Err(Cause::Truncated);
        }
    }
    let pairs = part(header.index.kvd_byte_offset.into(), header.index.kvd_byte_length.into())?;
    Ok(Texture { notes: notes_of(pairs), ..texture })
}
