//! The light in each cell: the twins of `moments.wgsl`, `leaves.wgsl` and `reduce.wgsl`.

use glam::{Vec3, Vec3A, Vec3Swizzles};

use super::layout::{Cell, child_indices};
use crate::environment::geometry::pixel_grid::{GridColumn, GridRow, PixelGrid};
use crate::environment::source::image::{HdrImage, LUMINANCE};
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
        /// Those of its cell.
        pub children: u32,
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

impl Node {
    /// The mean of the squared distance from the centroid.
    #[inline(always)]
    pub(super) fn spread(&self) -> f32 {
        self.variance.element_sum()
    }

    /// xy, yz and zx
    #[inline(always)]
    pub(super) fn covariance(&self) -> Vec3 {
        Vec3::new(self.covariance_xy, self.covariance_yz, self.covariance_zx)
    }

    #[inline(always)]
    pub(super) fn child_indices(&self) -> std::ops::Range<u32> {
        child_indices(self.children)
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

    /// Spreads everything added so far evenly along `edge`. The variance of such a spread is edge² / 12.
    #[inline(always)]
    fn smear(&mut self, edge: Vec3A) {
        let weighted = edge * (self.energy.element_sum() / 12.0);
        self.squares += weighted * edge;
        self.products += weighted * edge.yzx();
    }

    #[inline(always)]
    fn add_node(&mut self, node: &Node) {
        let offset = Vec3A::from(node.centroid) - self.origin;
        let weight = node.energy.element_sum();
        if weight > NO_ENERGY {
            self.add_point(offset, node.energy.into());
            self.red += Vec3A::from(node.red_dipole);
            self.blue += Vec3A::from(node.blue_dipole);
            self.squares += Vec3A::from(node.variance) * weight;
            self.products += Vec3A::from(node.covariance()) * weight;
            self.radius = self.radius.max(offset.length() + node.reach);
        }
    }

    #[inline(always)]
    fn finish(self, children: u32) -> Node {
        let per_weight = 1.0 / self.energy.element_sum().max(NO_ENERGY);
        let mean = self.first * per_weight;
        let covariance = self.products * per_weight - mean * mean.yzx();
        Node {
            centroid: (self.origin + mean).into(),
            reach: self.radius + mean.length(),
            energy: self.energy.into(),
            children,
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
            let children = child_indices(cell.children);
            merge(&nodes[(children.start - root) as usize..][..children.len()])
                .finish(cell.children)
        };
    }
}

#[inline(always)]
fn leaf<S: Simd>(simd: S, source: &Source<'_>, cell: &Cell) -> Node {
    let rows = &source.grid.rows[cell.rows()];
    let columns = &source.grid.columns[cell.columns()];
    let middle_row = &rows[rows.len() / 2];
    let middle_column = &columns[columns.len() / 2];
    let (origin, shrink) = middle_row.direction(middle_column);
    let (mut moments, farthest) = sum_pixels(simd, source, rows, columns, origin);

    // Each pixel is a rectangle, not a point. All take the shape of the middle one.
    let across = middle_row.along(middle_column.step).reject_from_normalized(origin) * shrink;
    let down = origin.cross(across)
        * (middle_row.area * shrink * shrink * shrink / across.length_squared());
    moments.smear(across);
    moments.smear(down);
    moments.radius = farthest + (across + down).length() / 2.0;
    moments.finish(0)
}

/// The pixels as points, and how far the farthest is from `origin`.
#[inline(always)]
fn sum_pixels<S: Simd>(
    simd: S,
    source: &Source<'_>,
    rows: &[GridRow],
    columns: &[GridColumn],
    origin: Vec3A,
) -> (Moments, f32) {
    let splat = |vector| Vectors::splat(simd, vector);
    let image = source.image.pixels();
    let width = source.image.width() as usize;
    let [mut energy, mut red, mut blue, mut first, mut squares, mut products] =
        [splat(Vec3::ZERO); 6];
    let mut farthest_squared = Floats::splat(simd, 0.0);
    // Sixteen lanes take 4 x 4 pixels, so that small leaves fill them. A lane past the leaf's edge
    // repeats its last pixel, and has no area.
    for columns in columns.chunks(4) {
        let column = [0, 1, 2, 3].map(|step| &columns[step.min(columns.len() - 1)]);
        let along_first = Floats::from_fn(simd, |lane| column[lane % 4].at.x);
        let along_second = Floats::from_fn(simd, |lane| column[lane % 4].at.y);
        for rows in rows.chunks(4) {
            let row = [0, 1, 2, 3].map(|step| &rows[step.min(rows.len() - 1)]);
            let of_rows =
                |vector: fn(&GridRow) -> Vec3| Vectors::from_fn(simd, |lane| vector(row[lane / 4]));
            let direction = of_rows(|row| row.first).mul_add(
                along_first,
                of_rows(|row| row.second).mul_add(along_second, of_rows(|row| row.base)),
            );
            let shrink = 1.0 / direction.dot(direction).sqrt();
            let is_inside = (counting(simd, 0) & 3).simd_lt(columns.len() as i32)
                & counting(simd, 0).simd_lt(4 * rows.len() as i32);
            let area = is_inside
                .select(Floats::from_fn(simd, |lane| row[lane / 4].area), Floats::splat(simd, 0.0));

            let mut colour = Vectors::from_fn(simd, |lane| {
                image[row[lane / 4].source as usize * width + column[lane % 4].source as usize]
                    .into()
            });
            if source.clamp > 0.0 {
                colour = colour * (source.clamp / colour.dot(splat(LUMINANCE)).max(source.clamp));
            }
            let light =
                (colour - splat(source.floor)).not_negative() * (shrink * shrink * shrink * area);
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

/// The sums of several nodes, about their common centroid.
#[inline(always)]
fn merge(children: &[Node]) -> Moments {
    let mut weighted = Vec3A::ZERO;
    let mut weight = 0.0;
    for child in children {
        weighted += Vec3A::from(child.centroid) * child.energy.element_sum();
        weight += child.energy.element_sum();
    }
    let mut moments = Moments::about(weighted / weight.max(NO_ENERGY));
    for child in children {
        moments.add_node(child);
    }
    moments
}
