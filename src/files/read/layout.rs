//! How one picture holds a whole environment.

use std::fmt;

use glam::{Mat2, Mat3, UVec2, Vec3, vec2, vec3};
use rayon::prelude::*;

use super::gpano::Placement;
use crate::environment::{FACES, HdrImage, Pixels, Shape};
use crate::files::Cause;

/// How a picture holds an environment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Layout {
    /// Equirectangular; any shape is stretched over the whole sphere
    Panorama,
    /// The upper half of a panorama, usually 4:1; the ground is black
    #[cfg_attr(feature = "cli", value(alias = "half-dome", alias = "upper-half"))]
    Dome,
    /// 4:3, with -X, +Z, +X, -Z across the middle
    HorizontalCross,
    /// 3:4, with -Z upside down at the foot
    VerticalCross,
    /// 6:1, +X, -X, +Y, -Y, +Z, -Z from the left
    HorizontalStrip,
    /// 1:6, the same from the top
    VerticalStrip,
    /// 3:2, the same in two rows of three
    #[cfg_attr(feature = "cli", value(name = "3x2"))]
    Sheet3x2,
    /// 2:3, the same in three rows of two
    #[cfg_attr(feature = "cli", value(name = "2x3"))]
    Sheet2x3,
    /// 1:6, with OpenEXR's own faces
    OpenexrCube,
    /// The faces of a DDS, KTX or KTX2 cube map
    #[cfg_attr(feature = "cli", value(skip))]
    Cube,
    /// Six pictures
    #[cfg_attr(feature = "cli", value(skip))]
    Faces,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Panorama => "panorama",
            Self::Dome => "dome",
            Self::HorizontalCross => "horizontal-cross",
            Self::VerticalCross => "vertical-cross",
            Self::HorizontalStrip => "horizontal-strip",
            Self::VerticalStrip => "vertical-strip",
            Self::Sheet3x2 => "3x2",
            Self::Sheet2x3 => "2x3",
            Self::OpenexrCube => "openexr-cube",
            Self::Cube => "cube",
            Self::Faces => "faces",
        })
    }
}

/// Where a face is in a sheet.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// Its column and row, counted in faces.
    pub place: UVec2,
    /// Takes its `(u, v, 1)` to a direction.
    frame: Mat3,
}

/// Refuses a picture that is not twice as wide as it is high, within 1% to the nearest row.
pub fn check_two_to_one(width: u32, height: u32) -> Result<(), Cause> {
    let spare_rows = (u64::from(height) + 50) / 100;
    // An odd width cannot be halved exactly.
    if u64::from(width).abs_diff(2 * u64::from(height)) <= (2 * spare_rows).max(1) {
        Ok(())
    } else {
        Err(Cause::NotPanorama { width, height })
    }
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
            // Its faces are the usual ones with z negated, in a space whose panorama has +Z at the centre,
            // where ours has +X. So it comes out as its own panorama would.
            Self::OpenexrCube => {
                frames =
                    FACES.map(|face| Mat3::from_cols(Vec3::NEG_Z, Vec3::Y, Vec3::NEG_X) * face);
            }
            _ => {}
        }
        Some(std::array::from_fn(|face| Cell { place: places[face].into(), frame: frames[face] }))
    }
}
