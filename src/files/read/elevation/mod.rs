//! From an elevation file to a [`HeightMap`].
//!
//! `values` gives one stored value for each pixel. Those that mark missing data become voids, and
//! the rest are scaled to heights.

mod error;
mod gdal;
mod headerless;
mod sentinels;
mod values;

use std::path::Path;

pub use error::ElevationError;
use rayon::prelude::*;
pub use values::HeightEncoding;

use super::maps::check_map_size;
use super::picture::Channels;
use super::{Input, Picture};
use crate::files::error::naming;
use crate::files::raster::{Raster, Sample};
use crate::files::{Cause, FileError};
use crate::terrain::HeightMap;
use gdal::Band;

/// In metres: from below the deepest trench on Earth to above the highest mountain on Mars.
const ENCODED_GROUND: std::ops::Range<f32> = -12_000.0..25_000.0;

/// How to read an elevation file: the facts that such a file may not state itself.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ElevationReading {
    /// How red, green and blue make metres. Without it, a coloured picture is refused.
    pub encoding: Option<HeightEncoding>,
    /// A stored value that marks missing data. With an `encoding` it is in metres.
    pub no_data: Option<f64>,
    /// Says that the stored values are metres, integers too, on a planet of this radius in metres.
    pub radius: Option<f64>,
}

/// Reads an equirectangular height map with the default [`ElevationReading`].
pub fn read_height_map(path: impl AsRef<Path>) -> Result<HeightMap, FileError> {
    ElevationReading::default().read(path)
}

impl ElevationReading {
    /// The extensions of files that have no header. Any other format is recognised by its content.
    pub const HEADERLESS_EXTENSIONS: [&str; 2] = ["r16", "raw"];

    /// Reads an equirectangular height map, with no colour conversion.
    ///
    /// Floats, signed integers and the integers of a GeoTIFF are the heights themselves. Other integers
    /// span 0 to 1, unless there is a `radius`.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<HeightMap, FileError> {
        naming(path.as_ref(), |path| self.read_input(path, Input::open(path)?))
    }

    /// The same for a file in memory, such as one from an archive.
    pub fn read_bytes(
        &self,
        name: impl AsRef<Path>,
        bytes: Vec<u8>,
    ) -> Result<HeightMap, FileError> {
        naming(name.as_ref(), |name| self.read_input(name, Input::of_bytes(bytes)))
    }

    fn read_input(&self, name: &Path, input: Input) -> Result<HeightMap, Cause> {
        self.radius.map_or(Ok(()), HeightMap::check_radius)?;
        let extension = name.extension().unwrap_or_default();
        if Self::HEADERLESS_EXTENSIONS.iter().any(|own| extension.eq_ignore_ascii_case(own)) {
            return self.map_of(headerless::read(input)?, None);
        }
        let picture = Picture::read(input)?;
        check_map_size(picture.size())?;
        // JPEG is lossy, and an error of 1 in red is hundreds of metres.
        if self.encoding.is_some() && picture.is_lossy {
            return Err(ElevationError::NotEncoded.into());
        }
        let band = picture.geo.as_ref().map(Band::of).transpose()?;
        self.map_of(picture.into_raster(Channels::First)?, band)
    }

    fn map_of(&self, raster: Raster, band: Option<Band>) -> Result<HeightMap, Cause> {
        let width = raster.width as u32;
        let height = raster.height as u32;
        let is_unsigned = matches!(raster.sample, Sample::U8 | Sample::U16 | Sample::U32);
        let is_normalised =
            is_unsigned && band.is_none() && self.encoding.is_none() && self.radius.is_none();
        let white = raster.sample.white();
        let mut heights = values::stored_values(raster, self.encoding)?;

        let band = band.unwrap_or_default();
        let mut no_data: Vec<_> =
            self.no_data.iter().chain(&band.no_data).map(|&v| v as f32).collect();
        if !is_normalised {
            no_data.extend(sentinels::in_use(&heights, &no_data));
        }
        let scale = if is_normalised { f64::from(white).recip() } else { band.scale };
        let offset = band.offset_from_datum(self.radius);
        heights.par_chunks_mut(width as usize).for_each(|row| {
            for value in row {
                let height = (f64::from(*value) * scale + offset) as f32;
                let is_void = no_data.contains(value) || HeightMap::is_void(*value);
                *value = if is_void { f32::NAN } else { height };
            }
        });
        if heights.iter().all(|&height| HeightMap::is_void(height)) {
            return Err(ElevationError::AllVoid.into());
        }

        // The other encoding's colours decode to ground 30 km down, or 800 km up.
        let is_ground = |height: &f32| ENCODED_GROUND.contains(height);
        if self.encoding.is_some() && !heights.iter().any(is_ground) {
            return Err(ElevationError::OtherEncoding.into());
        }

        let make = if is_normalised { HeightMap::normalised } else { HeightMap::new };
        let map = make(width, height, heights)?;
        Ok(match self.radius {
            Some(radius) => map.with_radius(radius)?,
            None => map,
        })
    }
}
