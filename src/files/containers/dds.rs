//! DDS, with the `ddsfile` crate's headers. Its texels run face by face, each with all its mips.

use std::io::{Read, Write};

use ddsfile::{
    AlphaMode, Caps2, D3D10ResourceDimension, Dds, DxgiFormat, Header, Header10, MiscFlag,
};

use super::{Cause, TexelFormat, Texture};

fn dxgi(format: TexelFormat) -> DxgiFormat {
    match format {
        TexelFormat::Rgba32f => DxgiFormat::R32G32B32A32_Float,
        TexelFormat::Rgba16f => DxgiFormat::R16G16B16A16_Float,
        TexelFormat::Rgb9e5 => DxgiFormat::R9G9B9E5_SharedExp,
        TexelFormat::Bc6h => DxgiFormat::BC6H_UF16,
    }
}

pub(super) fn write(texture: &Texture, file: &mut impl Write) -> Result<(), Cause> {
    let (size, format, mips) = (texture.size, dxgi(texture.format), texture.levels.len() as u32);
    let faces = Some(Caps2::CUBEMAP | Caps2::CUBEMAP_ALLFACES);
    let header = Header::new_dxgi(size, size, None, format, Some(mips), Some(6), faces)?;
    let header10 =
        Header10::new(format, true, D3D10ResourceDimension::Texture2D, 1, AlphaMode::Unknown);
    let mut front = Vec::new();
    Dds { header, header10: Some(header10), data: Vec::new() }.write(&mut front)?;
    file.write_all(&front)?;
    for face in 0..6 {
        for level in &texture.levels {
            file.write_all(&level[face * level.len() / 6..][..level.len() / 6])?;
        }
    }
    Ok(())
}

pub(super) fn read(bytes: &[u8]) -> Result<Texture, Cause> {
    let dds = Dds::read(bytes)?;
    let header10 = dds.header10.as_ref().ok_or(Cause::OtherTexels)?;
    let format = TexelFormat::ALL.into_iter().find(|&ours| dxgi(ours) == header10.dxgi_format);
    let sides = if header10.misc_flag.contains(MiscFlag::TEXTURECUBE) { 6 } else { 1 };
    let (size, faces) =
        ((dds.get_width(), dds.get_height()), header10.array_size.saturating_mul(sides));
    let mut texture = Texture::to_fill(size, faces, dds.get_num_mipmap_levels(), format)?;
    let mut data = &dds.data[..];
    for face in 0..6 {
        for level in &mut texture.levels {
            let len = level.len() / 6;
            data.read_exact(&mut level[face * len..][..len])?;
        }
    }
    Ok(texture)
}
