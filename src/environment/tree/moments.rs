//! The light in each cell: the twins of `moments.wgsl`, `leaves.wgsl` and `reduce.wgsl`.

use glam::{Vec3, Vec3A, Vec3Swizzles};

use super::layout::Cell;
use super::pixel_grid::{GridColumn, GridRow, PixelGrid};
use crate::environment::HdrImage;
use crate::environment::image::LUMINANCE;
use crate::gpu::shared_struct;
use crate::schedule::lanes::*;

/// Less energy than this has no direction that f32 can work out.
pub(super) const NO_ENERGY: f32 = 1e-35;

shared_struct! {
    /// The light in a cell, to second order. Means are weighted by R + G + B.
    pub(crate) struct Node {
        /// The mean direction, a little shorter than 1. In a node that a sun dominates, the sun.
        pub centroid: Vec3,
        /// No light is farther than this from the centroid.
        pub reach: f32,
        /// Radiance times solid angle.
        pub energy: Vec3,
        /// The node after its last descendant.
        pub end: u32,
        /// The covariance of the directions: xx, yy and zz.
        pub variance: Vec3,
        /// xy
        pub covariance_xy: f32,
        /// Red's energy times its offset from the centroid. Green's balances red's and blue's.
        pub red_dipole: Vec3,
        pub covariance_yz: f32,
        pub blue_dipole: Vec3,
        pub covariance_zx: f32,
    }
}

/// Running sums about an origin, which is near the light so that f32 keeps the small differences.
struct Moments {
    origin: Vec3A,
    radius: f32,
    energy: Vec3A,
    /// Energy times offset: of red, of blue, and of R + G + B.
    red: Vec3A,
    blue: Vec3A,
    first: Vec3A,
    /// xx, yy, zz
    squares: Vec3A,
    /// xy, yz, zx
    products: Vec3A,
}

impl Moments {
    #[inline(always)]
    fn about(origin: Vec3A) -> Self {
        let zero = Vec3A::ZERO;
        Self {
            origin,
            radius: 0.0,
            energy: zero,
            red: zero,
            blue: zero,
            first: zero,
            squares: zero,
            products: zero,
        }
    }

    #[inline(always)]
    fn add_point(&mut self, offset: Vec3A, energy: Vec3A) {
        let weighted = offset * energy.element_sum();
        self.energy += energy;
        self.red += offset * energy.x;
        self.blue += offset * energy.z;
        self.first += weighted;
        self.squares += weighted * offset;
        self.products += weighted * offset.yzx();
    }

    /// Spreads everything added so far evenly along `edge`.
    #[inline(always)]
    fn smear(&mut self, edge: Vec3A) {
        let weighted = edge * (self.energy.element_sum() / 12.0);
        self.squares += weighted * edge;
        self.products += weighted * edge.yzx();
    }

    #[inline(always)]
    fn add_node(&mut self, node: &Node) {
        let (offset, weight) =
            (Vec3A::from(node.centroid) - self.origin, node.energy.element_sum());
        if weight > NO_ENERGY {
            self.add_point(offset, node.energy.into());
            self.red += Vec3A::from(node.red_dipole);
            self.blue += Vec3A::from(node.blue_dipole);
            self.squares += Vec3A::from(node.variance) * weight;
            self.products +=
                Vec3A::new(node.covariance_xy, node.covariance_yz, node.covariance_zx) * weight;
            self.radius = self.radius.max(offset.length() + node.reach);
        }
    }

    #[inline(always)]
    fn finish(self, end: u32) -> Node {
        let per_weight = 1.0 / self.energy.element_sum().max(NO_ENERGY);
        let mean = self.first * per_weight;
        let covariance = self.products * per_weight - mean * mean.yzx();
        Node {
            centroid: (self.origin + mean).into(),
            reach: self.radius + mean.length(),
            energy: self.energy.into(),
            end,
            variance: (self.squares * per_weight - mean * mean).max(Vec3A::ZERO).into(),
            covariance_xy: covariance.x,
            red_dipole: (self.red - mean * self.energy.x).into(),
            covariance_yz: covariance.y,
            blue_dipole: (self.blue - mean * self.energy.z).into(),
            covariance_zx: covariance.z,
        }
    }
}

pub(super) struct Source<'a> {
    pub image: &'a HdrImage,
    pub grid: &'a PixelGrid,
    pub clamp: f32,
    pub floor: Vec3,
}

