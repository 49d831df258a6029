//! A texture in a DDS, KTX or KTX2 file from any writer, and its decoding.

use std::ops::Range;

use dds::{ColorFormat, Format, ImageViewMut, PixelInfo, Precision, Size};
use rayon::prelude::*;

use super::{Container, Notes, uastc};
use crate::files::Cause;
use crate::files::claim::{ZSTD_RATIO, check_claim};
use crate::files::error::one_line;
use crate::files::raster::{self, Raster, Sample};
use crate::schedule::pages::Pages;

/// How the texels are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    /// A format that DDS has too, which the `dds` crate decodes.
    Dds(Format),
    /// Three plain channels.
    Rgb(Sample),
    /// UASTC HDR 4x4, which only KTX2 holds.
    Uastc,
}

impl Encoding {
    /// The bytes of one face whose rows start at multiples of `alignment`.
    pub fn face_bytes(self, width: u32, height: u32, alignment: usize) -> usize {
        let bytes = match self {
            Self::Dds(format) => PixelInfo::from(format).surface_bytes(Size::new(width, height)),
            Self::Uastc => {
                return Self::Dds(Format::BC6H_UF16).face_bytes(width, height, alignment);
            }
            Self::Rgb(sample) => {
                let row = (3 * sample.bytes() * width as usize).next_multiple_of(alignment);
                (row as u64).checked_mul(height.into())
            }
        };
        bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX)
    }

    /// The type and the number of its channels, if they can be copied as they are. That is several
    /// times quicker for half floats than the `dds` crate's conversion.
    fn plain_channels(self) -> Option<(Sample, usize)> {
        match self {
            Self::Rgb(sample) => Some((sample, 3)),
            Self::Dds(Format::R16G16B16A16_FLOAT) | Self::Uastc => Some((Sample::F16, 4)),
            Self::Dds(_) => None,
        }
    }

    /// Whether it has eight bits a channel or fewer. Such texels are sRGB unless their file rules that out.
    pub fn is_low_range(self) -> bool {
        match self {
            Self::Dds(format) => format.precision() == Precision::U8,
            Self::Rgb(sample) => sample == Sample::U8,
            Self::Uastc => false,
        }
    }
}

/// Where one mip is in its file.
pub(super) enum Level {
    /// Each face's bytes.
    Plain(Vec<Range<usize>>),
    /// All the faces, compressed together.
    Zstd(Range<usize>),
}

/// What a file's header says, and where in the file its texels are.
pub(in crate::files) struct StoredTexture {
    pub container: Container,
    pub width: u32,
    pub height: u32,
    /// 1 or 6.
    pub faces: u32,
    pub is_srgb: bool,
    /// Its primaries as a `colorInteropID`, unless they are Rec. 709's.
    pub primaries: Option<&'static str>,
    pub notes: Notes,
    pub(super) encoding: Encoding,
    /// Every one lies within the file.
    pub(super) levels: Vec<Level>,
}

/// The counts in a header, checked before anything is sized by them.
pub(super) struct Extent {
    pub width: u32,
    pub height: u32,
    /// Faces, times layers, times depth.
    pub images: u64,
    pub is_cube: bool,
    pub levels: u32,
}

impl Extent {
    /// The number of faces, if it is one cube or one flat picture with no more mips than it can have.
    pub fn faces(&self) -> Result<u32, Cause> {
        let Self { width, height, images, is_cube, levels } = *self;
        let faces = if is_cube { 6 } else { 1 };
        let has_texels = width > 0 && height > 0 && (!is_cube || width == height);
        if has_texels && images == u64::from(faces) && levels <= width.max(height).ilog2() + 1 {
            Ok(faces)
        } else {
            Err(Cause::TextureShape { width, height, images, levels })
        }
    }

    pub fn face_bytes(&self, encoding: Encoding, mip: u32, alignment: usize) -> usize {
        encoding.face_bytes((self.width >> mip).max(1), (self.height >> mip).max(1), alignment)
    }
}

/// The `len` bytes from `start` on, if the file has them.
pub(super) fn span(file: &[u8], start: usize, len: usize) -> Result<Range<usize>, Cause> {
    let end = start.checked_add(len).filter(|&end| end <= file.len());
    Ok(start..end.ok_or(Cause::Truncated)?)
}

