//! The shape of the tree: nested rectangles of pixels, each roughly square on the sphere. Both back
//! ends use it.

use std::f32::consts::SQRT_2;
use std::ops::Range;

use super::moments::Node;
use super::pixel_grid::{GridRow, PixelGrid};
use crate::environment::image::Shape;
use crate::environment::{HdrImage, Projection};
use crate::gpu::shared_struct;

/// A leaf's edge in radians, for each unit of the narrowest lobe's α. The lobe's radius is 2α.
const LEAF_PER_ALPHA: f32 = 1.65;
/// Keeps a sun's shadow line sharp.
const LARGEST_LEAF: f32 = 0.016;
/// The nodes fit one storage binding of the default size.
const MOST_CELLS: usize = (128 << 20) / size_of::<Node>();
/// A leaf with this share of the light is cut finer, up to [`BRIGHT_CUTS`] times each way: the shape
/// of a sun shows in its shadow line, and in the colours of lamps close together.
const BRIGHT_SHARE: f32 = 1e-3;
/// A narrow lobe shows the shape of dimmer lamps too: those whose share is this many times α².
const BRIGHT_PER_ALPHA_SQUARED: f32 = 1.5;
const BRIGHT_CUTS: f32 = 8.0;
const ROOT_EDGE: f32 = 0.52;
/// Bounds the loop of one shader invocation over the slivers at a pole.
const MOST_LEAF_PIXELS: u32 = 8192;

