//! A bake's cube maps, read back.

use dds::Format;

use super::stored::{Encoding, StoredTexture};
use super::strips::Strips;
use super::texture::recipe_in;
use super::{Container, Notes, TexelFormat, babylon, cube_uv};
use crate::environment::{CUBE_UV_LEAST_TILE, Cube, PREFILTER_SIZES, Texel};
use crate::files::Cause;
use crate::files::raster::Size;
use crate::files::write::mark::BABYLON_MAGIC;

/// The edge of the largest cube that a bake makes.
const LARGEST: u32 = *PREFILTER_SIZES.end();

/// A cube map that was read back from a KTX, KTX2, DDS, OpenEXR or Babylon.js file.
#[derive(Debug, Clone, PartialEq)]
pub struct CubeFile {
    /// The kind of file.
    pub container: Container,
    /// How its texels were stored.
    pub format: TexelFormat,
    /// Its mips, decoded.
    pub levels: Vec<Cube>,
    /// The diffuse cube, in the one container that holds it beside the mips: Babylon's.
    pub diffuse: Option<Cube>,
    /// Its text.
    pub notes: Notes,
}

impl CubeFile {
    /// Reads the bytes of a file such as an [`Export`](crate::files::Export) writes. The levels of a
    /// CubeUV atlas come without their borders.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Cause> {
        if bytes.starts_with(&BABYLON_MAGIC) {
            let (levels, diffuse, notes) = babylon::read(bytes)?;
            return Ok(Self {
                container: Container::Babylon,
                format: TexelFormat::Rgbd,
                levels,
                diffuse,
                notes,
            });
        }
        if Container::of_start(bytes).is_none() {
            let strips = Strips::open(bytes)?;
            check_shape(strips.face_size(), 6, strips.level_count())?;
            let format = strips.format();
            let notes = strips.notes();
            let levels = strips.decode()?;
            return Ok(Self { container: Container::Exr, format, levels, diffuse: None, notes });
        }
        let texture = StoredTexture::parse(bytes)?;
        let format = match texture.encoding {
            Encoding::Dds(Format::R32G32B32A32_FLOAT) => TexelFormat::Rgba32f,
            Encoding::Dds(Format::R16G16B16A16_FLOAT) => TexelFormat::Rgba16f,
            Encoding::Dds(Format::R9G9B9E5_SHAREDEXP) => TexelFormat::Rgb9e5,
            Encoding::Dds(Format::BC6H_UF16) => TexelFormat::Bc6h,
            Encoding::Uastc => TexelFormat::Uastc,
            _ => return Err(Cause::OtherTexels),
        };
        let cube = |mip: usize| {
            Ok(Cube { size: texture.width >> mip, texels: texels_of(&texture, bytes, mip)? })
        };
        let levels = if let Some(size) = tile_size(&texture) {
            cube_uv::unpack(size, &texels_of(&texture, bytes, 0)?)
        } else {
            let face_size = Size { width: texture.width, height: texture.height };
            check_shape(face_size, texture.faces, texture.levels.len() as u32)?;
            (0..texture.levels.len()).map(cube).collect::<Result<_, Cause>>()?
        };
        Ok(Self {
            container: texture.container,
            format,
            levels,
            diffuse: None,
            notes: texture.notes,
        })
    }
}

/// The edge of the largest tile, if the texture is a bake's CubeUV atlas.
fn tile_size(texture: &StoredTexture) -> Option<u32> {
    let size = texture.height / 4;
    let is_tile = size.is_power_of_two() && (CUBE_UV_LEAST_TILE..=LARGEST).contains(&size);
    let is_bake = texture.faces == 1 && recipe_in(&texture.notes).is_some();
    (is_tile && is_bake && cube_uv::atlas_size(size) == (texture.width, texture.height).into())
        .then_some(size)
}

fn texels_of(texture: &StoredTexture, file: &[u8], mip: usize) -> Result<Vec<Texel>, Cause> {
    let raster = texture.decode(file, mip)?;
    let mut texels = Vec::with_capacity(raster.width * raster.height);
    let mut colors = vec![[0.0; 3]; raster.width];
    let mut scratch = Vec::new();
    for y in 0..raster.height {
        raster.read_row(y, &mut colors, &mut scratch);
        texels.extend(colors.iter().map(|&[r, g, b]| [r, g, b, 1.0]));
    }
    Ok(texels)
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
