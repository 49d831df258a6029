//! OpenEXR, through the `exr` crate.

use std::fs::File;
use std::io::{BufReader, Cursor};

use exr::block::lines::LineRef;
use exr::block::reader::{ChunksReader, Reader};
use exr::meta::attribute::{AttributeValue, EnvironmentMap, SampleType, Text};
use exr::meta::header::Header;
use exr::prelude::traits::*;
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Vec2, f16};
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use super::primaries::{of_interop_id, to_rec_709};
use super::{Cause, exr_layers};
use crate::environment::Pixels;

/// One layer of a file, not yet decoded. The picture is its display window, and is 0 where it
/// has no data.
pub(super) struct ExrPicture {
    reader: Reader<BufReader<File>>,
    part: usize,
    /// For red, green and blue.
    channels: [usize; 3],
    header: Header,
}

impl ExrPicture {
    pub fn open(reader: BufReader<File>) -> Result<Self, Cause> {
        let reader = exr::block::read(reader, false)?;
        let (part, channels) = exr_layers::choose(reader.headers())?;
        let header = reader.headers()[part].clone();
        let (shown, stored) = (header.shared_attributes.display_window.size, header.layer_size);
        // Overscan is a margin, never a multiple.
        if stored.area() / 4 > shown.area() {
            return Err(Cause::ExrWindows { stored: stored.into(), shown: shown.into() });
        }
        Ok(Self { reader, part, channels, header })
    }

    pub fn size(&self) -> (u32, u32) {
        let size = self.header.shared_attributes.display_window.size;
        (size.x() as u32, size.y() as u32)
    }

    /// Whether the `envmap` attribute says that it is a cube.
    pub fn is_cube(&self) -> bool {
        self.header.own_attributes.environment_map == Some(EnvironmentMap::Cube)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.header.own_attributes.layer_name.as_ref().is_some_and(|own| own.eq(name))
    }

    /// Its colours, in Rec. 709 whatever its chromaticities.
    pub fn colors(self) -> Result<Pixels, Cause> {
        let shared = &self.header.shared_attributes;
        let primaries = shared.chromaticities.map(|c| {
            [c.red, c.green, c.blue, c.white].map(|xy| glam::dvec2(xy.0.into(), xy.1.into()))
        });
        let primaries =
            primaries.or_else(|| self.colour_space().and_then(|name| of_interop_id(&name)));
        let mut colors = Pixels::black(shared.display_window.size.area())?;
        self.decode(&mut colors)?;
        if let Some(matrix) = primaries.and_then(to_rec_709) {
            // An infinity would turn into NaNs, and so into a black sun.
            let finite =
                colors.par_iter_mut().filter(|color| color.iter().all(|value| value.is_finite()));
            finite.for_each(|color| *color = (matrix * glam::Vec3::from(*color)).to_array());
        }
        Ok(colors)
    }

    /// Its red or only channel.
    pub fn values(self) -> Result<Vec<f32>, Cause> {
        let mut values = vec![0.0; self.header.shared_attributes.display_window.size.area()];
        self.decode::<1>(values.as_chunks_mut().0)?;
        Ok(values)
    }

    fn colour_space(&self) -> Option<String> {
        let attributes = [&self.header.own_attributes.other, &self.header.shared_attributes.other];
        match attributes.into_iter().flatten().find(|(name, _)| Text::eq(name, "colorInteropID"))? {
            (_, AttributeValue::Text(name)) => Some(name.to_string()),
            _ => None,
        }
    }

    /// Each line goes straight to its place, so that no second copy of the picture is held.
    fn decode<const N: usize>(self, pixels: &mut [[f32; N]]) -> Result<(), Cause> {
        let Self { reader, part, channels, header } = self;
        let wanted = &channels[..N];
        let shown = header.shared_attributes.display_window;
        let corner = header.own_attributes.layer_position;
        let offset = [corner.x(), corner.y()].map(i64::from);
        let offset =
            [offset[0] - i64::from(shown.position.x()), offset[1] - i64::from(shown.position.y())];
        let mut rows: Vec<_> = pixels.chunks_mut(shown.size.x()).collect();
        let mut values = Vec::new();
        let chunks = reader
            .filter_chunks(false, |_, _, block| block.layer == part && block.level == Vec2(0, 0))?;
        chunks.decompress_parallel(false, |_, block| {
            let lines = block.lines(&header.channels).filter(|_| block.index.layer == part);
            for line in lines.filter(|line| wanted.contains(&line.location.channel)) {
                let (channel, Vec2(x, y)) = (line.location.channel, line.location.position);
                let (x, y) = (x as i64 + offset[0], y as i64 + offset[1]);
                let row = usize::try_from(y).ok().and_then(|y| rows.get_mut(y));
                let Some(row) = row.and_then(|row| row.get_mut(x.max(0) as usize..)) else {
                    continue;
                };
                read_line(line, header.channels.list[channel].sample_type, &mut values)?;
                let shown = values.get((-x).max(0) as usize..).unwrap_or_default();
                for slot in (0..N).filter(|&slot| wanted[slot] == channel) {
                    row.iter_mut().zip(shown).for_each(|(pixel, &value)| pixel[slot] = value);
                }
            }
            Ok(())
        })?;
        Ok(())
    }
}

fn read_line(
    line: LineRef<'_>,
    sample: SampleType,
    values: &mut Vec<f32>,
) -> exr::error::UnitResult {
    values.resize(line.location.sample_count, 0.0);
    match sample {
        SampleType::F32 => line.read_samples_into_slice(values)?,
        SampleType::F16 => {
            let mut halves = vec![f16::ZERO; values.len()];
            line.read_samples_into_slice(&mut halves)?;
            halves.convert_to_f32_slice(values);
        }
        SampleType::U32 => {
            for (value, sample) in values.iter_mut().zip(line.read_samples::<u32>()) {
                *value = sample? as f32;
            }
        }
    }
    Ok(())
}

/// A file with one 32-bit channel, `Y`.
pub(super) fn encode_grey(edge: u32, values: &[f32]) -> Result<Vec<u8>, Cause> {
    let channels = AnyChannels::sort(
        [AnyChannel::new("Y", FlatSamples::F32(values.to_vec()))].into_iter().collect(),
    );
    let image = Image::from_encoded_channels(
        (edge as usize, edge as usize),
        Encoding::SMALL_LOSSLESS,
        channels,
    );
    let mut bytes = Cursor::new(Vec::new());
    image.write().non_parallel().to_unbuffered(&mut bytes)?;
    Ok(bytes.into_inner())
}
