//! Sums the tree for each output texel: the twin of `gather.wgsl`.
//!
//! Each patch starts from its parent's sums, interpolated, and from the nodes that its parent
//! deferred. It adds those whose light is smooth across it, and defers the rest to its own quarters.
//! So distant light is summed once for many texels.

use std::sync::LazyLock;

use glam::{Mat3, UVec2, Vec2, Vec3, Vec4};

use super::expansion::Additions;
use super::lobe::Lobe;
use super::moments::Node;
use super::patches::{FINAL_EDGE, Patch, cubic_basis, points, trunk_edge};
use super::verdict::{Batch, NodeList};
use super::weights::*;
use crate::environment::geometry::faces::face_directions;
use crate::environment::kernels::face_row::FaceRow;
use crate::schedule::lanes::*;

const QUARTERS: [UVec2; 4] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];

/// The tree to sum.
pub(super) struct Sky<'a> {
    pub nodes: &'a [Node],
    pub roots: &'a [u32],
    pub floor: Vec3,
}

/// What a patch hands to its quarters.
struct Handover<S: Simd> {
    /// Red, green and blue at its points, row by row.
    sums: Vectors<S>,
    deferred: NodeList,
}

/// Fills a band of one face that is one trunk high.
#[inline(always)]
pub(super) fn gather_band<S: Simd>(
    simd: S,
    sky: &Sky<'_>,
    lobe: &Lobe,
    face: Mat3,
    span: u32,
    row: &mut FaceRow<'_>,
) {
    let top = row.rows().start as u32;
    let trunk = trunk_edge(row.size);
    let mut gather = Gather::new(sky, lobe, face);

    // Patches are visited depth first, so one handover serves each depth. The first holds the roots.
    let blank =
        || Handover { sums: Vectors::splat(simd, Vec3::ZERO), deferred: NodeList::default() };
    let mut handovers: Vec<_> = (0..trunk.ilog2() + 2).map(|_| blank()).collect();
    for &root in sky.roots {
        handovers[0].deferred.push(sky.nodes, root);
    }

    let mut waiting: Vec<_> =
        (0..row.size).step_by(trunk as usize).map(|x| (UVec2::new(x, top), 0)).collect();
    while let Some((corner, depth)) = waiting.pop() {
        let patch = Patch::new(face, span, corner, trunk >> depth);
        let (above, below) = handovers.split_at_mut(depth + 1);
        let parent = &above[depth];
        let own = &mut below[0];
        let quarter = corner / patch.edge % 2;
        own.sums = QUARTER_POINTS[(quarter.x + 2 * quarter.y) as usize].interpolate(parent.sums);
        gather.sum_patch(&patch, &parent.deferred, own);
        if patch.is_final() {
            gather.write_texels(&patch, own.sums, corner.with_y(corner.y - top), row);
        } else {
            waiting.extend(QUARTERS.map(|quarter| (corner + quarter * patch.edge / 2, depth + 1)));
        }
    }
}

/// What the patches of a band share, and lists that they use in turn.
struct Gather<'a> {
    sky: &'a Sky<'a>,
    lobe: &'a Lobe,
    face: Mat3,
    /// The least that a patch's sum is ever taken to be.
    darkest: f32,
    /// The children of the nodes that were opened.
    opened: NodeList,
    /// An empty list to swap with `opened`.
    spare: NodeList,
    at_points: Additions,
    at_texels: Additions,
}

impl<'a> Gather<'a> {
    fn new(sky: &'a Sky<'a>, lobe: &'a Lobe, face: Mat3) -> Self {
        let energy: f32 =
            sky.roots.iter().map(|&root| sky.nodes[root as usize].energy.element_sum()).sum();
        Self {
            sky,
            lobe,
            face,
            darkest: DARKEST * energy * lobe.horizon_slope,
            opened: NodeList::default(),
            spare: NodeList::default(),
            at_points: Additions::default(),
            at_texels: Additions::default(),
        }
    }

    /// Judges the nodes that the parent `deferred`, breadth first, and adds the smooth ones to `own`.
    #[inline(always)]
    fn sum_patch<S: Simd>(&mut self, patch: &Patch, deferred: &NodeList, own: &mut Handover<S>) {
        let simd = own.sums.x.simd;
        own.deferred.clear();
        self.at_points.clear();
        self.at_texels.clear();

        let allowed = self.allowed_error(patch, deferred, own.sums);
        for batch in &deferred.batches {
            self.sort(simd, batch, patch, allowed, &mut own.deferred);
        }
        while !self.opened.batches.is_empty() {
            let mut children = std::mem::replace(&mut self.opened, std::mem::take(&mut self.spare));
            for batch in &children.batches {
                self.sort(simd, batch, patch, allowed, &mut own.deferred);
            }
            children.clear();
            self.spare = children;
        }

        let normals = self.normals(simd, patch, &OWN_POINTS);
        own.sums = self.at_points.add_to(own.sums, self.sky.nodes, self.lobe, normals);
    }

    /// The error that one node may add: a share of a lower bound on the patch's sum.
    #[inline(always)]
    fn allowed_error<S: Simd>(
        &self,
        patch: &Patch,
        deferred: &NodeList,
        inherited: Vectors<S>,
    ) -> f32 {
        let simd = inherited.x.simd;
        let mut of_nodes = Floats::splat(simd, 0.0);
        for batch in &deferred.batches {
            of_nodes += batch.least_light(simd, patch, self.lobe);
        }
        let of_parent = (inherited.x + inherited.y + inherited.z).reduce_min().max(0.0);
        let of_floor = self.sky.floor.element_sum() * self.lobe.integral;
        TOLERANCE * (of_nodes.reduce_sum() + of_parent + of_floor).max(self.darkest)
    }

