//! Bilinear reading of one face, and its transpose.

use glam::{IVec2, Vec4};

use crate::environment::geometry::faces::texels_at;

/// Gives a face of a cube a border one texel wide, as a seamless sampler sees it.
pub(super) struct Border {
    size: usize,
    /// For each face, every place in its border and the texels whose mean is there.
    cells: [Vec<(usize, [usize; 3])>; 6],
}

impl Border {
    pub fn new(size: u32) -> Self {
        let edge = size as i32;
        let along = (-1..edge)
            .flat_map(|at| [(at, -1), (edge, at), (at + 1, edge), (-1, at + 1)].map(IVec2::from));
        let of_face = |face: usize| {
            let cell = |place: IVec2| {
                (((place.y + 1) * (edge + 2) + place.x + 1) as usize, texels_at(size, face, place))
            };
            along.clone().map(cell).collect()
        };
        Self { size: size as usize, cells: std::array::from_fn(of_face) }
    }

    /// The texels of a face with its border.
    pub fn padded_len(&self) -> usize {
        (self.size + 2).pow(2)
    }

    /// Copies one face of `cube` into `padded`.
    pub fn pad(&self, cube: &[Vec4], face: usize, padded: &mut [Vec4]) {
        let size = self.size;
        let lines = cube[face * size * size..].chunks(size).take(size);
        for (line, target) in lines.zip(padded.chunks_mut(size + 2).skip(1)) {
            target[1..=size].copy_from_slice(line);
        }
        for &(place, [a, b, c]) in &self.cells[face] {
            padded[place] = (cube[a] + cube[b] + cube[c]) / 3.0;
        }
    }

    /// The transpose of [`pad`](Self::pad): adds each place to the texels that it stands for.
    pub fn fold(&self, padded: &[Vec4], face: usize, cube: &mut [Vec4]) {
        let size = self.size;
        let lines = cube[face * size * size..].chunks_mut(size).take(size);
        for (line, source) in lines.zip(padded.chunks(size + 2).skip(1)) {
            line.iter_mut().zip(&source[1..]).for_each(|(texel, &value)| *texel += value);
        }
        for &(place, texels) in &self.cells[face] {
            texels.into_iter().for_each(|texel| cube[texel] += padded[place] / 3.0);
        }
    }
}

/// How the lines of a sample's face read a padded face of one level. Both axes have the same taps.
pub(super) struct Taps {
    /// What the level counts for in the blend of two.
    share: f32,
    /// The padded face's width.
    width: usize,
    /// For each sample along an axis, the first of its two texels and the weight of the second.
    along: Vec<(usize, f32)>,
}

impl Taps {
    pub fn new(share: f32, level_size: u32, sample_size: u32) -> Self {
        let tap = |at: u32| {
            // The border moves everything one texel on, and centres are half a texel in.
            let place = (at as f32 + 0.5) * level_size as f32 / sample_size as f32 + 0.5;
            (place as usize, place.fract())
        };
        Self { share, width: level_size as usize + 2, along: (0..sample_size).map(tap).collect() }
    }

    /// Adds what line `y` reads of the face to `line`.
    pub fn read(&self, padded: &[Vec4], y: usize, line: &mut [Vec4], scratch: &mut Vec<Vec4>) {
        let (row, down) = self.along[y];
        let (upper, lower) = padded[row * self.width..][..2 * self.width].split_at(self.width);
        let [first, second] = [(1.0 - down) * self.share, down * self.share];
        scratch.clear();
        scratch
            .extend(upper.iter().zip(lower).map(|(&upper, &lower)| upper * first + lower * second));
        for (value, &(column, across)) in line.iter_mut().zip(&self.along) {
            *value += scratch[column] + (scratch[column + 1] - scratch[column]) * across;
        }
    }

    /// The transpose of [`read`](Self::read).
    pub fn scatter(&self, line: &[Vec4], y: usize, padded: &mut [Vec4], scratch: &mut Vec<Vec4>) {
        scratch.clear();
        scratch.resize(self.width, Vec4::ZERO);
        for (&value, &(column, across)) in line.iter().zip(&self.along) {
            scratch[column] += value * (1.0 - across);
            scratch[column + 1] += value * across;
        }
        let (row, down) = self.along[y];
        let (upper, lower) = padded[row * self.width..][..2 * self.width].split_at_mut(self.width);
        let [first, second] = [(1.0 - down) * self.share, down * self.share];
        for ((upper, lower), &value) in upper.iter_mut().zip(lower).zip(&*scratch) {
            *upper += value * first;
            *lower += value * second;
        }
    }
}
