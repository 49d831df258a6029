//! A payload in a fifth of its bytes or less, for a game to ship.
//!
//! Each value keeps its whole exponent and the first eight bits of its fraction, so no sun is cut and
//! no value moves by more than 0.2%. What is stored is its difference from a prediction, through zstd.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::error::Cause;
use crate::environment::{Payload, Texel};

const MAGIC: [u8; 4] = *b"ENVZ";
const FORMAT: u32 = 0;
/// An f32 has a sign and 23 bits of fraction. Without the sign and with eight of those, it has 16.
const FINEST_SHIFT: u32 = 15;
/// A picture as noisy as static is rounded more, a bit at a time, until it fits. It stops here, at 3%.
const COARSEST_SHIFT: u32 = FINEST_SHIFT + 4;
/// The bytes allowed for a hundred texels. This keeps the default bake under 7 MB.
const BYTES_PER_HUNDRED: usize = 325;
/// A small bake changes quickly from texel to texel, and is not worth rounding more.
const ALWAYS_ALLOWED: usize = 1 << 16;
/// The differences have little repetition, so zstd's higher levels gain nothing.
const ZSTD_LEVEL: i32 = 1;
/// The low and the high byte of green, of red less green, and of blue less green.
const PLANES: usize = 6;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 4],
    format: u32,
    /// The low bits of each float that were rounded away.
    shift: u32,
    payload_len: u32,
    payload_header: [u8; Payload::HEADER_LEN],
    /// One zstd frame follows for each face. It holds that face of every cube.
    frame_lens: [u32; 6],
}

/// Compresses a payload. [`decompress_payload`] gives it back within 0.2%, or within 3% if it is pure noise.
pub fn compress_payload(payload: &Payload) -> Result<Vec<u8>, Cause> {
    let allowed = ALWAYS_ALLOWED + payload.len() / size_of::<Texel>() * BYTES_PER_HUNDRED / 100;
    let mut shift = FINEST_SHIFT;
    loop {
        let bytes = compress_at(payload, shift)?;
        if bytes.len() <= allowed || shift == COARSEST_SHIFT {
            return Ok(bytes);
        }
        shift += 1;
    }
}

/// Reads what [`compress_payload`] wrote, and checks it.
pub fn decompress_payload(bytes: &[u8]) -> Result<Payload, Cause> {
    let split = bytes.split_at_checked(size_of::<Header>()).filter(|_| bytes.starts_with(&MAGIC));
    let (header, mut rest) = split.ok_or_else(|| damaged("it has no header"))?;
    let header: Header = bytemuck::pod_read_unaligned(header);
    if header.format != FORMAT || !(FINEST_SHIFT..=COARSEST_SHIFT).contains(&header.shift) {
        return Err(damaged(&format!("its format is {}.{}", header.format, header.shift)));
    }
    let frames = header.frame_lens.iter().map(|&len| rest.split_off(..len as usize));
    let frames: Vec<_> = frames.collect::<Option<_>>().ok_or_else(|| damaged("it is cut short"))?;

    let mut payload =
        Payload::for_header::<Cause>(&header.payload_header, header.payload_len as usize)?;
    let sizes: Vec<_> =
        payload.view().named_cubes().map(|(_, cube)| cube.size() as usize).collect();
    let mut faces: [Vec<&mut [Texel]>; 6] = Default::default();
    let mut texels = payload.texels_mut();
    for size in sizes {
        faces.iter_mut().for_each(|face| face.extend(texels.split_off_mut(..size * size)));
    }
    let decode = |(face, frame)| decode_face(frame, header.shift, face);
    faces.into_par_iter().zip(frames).try_for_each(decode)?;
    payload.view().check_values()?;
    Ok(payload)
}

fn damaged(cause: &str) -> Cause {
    std::io::Error::other(format!("not a compressed payload: {cause}")).into()
}

