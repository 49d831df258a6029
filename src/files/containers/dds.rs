//! DDS, with the `dds` crate's headers. Its texels run face by face, each with all its mips.

use std::io::Write;

use dds::header::{Dx10Header, DxgiFormat, Header, ParseOptions};
use dds::{DecodingError, Format};

use super::stored::{Encoding, Extent, Level, StoredTexture, span};
use super::texture::{RECIPE_BYTES, recipe_in, recipe_note};
use super::{Container, TexelFormat, Texture};
use crate::files::Cause;
use crate::files::write::mark::{DDS_MARK_AT, WRITER};

/// The rest of the header's reserved words.
const RECIPE_AT: usize = DDS_MARK_AT + WRITER.len();

pub(super) fn write(texture: &Texture, file: &mut impl Write) -> Result<(), Cause> {
    let format = match texture.format {
        TexelFormat::Rgba32f => DxgiFormat::R32G32B32A32_FLOAT,
        TexelFormat::Rgba16f => DxgiFormat::R16G16B16A16_FLOAT,
        TexelFormat::Rgb9e5 => DxgiFormat::R9G9B9E5_SHAREDEXP,
        TexelFormat::Bc6h => DxgiFormat::BC6H_UF16,
        TexelFormat::Uastc | TexelFormat::Rgbd => return Err(Cause::OtherTexels),
    };
    let header = Header::from(Dx10Header::new_cube_map(texture.width, texture.height, format));
    let mut header_bytes = Vec::new();
    header.with_mipmap_count(texture.levels.len() as u32).write(&mut header_bytes)?;
    header_bytes[DDS_MARK_AT..][..WRITER.len()].copy_from_slice(WRITER.as_bytes());
    if let Some(recipe) = recipe_in(&texture.notes) {
        header_bytes[RECIPE_AT..][..RECIPE_BYTES].copy_from_slice(&recipe);
    }
    file.write_all(&header_bytes)?;
    for face in 0..6 {
        for level in &texture.levels {
            file.write_all(&level[face * level.len() / 6..][..level.len() / 6])?;
        }
    }
    Ok(())
}

pub(super) fn parse(file: &[u8]) -> Result<StoredTexture, Cause> {
    let mut after_header = file;
    // Told the file's length, the crate would take a file that is cut short for one with fewer mips.
    let options = ParseOptions::new_permissive(None);
    let header = Header::read(&mut after_header, &options).map_err(DecodingError::from)?;
    let encoding = Encoding::Dds(Format::from_header(&header).map_err(DecodingError::from)?);
    let sides = match header.dx9().and_then(|dx9| dx9.cube_map_faces()) {
        Some(present) => present.count(),
        None if header.is_cube_map() => 6,
        None => 1,
    };
    // Some writers count a cube's faces as its layers, and some leave the count at 0.
    let counts_faces = header.is_cube_map() && header.array_size() == 6;
    let layers = if counts_faces { 1 } else { header.array_size().max(1) };
    let layers = u64::from(layers) * u64::from(header.depth().unwrap_or(1).max(1));
    let extent = Extent {
        width: header.width(),
        height: header.height(),
        images: layers.saturating_mul(sides.into()),
        is_cube: header.is_cube_map(),
        levels: header.mipmap_count().get(),
    };
    let faces = extent.faces()?;

    let mut levels = vec![Vec::new(); extent.levels as usize];
    let mut start = file.len() - after_header.len();
    for _ in 0..faces {
        for (mip, level) in (0..).zip(&mut levels) {
            let face = span(file, start, extent.face_bytes(encoding, mip, 1))?;
            start = face.end;
            level.push(face);
        }
    }
    let reserved = file.get(DDS_MARK_AT..RECIPE_AT + RECIPE_BYTES);
    let recipe = reserved.and_then(|words| words.strip_prefix(WRITER.as_bytes()));
    let recipe = recipe.filter(|bytes| bytes.iter().any(|&byte| byte != 0));
    Ok(StoredTexture {
        container: Container::Dds,
        width: extent.width,
        height: extent.height,
        faces,
        // The older header cannot say sRGB, and most tools leave it unsaid in the newer one.
        is_srgb: encoding.is_low_range(),
        primaries: None,
        notes: recipe.map(recipe_note).into_iter().collect(),
        encoding,
        levels: levels.into_iter().map(Level::Plain).collect(),
    })
}