    /// Puts each node of a batch on the list that its verdict calls for.
    #[inline(always)]
    fn sort<S: Simd>(
        &mut self,
        simd: S,
        batch: &Batch,
        patch: &Patch,
        allowed: f32,
        deferred: &mut NodeList,
    ) {
        let nodes = self.sky.nodes;
        let verdicts = batch.judge(simd, patch, self.lobe, allowed);
        let choose = |additions: &mut Additions, bits: u64| {
            additions.above_horizon.extend(batch.chosen(bits & !verdicts.on_horizon));
            additions.on_horizon.extend(batch.chosen(bits & verdicts.on_horizon));
        };
        choose(&mut self.at_points, verdicts.add);
        if patch.is_final() {
            choose(&mut self.at_texels, verdicts.defer);
        } else {
            for index in batch.chosen(verdicts.defer) {
                deferred.push(nodes, index);
            }
        }
        for index in batch.chosen(verdicts.open) {
            for child in nodes[index as usize].child_indices() {
                self.opened.push(nodes, child);
            }
        }
    }

    /// Finishes a final patch, whose top left texel is at `corner` of the band, 4 x 4 texels at a time.
    #[inline(always)]
    fn write_texels<S: Simd>(
        &self,
        patch: &Patch,
        sums: Vectors<S>,
        corner: UVec2,
        row: &mut FaceRow<'_>,
    ) {
        let simd = sums.x.simd;
        let floor = Vectors::splat(simd, self.sky.floor * self.lobe.integral * self.lobe.gain);
        let blocks = &TEXEL_BLOCKS[patch.edge.ilog2() as usize];
        let block_edge = patch.edge.min(4) as usize;
        for (block, quarter) in blocks.iter().zip(QUARTERS) {
            let normals = self.normals(simd, patch, block);
            let light =
                self.at_texels.add_to(block.interpolate(sums), self.sky.nodes, self.lobe, normals);
            let colours = light.not_negative().mul_add(self.lobe.gain, floor).to_texels();
            let first = (corner + 4 * quarter).as_usizevec2();
            for line in 0..block_edge {
                let texels = &mut row.texels[(first.y + line) * row.size as usize + first.x..];
                // A length that the compiler knows makes the usual case one store.
                if block_edge == 4 {
                    texels[..4].copy_from_slice(&colours[4 * line..][..4]);
                } else {
                    texels[..block_edge].copy_from_slice(&colours[4 * line..][..block_edge]);
                }
            }
        }
    }

    #[inline(always)]
    fn normals<S: Simd>(&self, simd: S, patch: &Patch, block: &Block) -> Vectors<S> {
        let u = Floats::from_slice(simd, &block.across).mul_add(patch.half_width, patch.middle.x);
        let v = Floats::from_slice(simd, &block.down).mul_add(patch.half_width, patch.middle.y);
        face_directions(self.face, u, v).normalize()
    }
}

/// 4 x 4 places in a patch, which runs from -1 to 1, a lane for each.
struct Block {
    across: [f32; LANES],
    down: [f32; LANES],
    /// For each of the patch's points, its weight at each place.
    weights: [[f32; LANES]; LANES],
}

static OWN_POINTS: LazyLock<Block> = LazyLock::new(|| Block::new(points(), Vec2::ZERO));

/// The points of each quarter of a patch.
static QUARTER_POINTS: LazyLock<[Block; 4]> =
    LazyLock::new(|| QUARTERS.map(|quarter| Block::new(points() / 2.0, quarter.as_vec2() - 0.5)));

/// The texels' centres in a final patch, by the logarithm of its edge.
static TEXEL_BLOCKS: LazyLock<Vec<Vec<Block>>> = LazyLock::new(|| {
    let of_edge = |edge: u32| {
        let texel = 2.0 / edge as f32;
        // The lanes that a small patch does not need repeat its last texel.
        let centres = Vec4::new(0.5, 1.5, 2.5, 3.5).min(Vec4::splat(edge as f32 - 0.5)) * texel;
        let quarters = QUARTERS.iter().take(edge.div_ceil(4).pow(2) as usize);
        quarters.map(|quarter| Block::new(centres, quarter.as_vec2() * 4.0 * texel - 1.0)).collect()
    };
    (0..=FINAL_EDGE.ilog2()).map(|power| of_edge(1 << power)).collect()
});

impl Block {
    fn new(steps: Vec4, offset: Vec2) -> Self {
        let across = std::array::from_fn(|lane| steps[lane % 4] + offset.x);
        let down = std::array::from_fn(|lane| steps[lane / 4] + offset.y);
        let basis = cubic_basis();
        let cubic = |t: f32| basis * Vec4::new(1.0, t, t * t, t * t * t);
        let weight = |point: usize, lane: usize| {
            cubic(across[lane])[point % 4] * cubic(down[lane])[point / 4]
        };
        Self {
            across,
            down,
            weights: std::array::from_fn(|point| std::array::from_fn(|lane| weight(point, lane))),
        }
    }

    /// The values at these places of the bicubic through `sums`.
    #[inline(always)]
    fn interpolate<S: Simd>(&self, sums: Vectors<S>) -> Vectors<S> {
        let simd = sums.x.simd;
        let mut values = Vectors::splat(simd, Vec3::ZERO);
        for (point, weights) in self.weights.iter().enumerate() {
            values = Vectors::splat(simd, sums.lane(point))
                .mul_add(Floats::from_slice(simd, weights), values);
        }
        values
    }
}