fn compress_at(payload: &Payload, shift: u32) -> Result<Vec<u8>, Cause> {
    let frames = (0..6).into_par_iter().map(|face| encode_face(payload, face, shift));
    let frames: Vec<_> = frames.collect::<Result<_, _>>()?;
    let header = Header {
        magic: MAGIC,
        format: FORMAT,
        shift,
        payload_len: payload.len() as u32,
        payload_header: std::array::from_fn(|byte| payload[byte]),
        frame_lens: std::array::from_fn(|face| frames[face].len() as u32),
    };
    Ok([bytemuck::bytes_of(&header), &frames.concat()].concat())
}

/// Predicts each texel of a face from those before it, as the plane through three neighbours.
struct Predictor {
    /// The row above from this column on, and this row before it.
    row: Vec<[u16; 3]>,
    column: usize,
    /// The last texel less the one above it.
    rise: [u16; 3],
}

impl Predictor {
    fn new(size: usize) -> Self {
        Self { row: vec![[0; 3]; size], column: 0, rise: [0; 3] }
    }

    fn predict(&self) -> [u16; 3] {
        std::array::from_fn(|channel| {
            self.row[self.column][channel].wrapping_add(self.rise[channel])
        })
    }

    fn advance(&mut self, texel: [u16; 3]) {
        let above = std::mem::replace(&mut self.row[self.column], texel);
        self.rise = std::array::from_fn(|channel| texel[channel].wrapping_sub(above[channel]));
        self.column += 1;
        if self.column == self.row.len() {
            self.column = 0;
            self.rise = [0; 3];
        }
    }
}

fn encode_face(payload: &Payload, face: usize, shift: u32) -> std::io::Result<Vec<u8>> {
    let round = |value: f32| {
        let nearest = (value.abs().to_bits() + (1 << (shift - 1))) >> shift;
        nearest.min(f32::MAX.to_bits() >> shift) as u16
    };
    let mut planes: [Vec<u8>; PLANES] = Default::default();
    for (_, cube) in payload.view().named_cubes() {
        let size = cube.size() as usize;
        let mut predictor = Predictor::new(size);
        for index in face * size * size..(face + 1) * size * size {
            let [r, g, b, _] = cube.texel(index).map(round);
            let words = [g, r.wrapping_sub(g), b.wrapping_sub(g)];
            let predicted = predictor.predict();
            for (channel, pair) in planes.chunks_mut(2).enumerate() {
                let miss = words[channel].wrapping_sub(predicted[channel]);
                // Centred like this, a small miss of either sign leaves the high byte 0.
                let [low, high] = miss.wrapping_add(128).to_le_bytes();
                pair[0].push(low);
                pair[1].push(high);
            }
            predictor.advance(words);
        }
    }
    let mut compressor = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
    compressor.include_checksum(true)?;
    compressor.compress(&planes.concat())
}

fn decode_face(frame: &[u8], shift: u32, levels: Vec<&mut [Texel]>) -> Result<(), Cause> {
    let count: usize = levels.iter().map(|level| level.len()).sum();
    let bytes = zstd::bulk::decompress(frame, PLANES * count)
        .map_err(|error| damaged(&error.to_string()))?;
    if bytes.len() != PLANES * count {
        return Err(damaged("a face is cut short"));
    }
    let mut index = 0;
    for level in levels {
        let mut predictor = Predictor::new(level.len().isqrt());
        for texel in level {
            let predicted = predictor.predict();
            let words: [u16; 3] = std::array::from_fn(|channel| {
                let pair = [0, 1].map(|byte| bytes[(2 * channel + byte) * count + index]);
                u16::from_le_bytes(pair).wrapping_sub(128).wrapping_add(predicted[channel])
            });
            predictor.advance(words);
            let [g, r, b] = words;
            let [r, g, b] = [r.wrapping_add(g), g, b.wrapping_add(g)]
                .map(|word| f32::from_bits(u32::from(word) << shift));
            *texel = [r, g, b, 1.0];
            index += 1;
        }
    }
    Ok(())
}
