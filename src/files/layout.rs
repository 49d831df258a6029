//! How one picture holds a whole environment.

use glam::{Mat2, Mat3, UVec2, Vec3, vec2, vec3};
use rayon::prelude::*;

use super::Cause;
use super::picture::check_two_to_one;
use crate::environment::{FACES, HdrImage, Pixels, Shape};

/// How a picture holds an environment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Layout {
    /// Equirectangular, 2:1
    Panorama,
    /// 4:3, with -X, +Z, +X, -Z across the middle
    HorizontalCross,
    /// 3:4, with -Z upside down at the foot
    VerticalCross,
    /// 6:1, +X, -X, +Y, -Y, +Z, -Z from the left
    HorizontalStrip,
    /// 1:6, the same from the top
    VerticalStrip,
    /// 1:6, with OpenEXR's own faces
    OpenexrCube,
}

impl Layout {
    /// The layout that a size implies.
    pub(super) fn of_shape(width: u32, height: u32) -> Result<Self, Cause> {
        let by_shape = [
            Self::Panorama,
            Self::HorizontalCross,
            Self::VerticalCross,
            Self::HorizontalStrip,
            Self::VerticalStrip,
        ];
        let fits = |layout: &Self| match layout.cells() {
            None => check_two_to_one(width, height).is_ok(),
            Some(_) => layout.face_size(width, height).is_ok(),
        };
        by_shape.into_iter().find(fits).ok_or(Cause::NoLayout { width, height })
    }

    /// Refuses a size that does not fit this layout or the limits. A panorama by choice has any shape.
    pub(super) fn check(self, width: u32, height: u32) -> Result<(), Cause> {
        match self.cells() {
            None => Ok(HdrImage::check_panorama_size(width, height)?),
            Some(_) => Ok(HdrImage::check_cube_size(self.face_size(width, height)?)?),
        }
    }

    pub(super) fn unfold(self, width: u32, height: u32, pixels: Pixels) -> Result<HdrImage, Cause> {
        self.check(width, height)?;
        let Some(cells) = self.cells() else {
            return Ok(HdrImage::new(Shape::panorama(width, height), pixels));
        };
        let shape = Shape::cube(self.face_size(width, height)?);
        if self == Self::VerticalStrip {
            return Ok(HdrImage::new(shape, pixels));
        }
        let (size, sheet) = (shape.width as usize, &pixels[..]);
        check_arms(sheet, width, shape.width, cells.map(|(cell, _)| cell))?;
        let mut faces = Pixels::black(shape.len())?;
        faces.par_chunks_mut(size).enumerate().for_each(|(y, row)| {
            let face = FACES[y / size];
            // The cell that looks the same way, however it is turned.
            let (cell, own) =
                cells.into_iter().find(|(_, own)| own.z_axis == face.z_axis).unwrap_or(cells[0]);
            let (turn, middle) = (Mat2::from_mat3(own.transpose() * face), (size - 1) as f32 / 2.0);
            for (x, pixel) in row.iter_mut().enumerate() {
                let on_cell = turn * (vec2(x as f32, (y % size) as f32) - middle) + middle;
                let at = on_cell.as_uvec2() + UVec2::from(cell) * shape.width;
                *pixel = sheet[at.y as usize * width as usize + at.x as usize];
            }
        });
        Ok(HdrImage::new(shape, faces))
    }

    fn face_size(self, width: u32, height: u32) -> Result<u32, Cause> {
        let count = |axis: usize| {
            self.cells().into_iter().flatten().map(|(cell, _)| cell[axis] + 1).max().unwrap_or(1)
        };
        let (across, down) = (count(0), count(1));
        let size = width / across;
        let fits = size > 0
            && width == size * across
            && u64::from(height) == u64::from(size) * u64::from(down);
        if fits { Ok(size) } else { Err(Cause::WrongLayout { width, height, across, down }) }
    }

    /// Each face's column and row, and the matrix that takes its `(u, v, 1)` to a direction.
    fn cells(self) -> Option<[([u32; 2], Mat3); 6]> {
        let cross = |back| [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], back];
        let (places, mut faces) = match self {
            Self::Panorama => return None,
            Self::HorizontalCross => (cross([3, 1]), FACES),
            Self::VerticalCross => (cross([1, 3]), FACES),
            Self::HorizontalStrip => ([0, 1, 2, 3, 4, 5].map(|x| [x, 0]), FACES),
            Self::VerticalStrip => ([0, 1, 2, 3, 4, 5].map(|y| [0, y]), FACES),
            // Its faces are the usual ones with z negated, in a space whose panorama has +Z at the centre,
            // where ours has +X. So it comes out as its own panorama would.
            Self::OpenexrCube => (
                [0, 1, 2, 3, 5, 4].map(|y| [0, y]),
                FACES.map(|face| Mat3::from_cols(Vec3::NEG_Z, Vec3::Y, Vec3::NEG_X) * face),
            ),
        };
        if self == Self::VerticalCross {
            faces[5] *= Mat3::from_diagonal(vec3(-1.0, -1.0, 1.0));
        }
        Some(std::array::from_fn(|face| (places[face], faces[face])))
    }
}

/// Refuses a cross whose picture lies in other cells than the `used` ones.
fn check_arms(sheet: &[[f32; 3]], width: u32, size: u32, used: [[u32; 2]; 6]) -> Result<(), Cause> {
    let is_blank = |&[column, row]: &[u32; 2]| {
        let line = |y: u32| &sheet[(y * width + column * size) as usize..][..size as usize];
        (row * size..(row + 1) * size).flat_map(line).all(|pixel| *pixel == line(row * size)[0])
    };
    let (across, down) = (width / size, sheet.len() as u32 / width / size);
    let mut unused =
        (0..across * down).map(|at| [at % across, at / across]).filter(|cell| !used.contains(cell));
    // Both signs are needed: a black ground is a blank face, and a credit is a picture in a corner.
    let lacks_arms = used.iter().filter(|cell| is_blank(cell)).count() >= 2;
    match lacks_arms.then(|| unused.find(|cell| !is_blank(cell))).flatten() {
        Some([column, row]) => Err(Cause::OtherCross { column: column + 1, row: row + 1 }),
        None => Ok(()),
    }
}
