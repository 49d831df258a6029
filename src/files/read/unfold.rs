//! Where each layout has its pixels, and moving them into a panorama or a cube.

use glam::{Mat2, Mat3, UVec2, Vec3, vec2, vec3};
use rayon::prelude::*;

use super::gpano::Placement;
use super::{Layout, check_two_to_one};
use crate::environment::{FACES, HdrImage, Pixels, Shape};
use crate::files::Cause;

/// Where a face is in a sheet.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// Its column and row, counted in faces.
    pub place: UVec2,
    /// Takes its `(u, v, 1)` to a direction.
    frame: Mat3,
}

impl Layout {
    /// The layout that a size implies. Sheets and domes have the shapes of ordinary photographs, so
    /// they are never guessed.
    pub(super) fn of_shape(width: u32, height: u32) -> Result<Self, Cause> {
        let implied = [
            Self::HorizontalCross,
            Self::VerticalCross,
            Self::HorizontalStrip,
            Self::VerticalStrip,
        ];
        let cube = implied.into_iter().find(|layout| layout.face_size(width, height).is_ok());
        let panorama = check_two_to_one(width, height).ok().map(|()| Self::Panorama);
        panorama.or(cube).ok_or(Cause::NoLayout { width, height })
    }

    /// The layout to ask for, to read a picture of a size that implies none.
    pub fn nearest(width: u32, height: u32) -> Self {
        let sheets = [Self::Sheet3x2, Self::Sheet2x3];
        let sheet = sheets.into_iter().find(|layout| layout.face_size(width, height).is_ok());
        let is_dome = check_two_to_one(width, height.saturating_mul(2)).is_ok();
        sheet.unwrap_or(if is_dome { Self::Dome } else { Self::Panorama })
    }

    /// Refuses a size that does not fit this layout or the limits.
    pub(super) fn check(self, width: u32, height: u32) -> Result<(), Cause> {
        match self {
            Self::Panorama => HdrImage::check_panorama_size(width, height)?,
            Self::Dome => HdrImage::check_panorama_size(width, height.saturating_mul(2))?,
            _ => HdrImage::check_cube_size(self.face_size(width, height)?)?,
        }
        Ok(())
    }

    /// The environment in a picture whose size has passed [`check`](Self::check).
    pub(super) fn unfold(self, width: u32, height: u32, pixels: Pixels) -> Result<HdrImage, Cause> {
        if self == Self::Dome {
            return Placement::dome(width, height).place(pixels, width as usize);
        }
        let Some(cells) = self.cells() else {
            return Ok(HdrImage::new(Shape::panorama(width, height), pixels));
        };
        let shape = Shape::cube(self.face_size(width, height)?);
        // These are already six faces, one below another.
        if matches!(self, Self::VerticalStrip | Self::Cube | Self::Faces) {
            return Ok(HdrImage::new(shape, pixels));
        }
        let size = shape.width as usize;
        let middle = (size - 1) as f32 / 2.0;
        let sheet = &pixels[..];
        let mut faces = Pixels::black(shape.len())?;
        faces.par_chunks_mut(size).enumerate().for_each(|(y, row)| {
            let face = FACES[y / size];
            // The cell that looks the same way, however it is turned.
            let looks_alike = |cell: &&Cell| cell.frame.z_axis == face.z_axis;
            let cell = cells.iter().find(looks_alike).unwrap_or(&cells[0]);
            let turn = Mat2::from_mat3(cell.frame.transpose() * face);
            for (x, pixel) in row.iter_mut().enumerate() {
                let on_cell = turn * (vec2(x as f32, (y % size) as f32) - middle) + middle;
                let at = on_cell.as_uvec2() + cell.place * shape.width;
                *pixel = sheet[at.y as usize * width as usize + at.x as usize];
            }
        });
        Ok(HdrImage::new(shape, faces))
    }

    /// The faces across and down its sheet.
    pub(super) fn grid(self) -> UVec2 {
        self.cells().into_iter().flatten().map(|cell| cell.place + 1).fold(UVec2::ONE, UVec2::max)
    }

    fn face_size(self, width: u32, height: u32) -> Result<u32, Cause> {
        let [across, down] = self.grid().to_array();
        let size = width / across;
        let fits = size > 0
            && width == size * across
            && u64::from(height) == u64::from(size) * u64::from(down);
        if fits { Ok(size) } else { Err(Cause::WrongLayout { width, height, across, down }) }
    }

    /// `None` for a layout that has no faces.
    pub(super) fn cells(self) -> Option<[Cell; 6]> {
        // The column and the row of +X, -X, +Y, -Y, +Z and -Z.
        let cross = |back| [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], back];
        let in_rows_of =
            |across: u32| [0, 1, 2, 3, 4, 5].map(|face| [face % across, face / across]);
        let places = match self {
            Self::Panorama | Self::Dome => return None,
            Self::HorizontalCross => cross([3, 1]),
            Self::VerticalCross => cross([1, 3]),
            Self::HorizontalStrip => in_rows_of(6),
            Self::Sheet3x2 => in_rows_of(3),
            Self::Sheet2x3 => in_rows_of(2),
            Self::VerticalStrip | Self::Cube | Self::Faces => in_rows_of(1),
            Self::OpenexrCube => [0, 1, 2, 3, 5, 4].map(|y| [0, y]),
        };
        let mut frames = FACES;
        match self {
            Self::VerticalCross => frames[5] *= Mat3::from_diagonal(vec3(-1.0, -1.0, 1.0)),
            // OpenEXR's faces are the usual ones with z negated. Its panorama has +Z at the centre,
            // where ours has +X, so the cube is also turned to match what its panorama would give.
            Self::OpenexrCube => {
                frames =
                    FACES.map(|face| Mat3::from_cols(Vec3::NEG_Z, Vec3::Y, Vec3::NEG_X) * face);
            }
            _ => {}
        }
        Some(std::array::from_fn(|face| Cell { place: places[face].into(), frame: frames[face] }))
    }
}
