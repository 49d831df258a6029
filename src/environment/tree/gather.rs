//! Sums the tree for each output texel: the twin of `gather.wgsl`.
//!
//! Each patch starts from its parent's sums, interpolated, and from the nodes that its parent put
//! off. It adds a node whose light varies slowly across the patch, opens one that is too coarse, and
//! puts the rest off for its quarters. So far light is summed once for many texels.

use glam::{Mat3, Vec3, Vec3A};

use super::moments::{NO_ENERGY, Node};
use super::patches::{FINAL_EDGE, interpolation, points, trunk_edge};
use super::{Lobe, Tree};
use crate::environment::FaceRow;
use crate::environment::cube::face_directions;
use crate::schedule::lanes::*;

/// What one node may add to the error, as a share of the least that the patch's sum can be.
pub(super) const TOLERANCE: f32 = 4e-4;
/// That least sum is never below this share of the whole sky's light seen at a grazing angle, so
/// that a patch facing black ground is no more work than another.
pub(super) const DARKEST: f32 = 2e-3;
/// Weights of the error estimates in [`Patch::judge`], fitted on real and synthetic skies.
pub(super) const SHAPE_ERROR: f32 = 0.17;
pub(super) const COLOUR_ERROR: f32 = 0.02;
pub(super) const HORIZON_ERROR: f32 = 0.05;
pub(super) const CURVE_ERROR: f32 = 0.04;
pub(super) const KINK_ERROR: f32 = 0.05;

/// Times the square of a node's spread, this stands in for the fourth order. Without it an even sky
/// loses 1% under a lobe as narrow as its leaves.
pub(super) const FOURTH_ORDER: f32 = 0.18;

/// The room for nodes that a patch puts off. Near it, nodes are put off unopened.
pub(crate) const MOST_DEFERRED: usize = 512;
/// Room kept for the siblings still to come on the way down one subtree.
pub(super) const SIBLING_ROOM: usize = 48;
/// After this many nodes a patch opens no more: some drivers end a loop at 65,535 turns.
pub(super) const MOST_STEPS: u32 = 30_000;

/// Red, green and blue at a patch's points, row by row.
type Sums<S> = Vectors<S>;

/// What a patch hands to its quarters.
struct Handover<S: Simd> {
    sums: Sums<S>,
    deferred: Vec<u32>,
    /// No deferred node needs opening.
    settled: bool,
}

enum Verdict {
    Skip,
    Add,
    Open,
    Defer { settled: bool },
}

/// A patch on the sphere.
struct Patch<'a, S: Simd> {
    lobe: &'a Lobe,
    /// In texels.
    edge: u32,
    normals: Vectors<S>,
    centre: Vec3A,
    /// No point of the patch is farther than this from the centre.
    radius: f32,
}

#[inline(always)]
pub(super) fn gather_band<S: Simd>(
    simd: S,
    tree: &Tree,
    lobe: &Lobe,
    face: Mat3,
    row: &mut FaceRow<'_>,
) {
    let (nodes, size, top) = (&tree.nodes[..], row.size, row.rows().start as u32);
    let trunk = trunk_edge(size);
    let grids = [false, true].map(|is_final| Grid::new(simd, is_final));
    let total: f32 = tree.roots.iter().map(|&root| nodes[root as usize].energy.element_sum()).sum();
    let least = (DARKEST * total * lobe.horizon_slope, tree.floor.element_sum() * lobe.integral);

    // One handover for each depth: patches are visited depth first.
    let blank =
        |deferred| Handover { sums: Vectors::splat(simd, Vec3::ZERO), deferred, settled: false };
    let mut handovers = vec![blank(tree.roots.clone())];
    handovers.resize_with((trunk / FINAL_EDGE).ilog2() as usize + 2, || {
        blank(Vec::with_capacity(MOST_DEFERRED))
    });
    let mut pending: Vec<_> = (0..size).step_by(trunk as usize).map(|x| (x, top, 0)).collect();
    while let Some((x, y, depth)) = pending.pop() {
        let edge = trunk >> depth;
        let grid = &grids[usize::from(edge == FINAL_EDGE)];
        let (above, below) = handovers.split_at_mut(depth + 1);
        let (parent, own) = (&above[depth], &mut below[0]);
        own.sums = grid.inherit(parent.sums, x / edge % 2, y / edge % 2);
        own.deferred.clear();
        own.settled = true;
        if !parent.deferred.is_empty() {
            Patch::new(grid, lobe, face, size, [x, y], edge).gather(nodes, least, parent, own);
        }

        if edge > FINAL_EDGE {
            let half = edge / 2;
            pending.extend(
                [(half, half), (0, half), (half, 0), (0, 0)]
                    .map(|(dx, dy)| (x + dx, y + dy, depth + 1)),
            );
            continue;
        }
        let lit = own.sums.not_negative();
        let colours =
            lit.mul_add(lobe.gain, Vectors::splat(simd, tree.floor * lobe.integral * lobe.gain));
        for line in 0..4 {
            let texels =
                &mut row.texels[((y - top) as usize + line) * size as usize + x as usize..][..4];
            for (column, texel) in texels.iter_mut().enumerate() {
                *texel = colours.lane(4 * line + column).extend(1.0).to_array();
            }
        }
    }
}

