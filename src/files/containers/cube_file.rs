//! A bake's cube maps, read back.

use dds::Format;

use super::stored::{Encoding, StoredTexture};
use super::strips::Strips;
use super::{Container, Notes, TexelFormat};
use crate::environment::Cube;
use crate::files::Cause;
use crate::files::raster::Size;

/// The edge of the largest cube that a bake makes.
const LARGEST: u32 = 2048;

/// A cube map that was read back from a KTX, KTX2, DDS or OpenEXR file.
#[derive(Debug, Clone, PartialEq)]
pub struct CubeFile {
    /// The kind of file.
    pub container: Container,
    /// How its texels were stored.
    pub format: TexelFormat,
    /// Its mips, decoded.
    pub levels: Vec<Cube>,
    /// Its text.
    pub notes: Notes,
}

impl CubeFile {
    /// Reads the bytes of a file such as an [`Export`](crate::files::Export) writes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Cause> {
        if Container::of_start(bytes).is_none() {
            let strips = Strips::open(bytes)?;
            check_shape(strips.face_size(), 6, strips.level_count())?;
            let format = strips.format();
            let notes = strips.notes();
            return Ok(Self { container: Container::Exr, format, levels: strips.decode()?, notes });
        }
        let texture = StoredTexture::parse(bytes)?;
        let face_size = Size { width: texture.width, height: texture.height };
        check_shape(face_size, texture.faces, texture.levels.len() as u32)?;
        let format = match texture.encoding {
            Encoding::Dds(Format::R32G32B32A32_FLOAT) => TexelFormat::Rgba32f,
            Encoding::Dds(Format::R16G16B16A16_FLOAT) => TexelFormat::Rgba16f,
            Encoding::Dds(Format::R9G9B9E5_SHAREDEXP) => TexelFormat::Rgb9e5,
            Encoding::Dds(Format::BC6H_UF16) => TexelFormat::Bc6h,
            _ => return Err(Cause::OtherTexels),
        };
        let level = |mip: usize| {
            let raster = texture.decode(bytes, mip)?;
            let mut cube = Cube::new(texture.width >> mip);
            let mut colors = vec![[0.0; 3]; raster.width];
            let mut scratch = Vec::new();
            for (y, texels) in cube.texels_mut().chunks_mut(raster.width).enumerate() {
                raster.read_row(y, &mut colors, &mut scratch);
                for (texel, color) in texels.iter_mut().zip(&colors) {
                    texel[..3].copy_from_slice(color);
                }
            }
            Ok(cube)
        };
        let levels = (0..texture.levels.len()).map(level).collect::<Result<_, Cause>>()?;
        Ok(Self { container: texture.container, format, levels, notes: texture.notes })
    }
}

/// Refuses a shape that no bake has.
fn check_shape(Size { width, height }: Size, faces: u32, levels: u32) -> Result<(), Cause> {
    let is_cube = width == height && faces == 6 && width.is_power_of_two() && width <= LARGEST;
    if is_cube && (1..=width.ilog2() + 1).contains(&levels) {
        Ok(())
    } else {
        Err(Cause::NotCube { width, height, faces, levels, most: LARGEST })
    }
}
