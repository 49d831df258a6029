//! What a patch does with a node: the twin of `verdict.wgsl`.
//!
//! A node is *coarse* if its expansion is too rough as seen from the patch, which smaller nodes cure.
//! It is *uneven* if its light varies too fast to interpolate over the patch, which smaller patches cure.

use super::lobe::Lobe;
use super::moments::{NO_ENERGY, Node};
use super::patches::Patch;
use super::weights::*;
use crate::schedule::lanes::*;

/// What is judged of sixteen nodes, a lane for each. A lane that is left over has no energy.
#[derive(Clone, Copy, Default)]
pub(super) struct Batch {
    pub indices: [u32; LANES],
    centroids: [[f32; LANES]; 3],
    reach: [f32; LANES],
    energy: [f32; LANES],
    spread: [f32; LANES],
    /// A bit for each lane.
    has_children: u64,
}

/// Nodes that wait for a verdict.
#[derive(Default)]
pub(super) struct NodeList {
    pub batches: Vec<Batch>,
    count: usize,
}

impl NodeList {
    pub fn clear(&mut self) {
        self.batches.clear();
        self.count = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, nodes: &[Node], index: u32) {
        let lane = self.count % LANES;
        if lane == 0 {
            self.batches.push(Batch::default());
        }
        let batch = &mut self.batches[self.count / LANES];
        let node = &nodes[index as usize];
        batch.indices[lane] = index;
        for axis in 0..3 {
            batch.centroids[axis][lane] = node.centroid[axis];
        }
        batch.reach[lane] = node.reach;
        batch.energy[lane] = node.energy.element_sum();
        batch.spread[lane] = node.spread();
        batch.has_children |= u64::from(node.children != 0) << lane;
        self.count += 1;
    }
}

/// The verdicts on a batch, as a bit for each lane. A node that has none of the three is skipped: it
/// is black, or below the horizon of the whole patch.
pub(super) struct Verdicts {
    /// Neither coarse nor uneven: sum it at the patch's points.
    pub add: u64,
    /// Coarse: judge its children instead.
    pub open: u64,
    /// Uneven: leave it to the patch's quarters or, in a final patch, to its texels.
    pub defer: u64,
    /// Not a verdict: the horizon of some texel may cross the node.
    pub on_horizon: u64,
}

impl Batch {
    /// A lower bound on what the nodes add anywhere in the patch.
    #[inline(always)]
    pub fn least_light<S: Simd>(&self, simd: S, patch: &Patch, lobe: &Lobe) -> Floats<S> {
        let (height, distance) = self.seen_from(simd, patch);
        let farthest = distance + patch.radius;
        let chord_squared = farthest.mul_add(farthest, Floats::from_slice(simd, &self.spread));
        let r = 1.0 / chord_squared.mul_add(lobe.sharpness / 2.0, 1.0);
        Floats::from_slice(simd, &self.energy) * (height - patch.radius).max(0.0) * r * r
    }

    /// Judges the nodes, each of which may add an error of `allowed`.
    #[inline(always)]
    pub fn judge<S: Simd>(&self, simd: S, patch: &Patch, lobe: &Lobe, allowed: f32) -> Verdicts {
        let reach = Floats::from_slice(simd, &self.reach);
        let energy = Floats::from_slice(simd, &self.energy);
        let spread = Floats::from_slice(simd, &self.spread);
        let (height, distance) = self.seen_from(simd, patch);
        let margin = reach + patch.radius;
        let visible = ((height + margin).simd_gt(0.0) & energy.simd_gt(NO_ENERGY)).to_bitmask();
        let on_horizon = height.simd_lt(margin);

        // Where node and patch are closest, the lobe changes over a distance of 1 / √steepness.
        let gap = (distance - margin).max(0.0);
        let r = 1.0 / (gap * gap).mul_add(lobe.sharpness / 2.0, 1.0);
        let peak = energy * r * r;
        let steepness = r * (lobe.sharpness / 2.0);
        let grazing = on_horizon.select(energy * lobe.horizon_slope, Floats::splat(simd, 0.0));

        let beyond_second_order = (reach * steepness.sqrt()).mul_add(SHAPE_ERROR, COLOUR_ERROR);
        let expansion_error = peak * spread * steepness * beyond_second_order
            + grazing * spread.sqrt() * HORIZON_ERROR;
        let coarse = expansion_error.simd_gt(allowed).to_bitmask() & self.has_children;

        let curve = (steepness + COSINE_CURVE) * (patch.radius * patch.radius / 2.0);
        let interpolation_error =
            peak * curve * curve * CURVE_ERROR + grazing * (KINK_ERROR * patch.radius);
        let uneven = if patch.interpolates() {
            interpolation_error.simd_gt(allowed).to_bitmask()
        } else {
            visible
        };

        // An uneven node that is smaller than the patch stays shut: some quarters may never need to open it.
        let is_large =
            if patch.is_final() { visible } else { reach.simd_gt(patch.radius).to_bitmask() };
        let open = visible & coarse & (!uneven | is_large);
        Verdicts {
            add: visible & !coarse & !uneven,
            open,
            defer: visible & uneven & !open,
            on_horizon: on_horizon.to_bitmask(),
        }
    }

    /// How far each centroid is above the horizon of the patch's centre, and how far it is from that centre.
    #[inline(always)]
    fn seen_from<S: Simd>(&self, simd: S, patch: &Patch) -> (Floats<S>, Floats<S>) {
        let centroids = Vectors::from_arrays(simd, &self.centroids);
        let centre = Vectors::splat(simd, patch.centre);
        let offsets = centroids - centre;
        (centroids.dot(centre), offsets.dot(offsets).sqrt())
    }

    /// The nodes in the lanes whose bits are set.
    #[inline(always)]
    pub fn chosen(&self, mut bits: u64) -> impl Iterator<Item = u32> {
        (0..bits.count_ones()).map(move |_| {
            let lane = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            self.indices[lane % LANES]
        })
    }
}
