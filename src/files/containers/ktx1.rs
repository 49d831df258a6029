//! KTX 1. It is written in half floats.

use std::io::{Read, Write};

use bytemuck::{Pod, Zeroable};

use super::khronos::{image_count, key_values, notes_of, of_opengl};
use super::stored::{Encoding, Extent, Level, StoredTexture, span};
use super::{Container, Texture};
use crate::files::Cause;
use crate::files::raster::Sample;

pub(super) const MAGIC: [u8; 12] = *b"\xabKTX 11\xbb\r\n\x1a\n";
const LITTLE_ENDIAN: u32 = 0x0403_0201;
const GL_HALF_FLOAT: u32 = 0x140b;
const GL_UNSIGNED_BYTE: u32 = 0x1401;
const GL_FLOAT: u32 = 0x1406;
const GL_RGB: u32 = 0x1907;
const GL_RGBA: u32 = 0x1908;
const GL_BGRA: u32 = 0x80e1;
const GL_RGBA16F: u32 = 0x881a;
const GL_R11F_G11F_B10F: u32 = 0x8c3a;
/// Rows and faces start at multiples of this many bytes.
const ALIGNMENT: usize = 4;
const HALF_FLOATS: TexelType = TexelType {
    data_type: GL_HALF_FLOAT,
    data_type_bytes: 2,
    format: GL_RGBA,
    internal_format: GL_RGBA16F,
    base_internal_format: GL_RGBA,
};

/// The texels, as OpenGL describes them.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct TexelType {
    data_type: u32,
    data_type_bytes: u32,
    format: u32,
    internal_format: u32,
    base_internal_format: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 12],
    byte_order: u32,
    texels: TexelType,
    width: u32,
    height: u32,
    depth: u32,
    layers: u32,
    faces: u32,
    levels: u32,
    key_value_bytes: u32,
}

pub(super) fn write(texture: &Texture, file: &mut impl Write) -> Result<(), Cause> {
    let pairs = key_values(&texture.notes);
    let header = Header {
        magic: MAGIC,
        byte_order: LITTLE_ENDIAN,
        texels: HALF_FLOATS,
        width: texture.width,
        height: texture.height,
        faces: 6,
        levels: texture.levels.len() as u32,
        key_value_bytes: pairs.len() as u32,
        ..Header::zeroed()
    };
    file.write_all(&[bytemuck::bytes_of(&header), &pairs].concat())?;
    for level in &texture.levels {
        // In a cube map, this counts the bytes of one face.
        file.write_all(&(level.len() as u32 / 6).to_le_bytes())?;
        file.write_all(level)?;
    }
    Ok(())
}

pub(super) fn parse(file: &[u8]) -> Result<StoredTexture, Cause> {
    let mut header = Header::zeroed();
    { file }.read_exact(bytemuck::bytes_of_mut(&mut header))?;
    let encoding = header.encoding()?;
    let extent = Extent {
        width: header.width,
        height: header.height,
        images: image_count(header.layers, header.depth, header.faces),
        is_cube: header.faces == 6,
        levels: header.levels.max(1),
    };
    let faces = extent.faces()?;
    let pairs = span(file, size_of::<Header>(), header.key_value_bytes as usize)?;

    let mut levels = Vec::new();
    let mut start = pairs.end;
    for mip in 0..extent.levels {
        // Writers disagree on what the length before each mip counts, so it is skipped.
        start += size_of::<u32>();
        let mut level = Vec::new();
        for _ in 0..faces {
            let face = span(file, start, extent.face_bytes(encoding, mip, ALIGNMENT))?;
            start = face.end.next_multiple_of(ALIGNMENT);
            level.push(face);
        }
        levels.push(Level::Plain(level));
    }
    Ok(StoredTexture {
        container: Container::Ktx1,
        width: extent.width,
        height: extent.height,
        faces,
        // Most tools write a plain eight-bit format whatever the colours are.
        is_srgb: encoding.is_low_range(),
        primaries: None,
        notes: notes_of(&file[pairs]),
        encoding,
        levels,
    })
}

impl Header {
    /// The type and the format say what the bytes are. Only packed and compressed texels need the
    /// internal format, which older writers leave without a size.
    fn encoding(&self) -> Result<Encoding, Cause> {
        let TexelType { data_type, format, internal_format, .. } = self.texels;
        if self.byte_order != LITTLE_ENDIAN {
            return Err(Cause::TexelFormat("big-endian".into()));
        }
        let plain = match (format, data_type) {
            // cmgen gives the type of its packed floats as bytes, so only the internal format is right.
            _ if internal_format == GL_R11F_G11F_B10F && data_type == GL_UNSIGNED_BYTE => None,
            (GL_RGB, GL_UNSIGNED_BYTE) => Some(Encoding::Rgb(Sample::U8)),
            (GL_RGB, GL_HALF_FLOAT) => Some(Encoding::Rgb(Sample::F16)),
            (GL_RGB, GL_FLOAT) => Some(Encoding::Rgb(Sample::F32)),
            (GL_RGBA, GL_UNSIGNED_BYTE) => Some(Encoding::Dds(dds::Format::R8G8B8A8_UNORM)),
            (GL_BGRA, GL_UNSIGNED_BYTE) => Some(Encoding::Dds(dds::Format::B8G8R8A8_UNORM)),
            (GL_RGBA, GL_HALF_FLOAT) => Some(Encoding::Dds(dds::Format::R16G16B16A16_FLOAT)),
            (GL_RGBA, GL_FLOAT) => Some(Encoding::Dds(dds::Format::R32G32B32A32_FLOAT)),
            _ => None,
        };
        let unknown = || Cause::TexelFormat(format!("in OpenGL's format {internal_format:#06x}"));
        plain.or(of_opengl(internal_format)).ok_or_else(unknown)
    }
}
