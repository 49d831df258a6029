//! The six pictures of a capture, on their way to a worker.

use crate::error::Problem;
use crate::images::Snapshot;

pub struct Faces {
    /// As the cameras saw them.
    pub pictures: Vec<Snapshot>,
    /// The Compatibility renderer stores even a float target through a curve.
    pub is_encoded: bool,
}

impl Faces {
    pub fn size(&self) -> u32 {
        self.pictures[0].size().x
    }

    /// Linear light, as a cube's faces. This is slow, and is for a worker.
    pub fn pixels(&self) -> Result<Vec<[f32; 3]>, Problem> {
        let size = self.size() as usize;
        let mut pixels = Vec::with_capacity(6 * size * size);
        for picture in &self.pictures {
            // A cube's faces are laid out as seen from outside, and a camera is inside.
            picture.floats()?.pixels.chunks(size).for_each(|row| pixels.extend(row.iter().rev()));
        }
        if self.is_encoded {
            pixels.as_flattened_mut().iter_mut().for_each(|value| *value = decode(*value));
        }
        Ok(pixels)
    }
}

/// The inverse of that curve, which is sRGB's without the straight part near black.
fn decode(value: f32) -> f32 {
    if value > 0.0 { ((value + 0.055) / 1.055).powf(2.4) } else { 0.0 }
}