shared_struct! {
    /// A rectangle of the grid. Cells are stored in preorder, so its first child is the next cell.
    pub(crate) struct Cell {
        /// The first column, and in the upper half the column after the last.
        columns: u32,
        rows: u32,
        /// The cell after its last descendant.
        pub end: u32,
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

type Span = (u32, u32);

fn pack((start, end): Span) -> u32 {
    start | end << 16
}

pub(super) struct Layout {
    pub grid: PixelGrid,
    pub cells: Vec<Cell>,
    pub roots: Vec<u32>,
}

impl Layout {
    pub fn new(image: &HdrImage, sharpest: f32) -> Self {
        let bright = image.energy() * BRIGHT_SHARE.min(BRIGHT_PER_ALPHA_SQUARED * sharpest.powi(2));
        Self::for_shape(image.shape, sharpest, |grid, columns, rows| {
            let (rows, columns) = (&grid.rows[rows], &grid.columns[columns]);
            // In pixels of the image, which the grid may have split.
            let area =
                |row: &GridRow| row.area / image.shape.pixel_angles().iter().product::<f32>();
            let most = |row: &GridRow| {
                image.rows()[row.source as usize].brightest.element_sum() * area(row)
            };
            let light = |row: &GridRow| {
                let pixels = &image.pixels()[row.source as usize * image.width() as usize..];
                columns.iter().flat_map(|column| pixels[column.source as usize]).sum::<f32>()
                    * area(row)
            };
            rows.iter().map(most).sum::<f32>() * columns.len() as f32 > bright
                && rows.iter().map(light).sum::<f32>() > bright
        })
    }

    pub fn for_shape(
        source: Shape,
        sharpest: f32,
        is_bright: impl Fn(&PixelGrid, Range<usize>, Range<usize>) -> bool,
    ) -> Self {
        let mut leaf_edge = (LEAF_PER_ALPHA * sharpest).min(LARGEST_LEAF);
        loop {
            // Whole pixels can make the leaves half as wide as they may be.
            let layout = Self::cut(source, leaf_edge, &is_bright);
            if layout.cells.len() <= MOST_CELLS {
                return layout;
            }
            leaf_edge *= 1.1;
        }
    }

    fn cut(
        source: Shape,
        leaf_edge: f32,
        is_bright: impl Fn(&PixelGrid, Range<usize>, Range<usize>) -> bool,
    ) -> Self {
        let grid = PixelGrid::new(source, leaf_edge);
        let Shape { width, height, projection } = grid.shape;
        let angles = grid.shape.pixel_angles();
        let grain =
            |edge: f32| Grain { edge, units: angles.map(|angle| ((edge / angle) as u32).max(1)) };
        let mut cutter = Cutter {
            ordinary: grain(leaf_edge),
            fine: grain(leaf_edge / BRIGHT_CUTS),
            is_bright: |columns: Span, rows: Span| {
                is_bright(&grid, unpack(pack(columns)), unpack(pack(rows)))
            },
            row_angle: angles[1],
            widths: (0..height).map(|y| grid.shape.narrowing(y) * angles[0]).collect(),
            cells: Vec::new(),
            roots: Vec::new(),
        };
        let sheet = if projection == Projection::Cube { width } else { height };
        for top in (0..height).step_by(sheet as usize) {
            cutter.add_roots((0, width), (top, top + sheet));
        }
        let Cutter { cells, roots, .. } = cutter;
        Self { grid, cells, roots }
    }
}

/// The size at which cutting stops.
#[derive(Clone, Copy)]
struct Grain {
    edge: f32,
    /// Pixels across and down a full-sized leaf. Cuts fall on multiples of them.
    units: [u32; 2],
}

struct Cutter<F> {
    ordinary: Grain,
    fine: Grain,
    is_bright: F,
    row_angle: f32,
    /// The angle across a pixel of each row.
    widths: Vec<f32>,
    cells: Vec<Cell>,
    roots: Vec<u32>,
}

impl<F: Fn(Span, Span) -> bool> Cutter<F> {
    fn add_roots(&mut self, columns: Span, rows: Span) {
        if self.edges(columns, rows).into_iter().all(|edge| edge <= ROOT_EDGE) {
            self.roots.push(self.cells.len() as u32);
            self.add_cell(columns, rows);
        } else {
            self.for_each_part(self.ordinary, columns, rows, Self::add_roots);
        }
    }

    fn add_cell(&mut self, columns: Span, rows: Span) -> u32 {
        let index = self.cells.len();
        self.cells.push(Cell { columns: pack(columns), rows: pack(rows), end: 0, height: 0 });
        let mut height = 0;
        let mut add_child = |cutter: &mut Self, columns, rows| {
            height = height.max(cutter.add_cell(columns, rows) + 1)
        };
        if !self.for_each_part(self.ordinary, columns, rows, &mut add_child)
            && (self.is_bright)(columns, rows)
        {
            self.for_each_part(self.fine, columns, rows, &mut add_child);
        }
        (self.cells[index].end, self.cells[index].height) = (self.cells.len() as u32, height);
        height
    }

    /// The angles across a rectangle at its widest row, and down it.
    fn edges(&self, (left, right): Span, (top, bottom): Span) -> [f32; 2] {
        let widest = (self.widths.len() as u32 / 2).clamp(top, bottom - 1);
        [
            (right - left) as f32 * self.widths[widest as usize],
            (bottom - top) as f32 * self.row_angle,
        ]
    }

    /// Halves a rectangle both ways, or only its long way. False if it is already within `grain`.
    fn for_each_part(
        &mut self,
        grain: Grain,
        columns: Span,
        rows: Span,
        mut visit: impl FnMut(&mut Self, Span, Span),
    ) -> bool {
        let [across, down] = self.edges(columns, rows);
        let (width, height) = (columns.1 - columns.0, rows.1 - rows.0);
        let wide =
            width > grain.units[0] && (across > grain.edge || width * height > MOST_LEAF_PIXELS);
        let tall = height > grain.units[1];
        if !wide && !tall {
            return false;
        }
        let halves = |(start, end): Span, unit: u32, cut: bool| {
            let middle = if cut { start + (end - start).div_ceil(unit) / 2 * unit } else { end };
            [(start, middle), (middle, end)].into_iter().take(1 + usize::from(cut))
        };
        for rows in halves(rows, grain.units[1], tall && (!wide || down * SQRT_2 >= across)) {
            for columns in
                halves(columns, grain.units[0], wide && (!tall || across * SQRT_2 >= down))
            {
                visit(self, columns, rows);
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shapes() -> impl Strategy<Value = Shape> {
        let panorama = |(width, height)| Shape { width, height, projection: Projection::Panorama };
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
            let Layout { grid, cells, roots } = Layout::for_shape(shape, alpha, |_, _, _| false);
            let pixels = |cell: &Cell| cell.columns().len() * cell.rows().len();
            let leaves = cells.iter().filter(|cell| cell.height == 0);
            prop_assert_eq!(leaves.clone().map(pixels).sum::<usize>(), grid.shape.len());
            prop_assert!(leaves.map(pixels).all(|count| (1..=20_000).contains(&count)));
            prop_assert!(roots.len() <= super::super::gather::MOST_DEFERRED / 2, "{} roots", roots.len());
            let bytes = (cells.len() * size_of::<Node>()) as u64;
            prop_assert!(bytes <= wgpu::Limits::default().max_storage_buffer_binding_size, "{bytes} bytes");
        }
    }
}
