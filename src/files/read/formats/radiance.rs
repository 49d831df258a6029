//! Radiance `.hdr`. The `image` crate decodes the pixels. The header is read here, since that crate
//! applies lines which a program only quoted from its inputs.

use std::io::{BufRead, BufReader, Cursor, Read};

use glam::{Vec3, dvec2};
use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;
use rayon::prelude::*;

use crate::files::Cause;
use crate::files::raster::{Raster, Sample, Size};
use crate::files::read::color::{ColorTag, Primaries};
use crate::files::read::{Input, Picture};

/// A header quotes those of all its inputs, but one this long is not a header.
const LONGEST_HEADER: u64 = 1 << 20;

pub(super) fn open(Input { mut reader, .. }: Input) -> Result<Picture, Cause> {
    let Header { gain, primaries, format } = Header::read(&mut reader)?;
    // The decoder is given a header of its own, with nothing in it that it could apply.
    let plain_header = Cursor::new(format!("#?RADIANCE\nFORMAT={format}\n\n"));
    // It reads a byte at a time, which is quick only straight from a buffer.
    let decoder = HdrDecoder::new_nonstrict(BufReader::new(plain_header.chain(reader)))?;
    let size = Size::from(decoder.dimensions());
    Ok(Picture::new("Radiance", size, ColorTag::Linear(primaries), move |_| {
        let mut raster = Raster::zeroed(size, Sample::F32, 3)?;
        decoder.read_image(&mut raster.bytes)?;
        if gain != Vec3::ONE {
            let pixels: &mut [Vec3] = bytemuck::cast_slice_mut(&mut raster.bytes);
            pixels.par_iter_mut().for_each(|pixel| *pixel /= gain);
        }
        Ok(raster)
    }))
}

struct Header {
    /// What the pixels were multiplied by: the product of every `EXPOSURE` and `COLORCORR`.
    gain: Vec3,
    primaries: Option<Primaries>,
    format: String,
}

impl Header {
    fn read(reader: &mut impl BufRead) -> Result<Self, Cause> {
        let mut header =
            Self { gain: Vec3::ONE, primaries: None, format: "32-bit_rle_rgbe".into() };
        for (index, line) in reader.take(LONGEST_HEADER).split(b'\n').enumerate() {
            let line = line?;
            if index == 0 && line.ends_with(b"\r") {
                return Err(Cause::SavedAsText);
            }
            if line.is_empty() {
                return Ok(header);
            }
            header.apply(&String::from_utf8_lossy(&line));
        }
        Err(Cause::Truncated)
    }

    /// A name counts only at the very start of its line. Quoted lines are indented.
    fn apply(&mut self, line: &str) {
        let Some((name, value)) = line.split_once('=') else { return };
        let numbers: Vec<f32> =
            value.split_whitespace().map_while(|word| word.parse().ok()).collect();
        // Some writers put 0 to mean that there is none.
        let usable = |factor: f32| if factor.is_normal() && factor > 0.0 { factor } else { 1.0 };
        match (name, &numbers[..]) {
            ("EXPOSURE", &[exposure, ..]) => self.gain *= usable(exposure),
            ("COLORCORR", &[red, green, blue]) => {
                self.gain *= Vec3::new(red, green, blue).map(usable)
            }
            ("PRIMARIES", xy @ [_, _, _, _, _, _, _, _]) => {
                let point = |index: usize| dvec2(xy[2 * index].into(), xy[2 * index + 1].into());
                self.primaries = Some(std::array::from_fn(point));
            }
            ("FORMAT", _) => self.format = value.trim().to_owned(),
            _ => {}
        }
    }
}
