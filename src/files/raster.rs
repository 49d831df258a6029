//! A picture's samples, as its decoder gives them.

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::RunError;
use crate::schedule::pages::Pages;

/// The type of one channel of one pixel, in this machine's byte order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sample {
    U8,
    U16,
    U32,
    I8,
    I16,
    I32,
    F16,
    F32,
    F64,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// The value that stands for white.
    pub fn white(self) -> f32 {
        match self {
            Self::U8 => u8::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX as f32,
            Self::I8 => i8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::I32 => i32::MAX as f32,
            Self::F16 | Self::F32 | Self::F64 => 1.0,
        }
    }

    /// Converts stored samples to floats, without scaling them.
    fn widen(self, bytes: &[u8], values: &mut [f32]) {
        fn each<T: bytemuck::Pod>(bytes: &[u8], values: &mut [f32], widen: impl Fn(T) -> f32) {
            for (value, &sample) in values.iter_mut().zip(bytemuck::cast_slice(bytes)) {
                *value = widen(sample);
            }
        }
        match self {
            Self::U8 => each::<u8>(bytes, values, f32::from),
            Self::U16 => each::<u16>(bytes, values, f32::from),
            Self::U32 => each::<u32>(bytes, values, |sample| sample as f32),
            Self::I8 => each::<i8>(bytes, values, f32::from),
            Self::I16 => each::<i16>(bytes, values, f32::from),
            Self::I32 => each::<i32>(bytes, values, |sample| sample as f32),
            Self::F16 => bytemuck::cast_slice::<_, f16>(bytes).convert_to_f32_slice(values),
            Self::F32 => values.copy_from_slice(bytemuck::cast_slice(bytes)),
            Self::F64 => each::<f64>(bytes, values, |sample| sample as f32),
        }
    }
}

/// A picture's size in pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }
}

/// Other crates give a size as a width and a height.
impl From<(u32, u32)> for Size {
    fn from((width, height): (u32, u32)) -> Self {
        Self { width, height }
    }
}

/// Rows of pixels from the top. One or two channels are grey, and more start with red, green and blue.
pub(super) struct Raster {
    pub width: usize,
    pub height: usize,
    pub sample: Sample,
    pub channels: usize,
    /// Each channel is a whole picture of its own, one after another.
    pub is_planar: bool,
    pub bytes: Pages<u8>,
}

impl Raster {
    /// Zeroes to decode into. They take no memory until they are written.
    pub fn zeroed(size: Size, sample: Sample, channels: usize) -> Result<Self, RunError> {
        let width = size.width as usize;
        let height = size.height as usize;
        let bytes = Pages::zeroed(size.area().saturating_mul(channels * sample.bytes()))?;
        Ok(Self { width, height, sample, channels, is_planar: false, bytes })
    }

    /// Whether its bytes are already RGB floats.
    pub fn is_rgb_floats(&self) -> bool {
        self.sample == Sample::F32 && self.channels == 3 && !self.is_planar
    }

    /// The stored values of row `y` as red, green and blue. `scratch` saves an allocation for each row.
    pub fn read_row(&self, y: usize, row: &mut [[f32; 3]], scratch: &mut Vec<f32>) {
        if self.channels == 3 && !self.is_planar {
            return self.sample.widen(self.line(y, 3), row.as_flattened_mut());
        }
        if self.is_planar {
            scratch.resize(self.width, 0.0);
            for color in 0..3 {
                let plane = if self.channels < 3 { 0 } else { color };
                self.sample.widen(self.line(plane * self.height + y, 1), scratch);
                row.iter_mut().zip(&*scratch).for_each(|(pixel, &value)| pixel[color] = value);
            }
            return;
        }
        scratch.resize(self.width * self.channels, 0.0);
        self.sample.widen(self.line(y, self.channels), scratch);
        for (pixel, samples) in row.iter_mut().zip(scratch.chunks_exact(self.channels)) {
            *pixel = samples.first_chunk().copied().unwrap_or([samples[0]; 3]);
        }
    }

    /// The bytes of one row, counted through all the planes.
    fn line(&self, index: usize, channels: usize) -> &[u8] {
        let len = self.width * channels * self.sample.bytes();
        &self.bytes[index * len..][..len]
    }
}
