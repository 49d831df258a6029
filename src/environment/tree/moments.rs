//! The light in each cell: the twins of `moments.wgsl`, `leaves.wgsl` and `reduce.wgsl`.

use glam::{Vec3, Vec3A, Vec3Swizzles};

use super::layout::Cell;
use super::pixel_grid::PixelGrid;
use crate::environment::HdrImage;
use crate::environment::image::clamp_scale;
use crate::gpu::shared_struct;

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
pub(super) fn sum_subtree(source: &Source<'_>, root: u32, cells: &[Cell], nodes: &mut [Node]) {
    for (index, cell) in cells.iter().enumerate().rev() {
        nodes[index] = if cell.height == 0 {
            leaf(source, cell)
        } else {
            reduce(&nodes[index + 1..(cell.end - root) as usize], cell.end)
        };
    }
}

#[inline(always)]
fn leaf(source: &Source<'_>, cell: &Cell) -> Node {
    let (rows, columns) = (&source.grid.rows[cell.rows()], &source.grid.columns[cell.columns()]);
    let (middle_row, middle_column) = (&rows[rows.len() / 2], &columns[columns.len() / 2]);
    let (origin, shrink) = middle_row.direction(middle_column);
    let mut moments = Moments::about(origin);
    let mut farthest_squared = 0f32;
    let image = source.image.pixels();
    for row in rows {
        let pixels = &image[row.source as usize * source.image.width() as usize..];
        for column in columns {
            let colour = Vec3A::from_array(pixels[column.source as usize]);
            let above_floor = (colour * clamp_scale(colour, source.clamp)
                - Vec3A::from(source.floor))
            .max(Vec3A::ZERO);
            let (direction, shrink) = row.direction(column);
            moments
                .add_point(direction - origin, above_floor * (row.area * shrink * shrink * shrink));
            farthest_squared = farthest_squared.max(direction.distance_squared(origin));
        }
    }

    // Each pixel is a rectangle, not a point. All take the shape of the middle one.
    let across = middle_row.along(middle_column.step).reject_from_normalized(origin) * shrink;
    let down = origin.cross(across)
        * (middle_row.area * shrink * shrink * shrink / across.length_squared());
    moments.smear(across);
    moments.smear(down);
    moments.radius = farthest_squared.sqrt() + (across + down).length() / 2.0;
    moments.finish(cell.end)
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