/// A patch's points and interpolation, spread over lanes.
struct Grid<S: Simd> {
    across: Floats<S>,
    down: Floats<S>,
    /// For each quarter, the weight of each of the parent's points.
    weights: [[Floats<S>; LANES]; 4],
}

impl<S: Simd> Grid<S> {
    fn new(simd: S, is_final: bool) -> Self {
        let (points, halves) = (points(is_final), [0, 1].map(|half| interpolation(is_final, half)));
        let weight = |quarter: usize, from: usize, to: usize| {
            halves[quarter % 2].col(from % 4)[to % 4] * halves[quarter / 2].col(from / 4)[to / 4]
        };
        Self {
            across: Floats::from_fn(simd, |lane| points[lane % 4]),
            down: Floats::from_fn(simd, |lane| points[lane / 4]),
            weights: std::array::from_fn(|quarter| {
                std::array::from_fn(|from| Floats::from_fn(simd, |to| weight(quarter, from, to)))
            }),
        }
    }

    #[inline(always)]
    fn inherit(&self, parent: Sums<S>, half_x: u32, half_y: u32) -> Sums<S> {
        let simd = self.across.simd;
        let mut sums = Vectors::splat(simd, Vec3::ZERO);
        for (from, &weights) in self.weights[(half_x + 2 * half_y) as usize].iter().enumerate() {
            sums = Vectors::splat(simd, parent.lane(from)).mul_add(weights, sums);
        }
        sums
    }
}

impl<'a, S: Simd> Patch<'a, S> {
    #[inline(always)]
    fn new(
        grid: &Grid<S>,
        lobe: &'a Lobe,
        face: Mat3,
        size: u32,
        corner: [u32; 2],
        edge: u32,
    ) -> Self {
        let half = edge as f32 / size as f32;
        let [u, v] = corner.map(|corner| (2 * corner + edge) as f32 / size as f32 - 1.0);
        let normals =
            face_directions(face, grid.across.mul_add(half, u), grid.down.mul_add(half, v))
                .normalize();
        let centre = (face * Vec3::new(u, v, 1.0)).normalize();
        let offsets = normals - Vectors::splat(normals.x.simd, centre);
        // The outer points of a patch that is not final lie a little inside its outer texels.
        let radius =
            offsets.dot(offsets).reduce_max().sqrt() * if edge == FINAL_EDGE { 1.0 } else { 1.1 };
        Self { lobe, edge, normals, centre: centre.into(), radius }
    }

    #[inline(always)]
    fn gather(
        &self,
        nodes: &[Node],
        (darkest, floor): (f32, f32),
        parent: &Handover<S>,
        own: &mut Handover<S>,
    ) {
        let mut sums = own.sums;
        if self.edge == FINAL_EDGE && parent.settled {
            for &index in &parent.deferred {
                sums = self.add(&nodes[index as usize], sums);
            }
            own.sums = sums;
            return;
        }

        let mut least = (sums.x + sums.y + sums.z).reduce_min().max(0.0) + floor;
        for &index in &parent.deferred {
            least += self.least_light(&nodes[index as usize]);
        }
        let allowed = TOLERANCE * least.max(darkest);

        let mut steps = 0;
        for (slot, &root) in parent.deferred.iter().enumerate() {
            let (mut index, end) = (root, nodes[root as usize].end);
            while index < end {
                let node = &nodes[index as usize];
                let reserved = own.deferred.len() + parent.deferred.len() - slot + SIBLING_ROOM;
                let has_room = self.edge == FINAL_EDGE || reserved < MOST_DEFERRED;
                steps += 1;
                match self.judge(
                    node,
                    allowed,
                    node.end > index + 1 && steps < MOST_STEPS,
                    has_room,
                ) {
                    Verdict::Skip => {}
                    Verdict::Add => sums = self.add(node, sums),
                    Verdict::Open => {
                        index += 1;
                        continue;
                    }
                    Verdict::Defer { settled } => {
                        own.deferred.push(index);
                        own.settled &= settled;
                    }
                }
                index = node.end;
            }
        }
        own.sums = sums;
    }

