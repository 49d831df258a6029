//! The shape of the tree: nested rectangles of pixels, each roughly square on the sphere. Both back
//! ends use it.

use std::f32::consts::SQRT_2;
use std::ops::Range;

use crate::environment::geometry::pixel_grid::{GridRow, PixelGrid};
use crate::environment::geometry::shape::{Projection, Shape};
use crate::environment::source::image::HdrImage;
use crate::gpu::shared_struct;

/// A leaf's edge in radians, for each unit of the narrowest lobe's α. The lobe's radius is 2α.
const LEAF_PER_ALPHA: f32 = 1.65;
/// The same for a leaf wider than [`SUN_EDGE`], which has more room for a lamp. Measured on real skies,
/// 1.65 would triple the largest errors.
const WIDE_LEAF_PER_ALPHA: f32 = 1.25;
/// A wider leaf would blur the horizon of an ordinary sky.
const LARGEST_LEAF: f32 = 0.13;
/// A wider cell would blur a sun's shadow line. So no pixel is wider, nor any leaf that may hold a sun.
const SUN_EDGE: f32 = 0.016;
/// A leaf with this share of the light is cut finer: the shape of a sun shows in its shadow line, and
/// in the colours of lamps close together.
const BRIGHT_SHARE: f32 = 1e-3;
/// A narrow lobe shows the shape of dimmer lamps too: those whose share is this many times α².
const BRIGHT_PER_ALPHA_SQUARED: f32 = 1.5;
/// Bright leaves are cut down to this part of a pixel's greatest width: a quarter of the real sun's.
const BRIGHT_CUTS: f32 = 8.0;
/// Gives about a hundred roots, few of which a trunk could have added in larger pieces.
const ROOT_EDGE: f32 = 0.52;
/// One shader invocation sums a leaf, so the slivers at a pole are shared among several.
const MOST_LEAF_PIXELS: u32 = 128;
/// At 80 bytes for each, the nodes fit one storage binding of the default size.
const MOST_CELLS: usize = (128 << 20) / 80;
/// The low bits of a list of children count them. The rest are the index of the first.
pub(super) const COUNT_BITS: u32 = 3;

shared_struct! {
    /// A rectangle of the grid.
    pub(crate) struct Cell {
        /// The first column, and in the upper half the column after the last.
        columns: u32,
        rows: u32,
        /// See [`child_indices`].
        pub children: u32,
        /// 0 for a leaf, else one more than that of its highest child.
        pub height: u32,
    }
}

impl Cell {
    pub fn columns(&self) -> Range<usize> {
        unpack(self.columns)
    }

    pub fn rows(&self) -> Range<usize> {
        unpack(self.rows)
    }
}

fn unpack(span: u32) -> Range<usize> {
    (span & 0xffff) as usize..(span >> 16) as usize
}

/// A cell has no children, two or four. They lie side by side, somewhere after it.
pub(super) fn child_indices(children: u32) -> Range<u32> {
    let first = children >> COUNT_BITS;
    first..first + children % (1 << COUNT_BITS)
}

/// The first column or row, and the one after the last.
type Span = (u32, u32);

#[derive(Clone, Copy, Default)]
struct Rectangle {
    columns: Span,
    rows: Span,
}

impl Rectangle {
    fn as_leaf(self) -> Cell {
        let pack = |(start, end): Span| start | end << 16;
        Cell { columns: pack(self.columns), rows: pack(self.rows), children: 0, height: 0 }
    }
}

pub(super) struct Layout {
    pub grid: PixelGrid,
    /// Each root is followed by all its descendants.
    pub cells: Vec<Cell>,
    pub roots: Vec<u32>,
}

impl Layout {
    /// With large leaves, cut finer where the image is bright.
    pub fn for_image(image: &HdrImage, sharpest: f32) -> Self {
        let bright = image.energy() * bright_share(sharpest);
        let pixel_area: f32 = image.shape.pixel_angles().iter().product();
        let is_bright = |grid: &PixelGrid, cell: Cell| {
            let rows = &grid.rows[cell.rows()];
            let columns = &grid.columns[cell.columns()];
            let at_most = |row: &GridRow| {
                image.rows()[row.source as usize].brightest.element_sum() * row.area
            };
            let light = |row: &GridRow| {
                let pixels = &image.pixels()[row.source as usize * image.width() as usize..];
                columns.iter().flat_map(|column| pixels[column.source as usize]).sum::<f32>()
                    * row.area
            };
            // The rows' summaries rule out most cells without a look at their pixels.
            rows.iter().map(at_most).sum::<f32>() * columns.len() as f32 > bright * pixel_area
                && rows.iter().map(light).sum::<f32>() > bright * pixel_area
        };
        Self::new(image.shape, leaf_for_plain_sky(sharpest), is_bright)
    }

