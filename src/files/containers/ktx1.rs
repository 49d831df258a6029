//! KTX 1, in half floats.

use std::io::{Read, Write};

use bytemuck::{Pod, Zeroable};

use super::{Cause, TexelFormat, Texture, key_values, notes_of};

pub(super) const MAGIC: [u8; 12] = *b"\xabKTX 11\xbb\r\n\x1a\n";
const LITTLE_ENDIAN: u32 = 0x0403_0201;
const GL_HALF_FLOAT: u32 = 0x140b;
const GL_RGBA: u32 = 0x1908;
const GL_RGBA16F: u32 = 0x881a;
/// The byte order, then the type, its size, the format, the internal format and its base.
const HALF_FLOATS: [u32; 6] = [LITTLE_ENDIAN, GL_HALF_FLOAT, 2, GL_RGBA, GL_RGBA16F, GL_RGBA];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 12],
    texels: [u32; 6],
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
        texels: HALF_FLOATS,
        width: texture.size,
        height: texture.size,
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

pub(super) fn read(mut bytes: &[u8]) -> Result<Texture, Cause> {
    let mut header = Header::zeroed();
    bytes.read_exact(bytemuck::bytes_of_mut(&mut header))?;
    let format = (header.texels == HALF_FLOATS).then_some(TexelFormat::Rgba16f);
    let faces = header.faces.saturating_mul(header.layers.max(1));
    let mut texture =
        Texture::to_fill((header.width, header.height), faces, header.levels, format)?;
    let pairs = bytes.split_off(..header.key_value_bytes as usize).ok_or(Cause::Truncated)?;
    for level in &mut texture.levels {
        bytes.read_exact(&mut [0; 4])?;
        bytes.read_exact(level)?;
    }
    Ok(Texture { notes: notes_of(pairs), ..texture })
}
