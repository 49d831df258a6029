//! Babylon.js's `.env`: a signature, JSON, a zero byte, and then a PNG of RGBD for each face of each mip.
//! The pictures are upside down.

use std::io::{Cursor, Write};

use image::codecs::png::{CompressionType, FilterType, PngDecoder, PngEncoder};
use image::{ColorType, ImageDecoder, ImageEncoder};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::format::unpack_rgbd;
use super::stored::span;
use super::texture::Companions;
use super::{Notes, Texture};
use crate::environment::{Cube, Harmonics, PREFILTER_SIZES};
use crate::files::Cause;
use crate::files::write::mark::{BABYLON_MAGIC, WRITER};

/// zlib's usual level, 6, takes longer for a file that is only 4% smaller.
const PNG_LEVEL: u8 = 4;

pub(super) fn write(texture: &Texture, file: &mut impl Write) -> Result<(), Cause> {
    let Companions { diffuse, harmonics, lod_scale } =
        texture.companions.as_deref().ok_or(Cause::OtherTexels)?;
    let levels = texture.levels.iter().chain(&diffuse.levels);
    let faces: Vec<_> = levels.flat_map(|level| level.chunks(level.len() / 6)).collect();
    let pictures: Vec<_> = faces.into_par_iter().map(encode_face).collect::<Result<_, _>>()?;

    let mut end = 0;
    let entry = |picture: &Vec<u8>| {
        end += picture.len();
        json!({"length": picture.len(), "position": end - picture.len()})
    };
    let entries: Vec<_> = pictures.iter().map(entry).collect();
    let (mipmaps, diffuse_faces) = entries.split_at(6 * texture.levels.len());
    let mut irradiance = polynomial(harmonics);
    irradiance["irradianceTexture"] = json!({"size": diffuse.width, "faces": diffuse_faces});
    let notes: Map<_, _> =
        texture.notes.iter().map(|(key, text)| (key.clone(), json!(text))).collect();
    // Keys are written in order, so the mark comes first.
    let manifest = json!({
        "author": WRITER,
        "imageType": "image/png",
        "irradiance": irradiance,
        "notes": notes,
        "specular": {"lodGenerationScale": lod_scale, "mipmaps": mipmaps},
        "version": 2,
        "width": texture.width,
    });
    file.write_all(&[&BABYLON_MAGIC, manifest.to_string().as_bytes(), &[0]].concat())?;
    Ok(pictures.iter().try_for_each(|picture| file.write_all(picture))?)
}

fn encode_face(rgbd: &[u8]) -> Result<Vec<u8>, Cause> {
    let size = (rgbd.len() / 4).isqrt() as u32;
    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(
        &mut png,
        CompressionType::Level(PNG_LEVEL),
        FilterType::Adaptive,
    );
    let upside_down: Vec<_> = rgbd.rchunks(4 * size as usize).collect();
    encoder.write_image(&upside_down.concat(), size, size, ColorType::Rgba8.into())?;
    Ok(png)
}

/// Babylon's form of the harmonics. It applies the cosine lobe's weights of ⅔ and ¼ a second time when
/// it writes them, and takes them out again when it reads.
fn polynomial(harmonics: &Harmonics) -> Value {
    let [constant, y, z, x, xy, yz, zonal, zx, sectoral] = harmonics.0;
    let terms = [
        ("x", x * 2.0 / 3.0),
        ("y", y * 2.0 / 3.0),
        ("z", z * 2.0 / 3.0),
        ("xy", xy / 4.0),
        ("yz", yz / 4.0),
        ("zx", zx / 4.0),
        ("xx", constant - zonal / 4.0 + sectoral / 4.0),
        ("yy", constant - zonal / 4.0 - sectoral / 4.0),
        ("zz", constant + zonal / 2.0),
    ];
    terms.into_iter().map(|(name, colour)| (name, json!(colour.to_array()))).collect()
}

/// The mips, the diffuse cube if there is one, and the notes.
pub(super) fn read(file: &[u8]) -> Result<(Vec<Cube>, Option<Cube>, Notes), Cause> {
    let body = file.get(BABYLON_MAGIC.len()..).unwrap_or_default();
    let end = memchr::memchr(0, body).ok_or(Cause::Truncated)?;
    let manifest: Value = serde_json::from_slice(&body[..end])?;
    let pictures = &body[end + 1..];
    let edge = |number: &Value| {
        let largest = *PREFILTER_SIZES.end();
        let size = number.as_u64().filter(|&size| size.is_power_of_two() && size <= largest.into());
        size.map(|size| size as u32)
            .ok_or_else(|| damaged(&format!("an edge is no power of two up to {largest}")))
    };

    let size = edge(&manifest["width"])?;
    let entries = manifest["specular"]["mipmaps"].as_array().map_or(&[][..], Vec::as_slice);
    let level = |mip: u32| {
        decode_cube(pictures, entries.get(6 * mip as usize..).unwrap_or_default(), size >> mip)
    };
    let levels = (0..=size.ilog2()).map(level).collect::<Result<_, _>>()?;
    let texture = &manifest["irradiance"]["irradianceTexture"];
    let diffuse = texture["faces"]
        .as_array()
        .map(|faces| decode_cube(pictures, faces, edge(&texture["size"])?));
    let note = |(key, text): (&String, &Value)| Some((key.clone(), text.as_str()?.to_owned()));
    let notes = manifest["notes"].as_object().into_iter().flatten().filter_map(note).collect();
    Ok((levels, diffuse.transpose()?, notes))
}

/// The cube whose faces are the first six `entries`.
fn decode_cube(pictures: &[u8], entries: &[Value], size: u32) -> Result<Cube, Cause> {
    let entries = entries.get(..6).ok_or_else(|| damaged("it lists too few faces"))?;
    let mut cube = Cube::new(size);
    let faces = cube.texels_mut().par_chunks_mut((size * size) as usize);
    faces.zip(entries).try_for_each(|(texels, entry)| {
        let number = |key: &str| entry[key].as_u64().unwrap_or(u64::MAX) as usize;
        let png = &pictures[span(pictures, number("position"), number("length"))?];
        let decoder = PngDecoder::new(Cursor::new(png))?;
        if decoder.dimensions() != (size, size) || decoder.color_type() != ColorType::Rgba8 {
            return Err(damaged("a face is not RGBA of its mip's size"));
        }
        let mut rgbd = vec![[0; 4]; texels.len()];
        decoder.read_image(rgbd.as_flattened_mut())?;
        let upright = rgbd.rchunks(size as usize).flatten();
        texels.iter_mut().zip(upright).for_each(|(texel, &bytes)| *texel = unpack_rgbd(bytes));
        Ok(())
    })?;
    Ok(cube)
}

fn damaged(message: &str) -> Cause {
    Cause::Decoder { format: "Babylon.js environment", message: message.into() }
}
