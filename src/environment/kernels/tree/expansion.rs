//! The light that one node adds at sixteen normals: the twin of `expansion.wgsl`.

use super::lobe::Lobe;
use super::moments::Node;
use super::weights::FOURTH_ORDER;
use crate::schedule::lanes::*;

/// Keeps the division finite for a node that is a point.
const LEAST_VARIANCE: f32 = 1e-12;

/// Nodes to add. They are kept apart so that most skip the arithmetic of the horizon without a branch.
#[derive(Default)]
pub(super) struct Additions {
    pub above_horizon: Vec<u32>,
    pub on_horizon: Vec<u32>,
}

impl Additions {
    pub fn clear(&mut self) {
        self.above_horizon.clear();
        self.on_horizon.clear();
    }

    /// `sums` and the light of these nodes at `normals`.
    #[inline(always)]
    pub fn add_to<S: Simd>(
        &self,
        mut sums: Vectors<S>,
        nodes: &[Node],
        lobe: &Lobe,
        normals: Vectors<S>,
    ) -> Vectors<S> {
        for &index in &self.above_horizon {
            sums = add::<S, false>(sums, &nodes[index as usize], lobe, normals);
        }
        for &index in &self.on_horizon {
            sums = add::<S, true>(sums, &nodes[index as usize], lobe, normals);
        }
        sums
    }
}

/// The names are those of docs/tree.md: m and v are the mean and the variance of n·l over the node, r
/// is the lobe's falloff at m, and t is r times its sharpness.
///
/// ```text
/// energy (k(m) + k″(m) v / 2) + k′(m) n·dipole      k′ = r² (1 + 2 m t)      k″ / 2 = r² t (2 + 3 m t)
/// ```
#[inline(always)]
fn add<S: Simd, const ON_HORIZON: bool>(
    sums: Vectors<S>,
    node: &Node,
    lobe: &Lobe,
    n: Vectors<S>,
) -> Vectors<S> {
    let simd = n.x.simd;
    let spread = node.spread();
    let offset = n - Vectors::splat(simd, node.centroid);
    // This is 2 (1 - m), in a form that does not cancel under a narrow lobe.
    let chord_squared = offset.dot_add(offset, spread);
    let m = chord_squared.mul_add(-0.5, 1.0);
    let r = 1.0 / chord_squared.mul_add(lobe.sharpness / 2.0, 1.0);
    let t = r * lobe.sharpness;

    // The products of the normals are the same for every node, so they leave the caller's loop.
    let squares = Vectors::new(n.x * n.x, n.y * n.y, n.z * n.z);
    let products = Vectors::new(n.x * n.y * 2.0, n.y * n.z * 2.0, n.z * n.x * 2.0);
    let diagonal =
        squares.dot_add(Vectors::splat(simd, node.variance), FOURTH_ORDER * spread * spread);
    let v = products.dot_add(Vectors::splat(simd, node.covariance()), diagonal);

    // n·l is taken as spread evenly over m ± √(3v), of which the share `visible` is above the horizon.
    let mut visible = Floats::splat(simd, 1.0);
    let mut mean_cosine = m;
    if ON_HORIZON {
        let width = (v * 3.0).max(LEAST_VARIANCE).sqrt();
        visible = (m / width).mul_add(0.5, 0.5).max(0.0).min(1.0);
        mean_cosine = (visible * visible).mul_add(width, (m - width).max(0.0));
    }
    let mt = mean_cosine * t;
    let weight = r * r * (v * t).mul_add(mt.mul_add(3.0, visible * 2.0), mean_cosine);
    let slope = r * r * mt.mul_add(2.0, visible);
    let red = n.dot(Vectors::splat(simd, node.red_dipole));
    let blue = n.dot(Vectors::splat(simd, node.blue_dipole));
    let tinted = Vectors::new(
        slope.mul_add(red, sums.x),
        (-slope).mul_add(red + blue, sums.y),
        slope.mul_add(blue, sums.z),
    );
    Vectors::splat(simd, node.energy).mul_add(weight, tinted)
}