    /// For pixels that are not known yet, any of which may be a sun.
    pub fn for_shape(source: Shape, sharpest: f32) -> Self {
        Self::new(source, leaf_for_any_sky(sharpest), |_, _| false)
    }

    /// Each root's index, and its cell and those of its descendants.
    pub fn subtrees(&self) -> impl Iterator<Item = (u32, &[Cell])> {
        let ends = self.roots[1..].iter().map(|&next| next as usize).chain([self.cells.len()]);
        self.roots.iter().zip(ends).map(|(&root, end)| (root, &self.cells[root as usize..end]))
    }

    fn new(
        source: Shape,
        mut leaf_edge: f32,
        is_bright: impl Fn(&PixelGrid, Cell) -> bool,
    ) -> Self {
        loop {
            // Whole pixels can make the leaves half as wide as they may be, so the count is hard to foresee.
            let layout = Self::cut(source, leaf_edge, &is_bright);
            if layout.cells.len() <= MOST_CELLS {
                return layout;
            }
            leaf_edge *= 1.1;
        }
    }

    fn cut(source: Shape, leaf_edge: f32, is_bright: impl Fn(&PixelGrid, Cell) -> bool) -> Self {
        let widest_pixel = leaf_edge.min(SUN_EDGE);
        let grid = PixelGrid::new(source, widest_pixel);
        let Shape { width, height, projection } = grid.shape;
        let angles = grid.shape.pixel_angles();
        let limit = |edge: f32| SizeLimit {
            edge,
            pixels: angles.map(|angle| ((edge / angle) as u32).max(1)),
        };
        let mut cutter = Cutter {
            ordinary: limit(leaf_edge),
            bright: limit(widest_pixel / BRIGHT_CUTS),
            is_bright: |cell| is_bright(&grid, cell),
            row_angle: angles[1],
            pixel_widths: (0..height).map(|y| grid.shape.narrowing(y) * angles[0]).collect(),
            cells: Vec::new(),
            roots: Vec::new(),
        };
        // No cell crosses from one face of a cube to the next.
        let face_height = if projection == Projection::Cube { width } else { height };
        for top in (0..height).step_by(face_height as usize) {
            cutter.add_roots(Rectangle { columns: (0, width), rows: (top, top + face_height) });
        }
        let Cutter { cells, roots, .. } = cutter;
        Self { grid, cells, roots }
    }
}

/// The share of the sky's light above which a leaf is bright.
pub(super) fn bright_share(sharpest: f32) -> f32 {
    BRIGHT_SHARE.min(BRIGHT_PER_ALPHA_SQUARED * sharpest.powi(2))
}

/// The edge of a leaf that is fine enough unless it is bright.
pub(super) fn leaf_for_plain_sky(sharpest: f32) -> f32 {
    (WIDE_LEAF_PER_ALPHA * sharpest).clamp(leaf_for_any_sky(sharpest), LARGEST_LEAF)
}

/// The edge of a leaf that is fine enough even if it holds a sun.
fn leaf_for_any_sky(sharpest: f32) -> f32 {
    (LEAF_PER_ALPHA * sharpest).min(SUN_EDGE)
}

/// The size at which cutting stops.
#[derive(Clone, Copy)]
struct SizeLimit {
    /// In radians.
    edge: f32,
    /// Across and down a full-sized leaf. Cuts fall on multiples of them.
    pixels: [u32; 2],
}

struct Cutter<F> {
    ordinary: SizeLimit,
    bright: SizeLimit,
    is_bright: F,
    row_angle: f32,
    /// The angle across a pixel of each row.
    pixel_widths: Vec<f32>,
    cells: Vec<Cell>,
    roots: Vec<u32>,
}

impl<F: Fn(Cell) -> bool> Cutter<F> {
    fn add_roots(&mut self, rectangle: Rectangle) {
        if self.edges(rectangle).into_iter().any(|edge| edge > ROOT_EDGE) {
            let (parts, count) = self.parts(rectangle, self.ordinary);
            parts[..count].iter().for_each(|&part| self.add_roots(part));
            return;
        }
        let index = self.cells.len();
        self.roots.push(index as u32);
        self.cells.push(rectangle.as_leaf());
        self.add_descendants(index, rectangle);
    }

