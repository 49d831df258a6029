//! The division of cubes into rows of work.

use crate::Cost;
use crate::environment::geometry::faces::Texel;
use crate::gpu::Job;
use crate::schedule::lanes::LANES;

/// The texels in a band of whole rows, within one face, that costs at most `budget` if it can.
pub(crate) fn band_texels(size: u32, texel_cost: Cost, budget: Cost) -> usize {
    let size = size as usize;
    let affordable = 1 << (budget / texel_cost).max(1).ilog2();
    (Job::BAND_BYTES / size_of::<Texel>()).min(affordable).clamp(size.max(LANES), size * size)
}

/// The unit of work of a [`CubeBake`](crate::environment::CubeBake): a band of whole rows on one face of one cube.
#[derive(Debug)]
pub struct FaceRow<'a> {
    pub(crate) cube: usize,
    pub(crate) size: u32,
    /// The index in its cube of the band's first texel.
    pub(crate) first: usize,
    pub(crate) texels: &'a mut [Texel],
}

impl<'a> FaceRow<'a> {
    pub(crate) fn split(
        cube: usize,
        size: u32,
        band: usize,
        texels: &'a mut [Texel],
    ) -> impl Iterator<Item = Self> {
        texels.chunks_mut(band).enumerate().map(move |(index, texels)| Self {
            cube,
            size,
            first: index * band,
            texels,
        })
    }

    /// Which cube the band is in: 0 is the irradiance, and `1 + i` is mip `i`.
    pub fn cube(&self) -> usize {
        self.cube
    }

    /// The face: +X, -X, +Y, -Y, +Z, -Z.
    pub fn face(&self) -> usize {
        self.first / (self.size as usize).pow(2)
    }

    /// The rows of that face, counted from its top.
    pub fn rows(&self) -> std::ops::Range<usize> {
        let size = self.size as usize;
        let top = self.first / size % size;
        top..top + self.texels.len() / size
    }
}
