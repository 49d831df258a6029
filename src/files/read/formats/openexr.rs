//! OpenEXR, through the `exr` crate. The picture is the display window, and is 0 where it has no data.

use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::meta::attribute::{AttributeValue, EnvironmentMap, SampleType, Text};
use exr::meta::header::Header;
use exr::prelude::{Vec2, f16};
use glam::{I64Vec2, dvec2};
use half::slice::HalfFloatSliceExt;

use super::exr_layers::{self, Choice};
use crate::files::Cause;
use crate::files::raster::{Raster, Sample, Size};
use crate::files::read::color::{ColorTag, Primaries, of_interop_id};
use crate::files::read::input::Reader;
use crate::files::read::picture::Channels;
use crate::files::read::{Input, Layout, Picture};

/// How many times the shown area a file may store. Real overscan is a thin margin, and a vast one
/// would let a small picture take very long to decode.
const MOST_OVERSCAN: usize = 4;

/// One layer of a file, not yet decoded.
struct Layer {
    reader: exr::block::reader::Reader<Reader>,
    part: usize,
    /// For red, green and blue.
    channels: [usize; 3],
    header: Header,
}

pub(super) fn open(input: Input) -> Result<Picture, Cause> {
    let reader = exr::block::read(input.reader, false)?;
    let Choice { part, channels } = exr_layers::choose(reader.headers())?;
    let header = reader.headers()[part].clone();
    check_windows(&header)?;
    let shown = header.shared_attributes.display_window.size;
    let size = Size { width: shown.x() as u32, height: shown.y() as u32 };
    let color = ColorTag::Linear(primaries(&header));
    let is_cube = header.own_attributes.environment_map == Some(EnvironmentMap::Cube);

    let layer = Layer { reader, part, channels, header };
    let decode = move |wanted| {
        let count = if wanted == Channels::Color { 3 } else { 1 };
        let mut raster = Raster::zeroed(size, Sample::F32, count)?;
        match wanted {
            Channels::Color => layer.decode::<3>(bytemuck::cast_slice_mut(&mut raster.bytes))?,
            Channels::First => layer.decode::<1>(bytemuck::cast_slice_mut(&mut raster.bytes))?,
        }
        Ok(raster)
    };
    let layout = is_cube.then_some(Layout::OpenexrCube);
    Ok(Picture { layout, ..Picture::new("OpenEXR", size, color, decode) })
}

/// Where the data window starts, from the display window's corner.
fn data_offset(header: &Header) -> I64Vec2 {
    let wide = |Vec2(x, y): Vec2<i32>| I64Vec2::new(x.into(), y.into());
    wide(header.own_attributes.layer_position)
        - wide(header.shared_attributes.display_window.position)
}

fn check_windows(header: &Header) -> Result<(), Cause> {
    let shown = header.shared_attributes.display_window.size;
    let stored = header.layer_size;
    if stored.area() / MOST_OVERSCAN > shown.area() {
        return Err(Cause::ExrWindows { stored: stored.into(), shown: shown.into() });
    }
    let wide = |Vec2(x, y): Vec2<usize>| I64Vec2::new(x as i64, y as i64);
    let offset = data_offset(header);
    let overlaps = offset.cmplt(wide(shown)) & (offset + wide(stored)).cmpgt(I64Vec2::ZERO);
    if overlaps.all() { Ok(()) } else { Err(Cause::ExrOutside) }
}

/// Its chromaticities, or else those that its `colorInteropID` names.
fn primaries(header: &Header) -> Option<Primaries> {
    if let Some(own) = header.shared_attributes.chromaticities {
        return Some(
            [own.red, own.green, own.blue, own.white].map(|xy| dvec2(xy.0.into(), xy.1.into())),
        );
    }
    let attributes = [&header.own_attributes.other, &header.shared_attributes.other];
    match attributes.into_iter().flatten().find(|(name, _)| Text::eq(name, "colorInteropID"))? {
        (_, AttributeValue::Text(id)) => of_interop_id(&id.to_string()),
        _ => None,
    }
}

impl Layer {
    /// Each line goes straight to its place, so that no second copy of the picture is held.
    fn decode<const N: usize>(self, pixels: &mut [[f32; N]]) -> Result<(), Cause> {
        let Self { reader, part, channels, header } = self;
        let wanted = &channels[..N];
        let offset = data_offset(&header);
        let width = header.shared_attributes.display_window.size.x();
        let mut rows: Vec<_> = pixels.chunks_mut(width).collect();
        let mut values = Vec::new();
        let chunks = reader
            .filter_chunks(false, |_, _, block| block.layer == part && block.level == Vec2(0, 0))?;
        chunks.decompress_parallel(false, |_, block| {
            let lines = block.lines(&header.channels).filter(|_| block.index.layer == part);
            for line in lines.filter(|line| wanted.contains(&line.location.channel)) {
                let channel = line.location.channel;
                let x = line.location.position.x() as i64 + offset.x;
                let y = line.location.position.y() as i64 + offset.y;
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