/// Fills the nodes of the subtree at `root`, children before parents.
#[inline(always)]
pub(super) fn sum_subtree<S: Simd>(
    simd: S,
    source: &Source<'_>,
    root: u32,
    cells: &[Cell],
    nodes: &mut [Node],
) {
    for (index, cell) in cells.iter().enumerate().rev() {
        nodes[index] = if cell.height == 0 {
            leaf(simd, source, cell)
        } else {
            reduce(&nodes[index + 1..(cell.end - root) as usize], cell.end)
        };
    }
}

#[inline(always)]
fn leaf<S: Simd>(simd: S, source: &Source<'_>, cell: &Cell) -> Node {
    let (rows, columns) = (&source.grid.rows[cell.rows()], &source.grid.columns[cell.columns()]);
    let (middle_row, middle_column) = (&rows[rows.len() / 2], &columns[columns.len() / 2]);
    let (origin, shrink) = middle_row.direction(middle_column);
    let (mut moments, farthest) = sum_pixels(simd, source, rows, columns, origin);

    // Each pixel is a rectangle, not a point. All take the shape of the middle one.
    let across = middle_row.along(middle_column.step).reject_from_normalized(origin) * shrink;
    let down = origin.cross(across)
        * (middle_row.area * shrink * shrink * shrink / across.length_squared());
    moments.smear(across);
    moments.smear(down);
    moments.radius = farthest + (across + down).length() / 2.0;
    moments.finish(cell.end)
}

/// The pixels as points, sixteen columns at a time, and how far the farthest is from `origin`.
#[inline(always)]
fn sum_pixels<S: Simd>(
    simd: S,
    source: &Source<'_>,
    rows: &[GridRow],
    columns: &[GridColumn],
    origin: Vec3A,
) -> (Moments, f32) {
    let splat = |vector| Vectors::splat(simd, vector);
    let (image, width) = (source.image.pixels(), source.image.width() as usize);
    let [mut energy, mut red, mut blue, mut first, mut squares, mut products] =
        [splat(Vec3::ZERO); 6];
    let mut farthest_squared = Floats::splat(simd, 0.0);
    for columns in columns.chunks(LANES) {
        // A lane that is left over is a black pixel in the first column.
        let (mut at, mut colours) =
            (columns[0].at.to_array().map(|at| [at; LANES]), [[0.0; LANES]; 3]);
        for (lane, column) in (0..LANES).zip(columns) {
            [at[0][lane], at[1][lane]] = column.at.to_array();
        }
        let (along_first, along_second) =
            (Floats::from_slice(simd, &at[0]), Floats::from_slice(simd, &at[1]));
        for row in rows {
            let pixels = &image[row.source as usize * width..];
            for (lane, column) in (0..LANES).zip(columns) {
                [colours[0][lane], colours[1][lane], colours[2][lane]] =
                    pixels[column.source as usize];
            }
            let mut colour = Vectors::from_arrays(simd, &colours);
            if source.clamp > 0.0 {
                colour = colour * (source.clamp / colour.dot(splat(LUMINANCE)).max(source.clamp));
            }
            let direction = splat(row.first)
                .mul_add(along_first, splat(row.second).mul_add(along_second, splat(row.base)));
            let shrink = 1.0 / direction.dot(direction).sqrt();
            let light = (colour - splat(source.floor)).not_negative()
                * (shrink * shrink * shrink * row.area);
            let offset = direction.mul_add(shrink, splat((-origin).into()));
            let weighted = offset * (light.x + light.y + light.z);
            energy = energy + light;
            red = offset.mul_add(light.x, red);
            blue = offset.mul_add(light.z, blue);
            first = first + weighted;
            squares = weighted.scale_add(offset, squares);
            products = weighted.scale_add(Vectors::new(offset.y, offset.z, offset.x), products);
            farthest_squared = farthest_squared.max(offset.dot(offset));
        }
    }
    let moments = Moments {
        energy: energy.total(),
        red: red.total(),
        blue: blue.total(),
        first: first.total(),
        squares: squares.total(),
        products: products.total(),
        ..Moments::about(origin)
    };
    (moments, farthest_squared.reduce_max().sqrt())
}

/// Merges the children among a node's `descendants`, which stop before node `end`.
#[inline(always)]
fn reduce(descendants: &[Node], end: u32) -> Node {
    let first = end - descendants.len() as u32;
    let children = std::iter::successors(descendants.first(), |child| {
        descendants.get((child.end - first) as usize)
    });
    let (mut weighted, mut weight) = (Vec3A::ZERO, 0.0);
    for child in children.clone() {
        weighted += Vec3A::from(child.centroid) * child.energy.element_sum();
        weight += child.energy.element_sum();
    }
    let mut moments = Moments::about(weighted / weight.max(NO_ENERGY));
    for child in children {
        moments.add_node(child);
    }
    moments.finish(end)
}