    /// Cuts the cell at `index` as far as it needs, and returns its height.
    fn add_descendants(&mut self, index: usize, rectangle: Rectangle) -> u32 {
        let (mut parts, mut count) = self.parts(rectangle, self.ordinary);
        if count == 1 && (self.is_bright)(self.cells[index]) {
            (parts, count) = self.parts(rectangle, self.bright);
        }
        if count == 1 {
            return 0;
        }
        let first = self.cells.len();
        self.cells.extend(parts[..count].iter().map(|part| part.as_leaf()));
        let highest =
            (0..count).map(|child| self.add_descendants(first + child, parts[child])).max();
        let cell = &mut self.cells[index];
        cell.children = (first as u32) << COUNT_BITS | count as u32;
        cell.height = highest.unwrap_or(0) + 1;
        cell.height
    }

    /// The angles across a rectangle at its widest row, and down it.
    fn edges(
        &self,
        Rectangle { columns: (left, right), rows: (top, bottom) }: Rectangle,
    ) -> [f32; 2] {
        let widest_row = (self.pixel_widths.len() as u32 / 2).clamp(top, bottom - 1);
        [
            (right - left) as f32 * self.pixel_widths[widest_row as usize],
            (bottom - top) as f32 * self.row_angle,
        ]
    }

    /// Halves a rectangle both ways, or only its long way, or not at all if it is within `limit`.
    /// Returns the parts and their count.
    fn parts(&self, rectangle: Rectangle, limit: SizeLimit) -> ([Rectangle; 4], usize) {
        let Rectangle { columns, rows } = rectangle;
        let [across, down] = self.edges(rectangle);
        let width = columns.1 - columns.0;
        let height = rows.1 - rows.0;
        let is_wide =
            width > limit.pixels[0] && (across > limit.edge || width * height > MOST_LEAF_PIXELS);
        let is_tall = height > limit.pixels[1];
        // Past a ratio of √2, halving only the long way gives squarer parts.
        let cuts_columns = is_wide && (!is_tall || across * SQRT_2 >= down);
        let cuts_rows = is_tall && (!is_wide || down * SQRT_2 >= across);

        let halves = |(start, end): Span, unit: u32, cuts: bool| {
            let middle = if cuts { start + (end - start).div_ceil(unit) / 2 * unit } else { end };
            [(start, middle), (middle, end)].into_iter().take(1 + usize::from(cuts))
        };
        let mut parts = [Rectangle::default(); 4];
        let mut count = 0;
        for rows in halves(rows, limit.pixels[1], cuts_rows) {
            for columns in halves(columns, limit.pixels[0], cuts_columns) {
                parts[count] = Rectangle { columns, rows };
                count += 1;
            }
        }
        (parts, count)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shapes() -> impl Strategy<Value = Shape> {
        let panorama = |(width, height)| Shape::panorama(width, height);
        prop_oneof![
            (1..=32_768u32, 1..=16_384u32).prop_map(panorama),
            (1..=8192u32).prop_map(Shape::cube),
            prop::sample::select(vec![74, 222, 450, 900]).prop_map(Shape::cube)
        ]
    }

    proptest! {
        #![proptest_config(crate::shader_tests::seeded(24))]

        #[test]
        fn leaves_cover_the_grid_and_fit_a_default_binding(shape in shapes(), alpha in 0.003f32..0.012) {
            let Layout { grid, cells, roots } = Layout::for_shape(shape, alpha);
            let pixels = |cell: &Cell| cell.columns().len() * cell.rows().len();
            let leaves = cells.iter().filter(|cell| cell.height == 0);
            prop_assert_eq!(leaves.clone().map(pixels).sum::<usize>(), grid.shape.len());
            prop_assert!(leaves.map(pixels).all(|count| (1..=20_000).contains(&count)));
            for cell in cells.iter().filter(|cell| cell.height > 0) {
                let children = child_indices(cell.children).map(|child| pixels(&cells[child as usize]));
                prop_assert_eq!(children.sum::<usize>(), pixels(cell));
            }
            prop_assert!(roots.len() <= 256, "{} roots", roots.len());
            let bytes = (cells.len() * size_of::<super::super::moments::Node>()) as u64;
            prop_assert!(bytes <= wgpu::Limits::default().max_storage_buffer_binding_size, "{bytes} bytes");
        }
    }
}
