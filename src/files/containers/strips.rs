//! A chain as an OpenEXR file with a part for each mip. A reader of one part sees mip 0 as a strip.

use std::io::{Cursor, Seek, Write};

use exr::block::reader::{ChunksReader, Reader};
use exr::block::writer::ChunksWriter;
use exr::block::{UncompressedBlock, enumerate_ordered_header_block_indices};
use exr::meta::BlockDescription;
use exr::meta::attribute::{AttributeValue, ChannelDescription, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, IntegerBounds, LineOrder, Text, f16};

use super::{Notes, TexelFormat, Texture};
use crate::environment::Cube;
use crate::files::Cause;
use crate::files::raster::Size;

/// Lines are written one by one, so they are gathered into large writes.
const WRITE_BUFFER_BYTES: usize = 1 << 20;

/// OpenEXR sorts channels by name, which is the reverse of their order in a texel.
const CHANNELS: [&str; 4] = ["A", "B", "G", "R"];

/// The first part's name, "mip0", marks the file as a bake.
fn headers(size: u32, levels: usize, format: TexelFormat, notes: &Notes) -> Vec<Header> {
    let strip = |mip: usize| (size as usize >> mip, 6 * (size as usize >> mip));
    let sample = if format == TexelFormat::Rgba16f { SampleType::F16 } else { SampleType::F32 };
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
        header.own_attributes.other.extend(notes.iter().filter_map(note));
        header
    };
    (0..levels).map(header).collect()
}

/// A line in the file holds one whole channel after another. For each of its samples in turn, this
/// gives the index of that sample in a line of RGBA texels.
fn places(width: usize) -> impl Iterator<Item = usize> {
    (0..4).rev().flat_map(move |channel| (0..width).map(move |x| 4 * x + channel))
}

pub(super) fn write(texture: &Texture, file: &mut (impl Write + Seek)) -> Result<(), Cause> {
    let unit = texture.format.unit_bytes();
    let file = std::io::BufWriter::with_capacity(WRITE_BUFFER_BYTES, file);
    let headers = headers(texture.width, texture.levels.len(), texture.format, &texture.notes);
    exr::block::write(file, headers.into(), true, |meta, writer| {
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

/// A line of RGBA texels, whose samples have `SAMPLE` bytes each, in the order of the file.
fn in_planes<const SAMPLE: usize>(line: &[u8], width: usize) -> Vec<u8> {
    let (samples, _) = line.as_chunks::<SAMPLE>();
    let mut planes = Vec::with_capacity(4 * width);
    places(width).for_each(|place| planes.push(samples[place]));
    planes.into_flattened()
}

/// A file whose headers have been read.
pub(super) struct Strips<'a>(Reader<Cursor<&'a [u8]>>);

impl<'a> Strips<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Cause> {
        Ok(Self(exr::block::read(Cursor::new(bytes), true)?))
    }

    pub fn face_size(&self) -> Size {
        let strip = self.0.headers()[0].layer_size;
        Size { width: strip.x() as u32, height: strip.y() as u32 / 6 }
    }

    pub fn level_count(&self) -> u32 {
        self.0.headers().len() as u32
    }

    pub fn format(&self) -> TexelFormat {
        match self.0.headers()[0].channels.uniform_sample_type {
            Some(SampleType::F16) => TexelFormat::Rgba16f,
            _ => TexelFormat::Rgba32f,
        }
    }

    pub fn notes(&self) -> Notes {
        let note = |(key, value): (&Text, &AttributeValue)| match value {
            AttributeValue::Text(text) => Some((key.to_string(), text.to_string())),
            _ => None,
        };
        let mut notes: Notes =
            self.0.headers()[0].own_attributes.other.iter().filter_map(note).collect();
        notes.sort();
        notes
    }

    /// The mips, if the parts are laid out as [`write`] lays them.
    pub fn decode(self) -> Result<Vec<Cube>, Cause> {
        let size = self.face_size().width;
        let format = self.format();
        let parts = self.0.headers();
        let shape = |part: &Header| {
            (part.layer_size, part.channels.clone(), part.compression, part.blocks, part.deep)
        };
        let expected = headers(size, parts.len(), format, &Notes::new());
        if !parts.iter().map(shape).eq(expected.iter().map(shape)) {
            return Err(Cause::OtherTexels);
        }
        let mut cubes: Vec<_> = (0..parts.len()).map(|mip| Cube::new(size >> mip)).collect();
        self.0.all_chunks(true)?.decompress_sequential(
            true,
            |_, UncompressedBlock { index, data }| {
                let width = index.pixel_size.x();
                let line = &mut cubes[index.layer].texels_mut()[index.pixel_position.y() * width..];
                for (sample, place) in data.chunks_exact(format.unit_bytes() / 4).zip(places(width))
                {
                    line.as_flattened_mut()[place] = match format {
                        TexelFormat::Rgba16f => {
                            bytemuck::pod_read_unaligned::<f16>(sample).to_f32()
                        }
                        _ => bytemuck::pod_read_unaligned(sample),
                    };
                }
                Ok(())
            },
        )?;
        Ok(cubes)
    }
}
