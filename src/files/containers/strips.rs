//! A chain as an OpenEXR file with a part for each mip. A reader of one part sees mip 0 as a strip.

use std::io::{Cursor, Seek, Write};

use exr::block::reader::ChunksReader;
use exr::block::writer::ChunksWriter;
use exr::block::{UncompressedBlock, enumerate_ordered_header_block_indices};
use exr::meta::BlockDescription;
use exr::meta::attribute::{AttributeValue, ChannelDescription, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, IntegerBounds, LineOrder, Text};

use super::{Cause, TexelFormat, Texture};

/// The name by which a file is known to be one of these.
pub(in crate::files) const FIRST_PART: &str = "mip0";
/// In the file's order, which is the reverse of a texel's.
const CHANNELS: [&str; 4] = ["A", "B", "G", "R"];

fn headers(texture: &Texture) -> Vec<Header> {
    let strip = |mip: usize| (texture.size as usize >> mip, 6 * (texture.size as usize >> mip));
    let sample =
        if texture.format == TexelFormat::Rgba16f { SampleType::F16 } else { SampleType::F32 };
    let header = |mip: usize| {
        let channels = CHANNELS.map(|name| ChannelDescription::named(name, sample));
        let mut header = Header::new(
            Text::new_or_panic(format!("mip{mip}")),
            strip(mip),
            channels.into_iter().collect(),
        )
        .with_display_window(IntegerBounds::from_dimensions(strip(0)))
        .with_encoding(
            Compression::Uncompressed,
            BlockDescription::ScanLines,
            LineOrder::Increasing,
        );
        let note = |(key, value): &(String, String)| {
            Some((Text::new_or_none(key)?, AttributeValue::Text(Text::new_or_none(value)?)))
        };
        header.own_attributes.other.extend(texture.notes.iter().filter_map(note));
        header
    };
    (0..texture.levels.len()).map(header).collect()
}

/// For each sample of a line in the file's order, its place among the line's texels.
fn places(width: usize) -> impl Iterator<Item = usize> {
    (0..4).rev().flat_map(move |channel| (0..width).map(move |x| 4 * x + channel))
}

pub(super) fn write(texture: &Texture, file: &mut (impl Write + Seek)) -> Result<(), Cause> {
    let unit = texture.format.unit_bytes();
    let file = std::io::BufWriter::with_capacity(1 << 20, file);
    exr::block::write(file, headers(texture).into(), true, |meta, writer| {
        // Uncompressed, a block is one line.
        for (place, index) in enumerate_ordered_header_block_indices(&meta.headers) {
            let width = index.pixel_size.x();
            let line = &texture.levels[index.layer][index.pixel_position.y() * width * unit..];
            let data = match texture.format {
                TexelFormat::Rgba16f => in_planes::<2>(line, width),
                _ => in_planes::<4>(line, width),
            };
            writer.write_chunk(
                place,
                UncompressedBlock { index, data }.compress_to_chunk(&meta.headers)?,
            )?;
        }
        Ok(())
    })?;
    Ok(())
}

fn in_planes<const SAMPLE: usize>(line: &[u8], width: usize) -> Vec<u8> {
    let (samples, mut planes) = (line.as_chunks::<SAMPLE>().0, Vec::with_capacity(4 * width));
    places(width).for_each(|place| planes.push(samples[place]));
    planes.into_flattened()
}

pub(super) fn read(bytes: &[u8]) -> Result<Texture, Cause> {
    let reader = exr::block::read(Cursor::new(bytes), true)?;
    let (parts, first) = (reader.headers(), &reader.headers()[0]);
    let format = match first.channels.uniform_sample_type {
        Some(SampleType::F16) => TexelFormat::Rgba16f,
        _ => TexelFormat::Rgba32f,
    };
    let size = (first.layer_size.x() as u32, first.layer_size.y() as u32 / 6);
    let mut texture = Texture::to_fill(size, 6, parts.len() as u32, Some(format))?;
    let shape = |part: &Header| {
        (part.layer_size, part.channels.clone(), part.compression, part.blocks, part.deep)
    };
    if !parts.iter().map(shape).eq(headers(&texture).iter().map(shape)) {
        return Err(Cause::OtherTexels);
    }
    for (key, value) in &first.own_attributes.other {
        if let AttributeValue::Text(text) = value {
            texture.notes.push((key.to_string(), text.to_string()));
        }
    }
    texture.notes.sort();
    let unit = format.unit_bytes();
    reader.all_chunks(true)?.decompress_sequential(
        true,
        |_, UncompressedBlock { index, data }| {
            let width = index.pixel_size.x();
            let line = &mut texture.levels[index.layer][index.pixel_position.y() * width * unit..];
            for (sample, place) in data.chunks_exact(unit / 4).zip(places(width)) {
                line[place * sample.len()..][..sample.len()].copy_from_slice(sample);
            }
            Ok(())
        },
    )?;
    Ok(texture)
}