impl StoredTexture {
    /// One mip, with its faces one below another.
    pub fn decode(&self, file: &[u8], mip: usize) -> Result<Raster, Cause> {
        let width = (self.width >> mip).max(1);
        let height = (self.height >> mip).max(1);
        let plain = self.encoding.plain_channels();
        let decompressed;
        let transcoded;
        let faces: Vec<&[u8]> = match &self.levels[mip] {
            _ if self.encoding == Encoding::Uastc => {
                transcoded = self.transcode(file, mip)?;
                transcoded.chunks(transcoded.len() / self.faces as usize).collect()
            }
            Level::Plain(faces) => faces.iter().map(|face| &file[face.clone()]).collect(),
            Level::Zstd(stored) => {
                let face_bytes = self.encoding.face_bytes(width, height, 1);
                decompressed = decompress(
                    &file[stored.clone()],
                    face_bytes.saturating_mul(self.faces as usize),
                )?;
                // Plain channels have no padding here, so they are a raster already.
                if let Some((sample, channels)) = plain {
                    let width = width as usize;
                    let height = (height * self.faces) as usize;
                    return Ok(Raster {
                        width,
                        height,
                        sample,
                        channels,
                        is_planar: false,
                        bytes: decompressed,
                    });
                }
                decompressed.chunks(face_bytes).collect()
            }
        };

        let decoded = if self.encoding.is_low_range() { Sample::U8 } else { Sample::F32 };
        let (sample, channels) = plain.unwrap_or((decoded, 3));
        let stacked = raster::Size { width, height: height * self.faces };
        let mut raster = Raster::zeroed(stacked, sample, channels)?;
        let row_bytes = channels * sample.bytes() * width as usize;
        let targets = raster.bytes.par_chunks_mut(row_bytes * height as usize);
        targets.zip(faces).try_for_each(|(target, mut face)| {
            // Plain channels are copied row by row, which drops any padding after each row.
            let (Encoding::Dds(format), None) = (self.encoding, plain) else {
                let rows =
                    target.chunks_mut(row_bytes).zip(face.chunks(face.len() / height as usize));
                rows.for_each(|(target, padded)| target.copy_from_slice(&padded[..row_bytes]));
                return Ok(());
            };
            let color =
                if sample == Sample::U8 { ColorFormat::RGB_U8 } else { ColorFormat::RGB_F32 };
            let view = ImageViewMut::new(target, Size::new(width, height), color)
                .ok_or(Cause::Truncated)?;
            Ok::<_, Cause>(dds::decode(&mut face, view, format, &Default::default())?)
        })?;
        Ok(raster)
    }

    /// One mip of UASTC, as half floats.
    fn transcode(&self, file: &[u8], mip: usize) -> Result<Vec<u8>, Cause> {
        let halves = Encoding::Dds(Format::R16G16B16A16_FLOAT);
        let bytes_of = |mip: usize| {
            let face =
                halves.face_bytes((self.width >> mip).max(1), (self.height >> mip).max(1), 1);
            face.saturating_mul(self.faces as usize)
        };
        // The transcoder counts all of the mips' bytes in 32 bits.
        if bytes_of(0) > u32::MAX as usize / 2 {
            return Err(Cause::TexelFormat("UASTC of over 2 GB".into()));
        }
        check_claim(bytes_of(0) / 8, file.len() as u64, ZSTD_RATIO)?;
        let all =
            uastc::decode(file).map_err(|message| Cause::Decoder { format: "UASTC", message })?;
        Ok(all[span(&all, (0..mip).map(bytes_of).sum(), bytes_of(mip))?].to_vec())
    }
}

fn decompress(stored: &[u8], len: usize) -> Result<Pages<u8>, Cause> {
    check_claim(len, stored.len() as u64, ZSTD_RATIO)?;
    let mut decompressed = Pages::zeroed(len)?;
    let written = zstd::bulk::decompress_to_buffer(stored, &mut decompressed[..])?;
    if written < len { Err(Cause::Truncated) } else { Ok(decompressed) }
}

impl From<dds::DecodingError> for Cause {
    fn from(error: dds::DecodingError) -> Self {
        match error {
            dds::DecodingError::Io(error)
            | dds::DecodingError::Header(dds::HeaderError::Io(error)) => error.into(),
            other => Self::Decoder { format: "DDS", message: one_line(other) },
        }
    }
}