    /// A lower bound on what a node adds anywhere in the patch.
    #[inline(always)]
    fn least_light(&self, node: &Node) -> f32 {
        let centroid = Vec3A::from(node.centroid);
        let farthest = self.centre.distance(centroid) + self.radius;
        let r = 1.0
            / (1.0
                + self.lobe.sharpness * (farthest * farthest + node.variance.element_sum()) / 2.0);
        node.energy.element_sum() * (self.centre.dot(centroid) - self.radius).max(0.0) * r * r
    }

    #[inline(always)]
    fn judge(&self, node: &Node, allowed: f32, has_children: bool, has_room: bool) -> Verdict {
        let (centroid, energy, spread) =
            (Vec3A::from(node.centroid), node.energy.element_sum(), node.variance.element_sum());
        let (height, margin) = (self.centre.dot(centroid), self.radius + node.reach);
        if height + margin <= 0.0 || energy <= NO_ENERGY {
            return Verdict::Skip;
        }
        // Where node and patch are closest, k varies over a distance of 1 / √steepness.
        let gap = (self.centre.distance(centroid) - margin).max(0.0);
        let r = 1.0 / (1.0 + self.lobe.sharpness * gap * gap / 2.0);
        let (peak, steepness) = (energy * r * r, self.lobe.sharpness * r / 2.0);
        let grazing = if height < margin { energy * self.lobe.horizon_slope } else { 0.0 };

        // What a node's expansion leaves out: the third order, colour in the second, and the horizon.
        let beyond_second = SHAPE_ERROR * node.reach * (steepness.sqrt() + 0.5) + COLOUR_ERROR;
        let coarse = has_children
            && peak * spread * steepness * beyond_second + HORIZON_ERROR * grazing * spread.sqrt()
                > allowed;
        if self.edge == FINAL_EDGE {
            return if coarse { Verdict::Open } else { Verdict::Add };
        }

        // What cubic interpolation over the patch leaves out: the fourth order, and the horizon.
        let curve = self.radius * self.radius / 2.0 * (steepness + 0.3);
        let uneven =
            CURVE_ERROR * peak * curve * curve + KINK_ERROR * grazing * self.radius > allowed;
        // A node smaller than the patch is better judged by the quarters, unless they are final.
        let open_here = !uneven || node.reach > self.radius || self.edge == 2 * FINAL_EDGE;
        if coarse && open_here && has_room {
            Verdict::Open
        } else if coarse || uneven {
            Verdict::Defer { settled: !coarse }
        } else {
            Verdict::Add
        }
    }

    /// Adds a node's light. With m and v the mean and variance of μ over it, and t = z r:
    ///
    /// ```text
    /// energy (k(m) + k″(m) v / 2) + k′(m) n·dipole      k′ = r² (1 + 2 m t)      k″ / 2 = r² t (2 + 3 m t)
    /// ```
    #[inline(always)]
    fn add(&self, node: &Node, sums: Sums<S>) -> Sums<S> {
        let (n, simd) = (self.normals, self.normals.x.simd);
        let (height, margin) = (self.centre.dot(node.centroid.into()), self.radius + node.reach);
        let offset = n - Vectors::splat(simd, node.centroid);
        let spread = node.variance.element_sum();
        // 2 (1 - m), in a form that does not cancel under a narrow lobe.
        let chord_squared = offset.dot(offset) + spread;
        let m = chord_squared.mul_add(-0.5, 1.0);
        let r = 1.0 / chord_squared.mul_add(self.lobe.sharpness / 2.0, 1.0);
        let (t, r2) = (r * self.lobe.sharpness, r * r);
        let v = (n.x * n.x).mul_add(
            node.variance.x,
            (n.y * n.y).mul_add(
                node.variance.y,
                (n.z * n.z).mul_add(node.variance.z, FOURTH_ORDER * spread * spread),
            ),
        ) + (n.x * n.y * 2.0).mul_add(
            node.covariance_xy,
            (n.y * n.z * 2.0).mul_add(node.covariance_yz, (n.z * n.x * 2.0) * node.covariance_zx),
        );

        // At the horizon, μ is taken as spread evenly over m ± √(3v): `visible` of it is above.
        let (mut visible, mut mean) = (Floats::splat(simd, 1.0), m);
        if height < margin {
            let width = (v * 3.0).max(1e-12).sqrt();
            visible = (m / width).mul_add(0.5, 0.5).max(0.0).min(1.0);
            mean = (visible * visible).mul_add(width, (m - width).max(0.0));
        }
        let mt = mean * t;
        let weight = r2 * (v * t).mul_add(mt.mul_add(3.0, visible * 2.0), mean);
        let slope = r2 * mt.mul_add(2.0, visible);
        let red = slope * n.dot(Vectors::splat(simd, node.red_dipole));
        let blue = slope * n.dot(Vectors::splat(simd, node.blue_dipole));
        sums + Vectors::splat(simd, node.energy)
            .mul_add(weight, Vectors::new(red, -(red + blue), blue))
    }
}
