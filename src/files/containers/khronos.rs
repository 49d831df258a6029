//! What KTX and KTX2 share: their text, and the texel formats of OpenGL and Vulkan.

use dds::Format::*;

use super::Notes;
use super::stored::Encoding::{self, Dds, Rgb};
use crate::files::raster::Sample;
use crate::files::write::mark::WRITER;

/// Each encoding that is read, with its internal formats in OpenGL and its formats in Vulkan. The
/// sRGB forms come second.
#[rustfmt::skip]
const FORMATS: [(Encoding, &[u32], &[u32]); 20] = [
    (Rgb(Sample::U8), &[0x8051, 0x8c41], &[23, 29]),
    (Rgb(Sample::U16), &[0x8054], &[84]),
    (Rgb(Sample::F16), &[0x881b], &[90]),
    (Rgb(Sample::F32), &[0x8815], &[106]),
    (Dds(R8G8B8A8_UNORM), &[0x8058, 0x8c43], &[37, 43]),
    (Dds(B8G8R8A8_UNORM), &[0x93a1], &[44, 50]),
    (Dds(R16G16B16A16_UNORM), &[0x805b], &[91]),
    (Dds(R16G16B16A16_FLOAT), &[0x881a], &[97]),
    (Dds(R32G32B32A32_FLOAT), &[0x8814], &[109]),
    (Dds(R10G10B10A2_UNORM), &[0x8059], &[64]),
    (Dds(R11G11B10_FLOAT), &[0x8c3a], &[122]),
    (Dds(R9G9B9E5_SHAREDEXP), &[0x8c3d], &[123]),
    (Dds(BC1_UNORM), &[0x83f0, 0x8c4c, 0x83f1, 0x8c4d], &[131, 132, 133, 134]),
    (Dds(BC2_UNORM), &[0x83f2, 0x8c4e], &[135, 136]),
    (Dds(BC3_UNORM), &[0x83f3, 0x8c4f], &[137, 138]),
    (Dds(BC6H_UF16), &[0x8e8f], &[143]),
    (Dds(BC6H_SF16), &[0x8e8e], &[144]),
    (Dds(BC7_UNORM), &[0x8e8c, 0x8e8d], &[145, 146]),
    (Dds(R16_FLOAT), &[0x822d], &[76]),
    (Dds(R32_FLOAT), &[0x822e], &[100]),
];

pub(super) fn of_opengl(internal_format: u32) -> Option<Encoding> {
    FORMATS.iter().find(|(_, codes, _)| codes.contains(&internal_format)).map(|row| row.0)
}

pub(super) fn of_vulkan(format: u32) -> Option<Encoding> {
    FORMATS.iter().find(|(_, _, codes)| codes.contains(&format)).map(|row| row.0)
}

/// The pictures in each mip. Both headers give 0 for the layers or the depth of a texture without any.
pub(super) fn image_count(layers: u32, depth: u32, faces: u32) -> u64 {
    (u64::from(layers.max(1)) * u64::from(depth.max(1))).saturating_mul(faces.into())
}

/// The key and value pairs, after the one that names the writer.
pub(super) fn key_values(notes: &Notes) -> Vec<u8> {
    let writer = ("KTXwriter".to_owned(), format!("{WRITER} {}", env!("CARGO_PKG_VERSION")));
    let mut bytes = Vec::new();
    for (key, value) in [&writer].into_iter().chain(notes) {
        let pair = format!("{key}\0{value}\0");
        bytes.extend((pair.len() as u32).to_le_bytes().iter().chain(pair.as_bytes()));
        // Each pair is padded to a whole number of words.
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    bytes
}

/// The inverse of [`key_values`].
pub(super) fn notes_of(pairs: &[u8]) -> Notes {
    let pairs = ktx2::KeyValueDataIterator::new(pairs);
    let text = |value| String::from_utf8_lossy(value).trim_end_matches('\0').to_owned();
    pairs.map(|(key, value)| (key.to_owned(), text(value))).collect()
}
