//! A cube whose rows are borrowed until they change.

use std::borrow::Cow;

use super::cube::{Cube, CubeView};
use crate::environment::geometry::faces::Texel;

/// A changed cube that holds copies of only its changed rows. A sun covers few rows of a large cube, and
/// copying all of them would take as long as the bake.
#[derive(Debug, Clone)]
pub struct CubeRows<'a> {
    size: u32,
    rows: Vec<Cow<'a, [u8]>>,
}

impl<'a> From<CubeView<'a>> for CubeRows<'a> {
    fn from(cube: CubeView<'a>) -> Self {
        let rows = cube.bytes.chunks(cube.size as usize * size_of::<Texel>());
        Self { size: cube.size, rows: rows.map(Cow::Borrowed).collect() }
    }
}

impl CubeRows<'_> {
    /// The edge, in texels.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// Each row's RGBA32F bytes, face by face, from the top.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.rows.iter().map(AsRef::as_ref)
    }

    /// A copy in one piece.
    pub fn to_cube(&self) -> Cube {
        let mut texels = Vec::with_capacity(self.rows.len() * self.size as usize);
        for row in self.rows() {
            let (row, _) = row.as_chunks::<{ size_of::<Texel>() }>();
            texels.extend(row.iter().copied().map(bytemuck::cast::<_, Texel>));
        }
        Cube { size: self.size, texels }
    }

    pub(super) fn texel(&self, index: usize) -> Texel {
        let (row, start) = self.place(index);
        bytemuck::pod_read_unaligned(&self.rows[row][start..][..size_of::<Texel>()])
    }

    pub(super) fn set_texel(&mut self, index: usize, texel: Texel) {
        let (row, start) = self.place(index);
        self.rows[row].to_mut()[start..][..size_of::<Texel>()]
            .copy_from_slice(bytemuck::bytes_of(&texel));
    }

    /// A texel's row, and its first byte there.
    fn place(&self, index: usize) -> (usize, usize) {
        let edge = self.size as usize;
        (index / edge, index % edge * size_of::<Texel>())
    }
}
