//! Builds and sums the tree on a device.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use bytemuck::Zeroable;
use glam::{Mat3, Mat4, Vec3, Vec4};
use wgpu::Buffer;

use super::layout::{COUNT_BITS, Layout, bright_share, leaf_for_plain_sky};
use super::lobe::Lobe;
use super::moments::{NO_ENERGY, Node};
use super::patches::{FINAL_EDGE, cubic_basis, points, trunk_band, trunk_edge};
use super::weights;
use crate::environment::geometry::faces::{Texel, padded, texel_count};
use crate::environment::geometry::shape::Shape;
use crate::environment::kernels::recorder::{Finished, Recorder, Span, Work};
use crate::environment::kernels::source_band::{Band, SourceWindow};
use crate::environment::plan::{Level, cost};
use crate::environment::source::image::HdrImage;
use crate::gpu::{Job, Shader, Tuning, WORKGROUP_SIZE, shader, shared_struct};
use crate::{Cost, Gpu, RunError};

const NODE_CONSTANTS: &[(&str, f64)] =
    &[("NO_ENERGY", NO_ENERGY as f64), ("COUNT_BITS", COUNT_BITS as f64)];

pub(crate) const LEAVES: Shader = shader!("environment/tree/leaves", uses ["environment/source", "environment/tree/node", "environment/tree/moments"], overrides [NODE_CONSTANTS]);
pub(crate) const REDUCE: Shader = shader!("environment/tree/reduce", uses ["environment/tree/node", "environment/tree/moments"], overrides [NODE_CONSTANTS]);

/// The one gather shader, with so many invocations for each patch.
macro_rules! gather_with {
    ($lanes:literal) => {
        shader!(
            "environment/tree/gather",
            uses ["environment/tree/node", "environment/tree/expansion", "environment/tree/verdict"],
            overrides [NODE_CONSTANTS, weights::OVERRIDES, &[("FINAL_EDGE", FINAL_EDGE as f64), ("LANES", $lanes)]]
        )
    };
}
/// Two warps, or one wavefront.
pub(crate) const GATHER_ON_HARDWARE: Shader = gather_with!(64.0);
/// A software driver pays for idle lanes and for barriers, so it gets the fewest that the shader allows.
pub(crate) const GATHER_ON_SOFTWARE: Shader = gather_with!(16.0);

/// A final patch runs about so many times the instructions of one that is quartered, by `benches/chains.rs`.
const FINAL_EFFORT: usize = 5;
/// The same for a final trunk, whose level is small and so has a wide lobe.
const FINAL_TRUNK_EFFORT: usize = 2;

shared_struct! {
    pub(crate) struct LeavesParams {
        source: SourceWindow,
        floor: Vec3,
        first: u32,
        count: u32,
    }
}

shared_struct! {
    pub(crate) struct ReduceParams {
        first: u32,
        count: u32,
    }
}

shared_struct! {
    /// A patch that would pass one of these limits opens no more nodes.
    pub(crate) struct Room {
        /// The nodes that it hands to its quarters.
        deferred: u32,
        /// The opened nodes whose children wait for a verdict.
        opened: u32,
        rounds: u32,
        padding: u32,
    }
}

const ROOM: Room = Room {
    // Real skies defer a few hundred.
    deferred: 1024,
    // The length of `opened` in gather.wgsl.
    opened: 1024,
    // Mesa 22's software driver ends an invocation's loops after 65,535 turns, and a round takes up to 22:
    // 16 to add at texels, 4 to add at points, and the loop itself.
    rounds: 2000,
    padding: 0,
};

shared_struct! {
    pub(crate) struct GatherParams {
        cubic_basis: Mat4,
        points: Vec4,
        floor: Vec3,
        /// How many times the trunks have been quartered.
        depth: u32,
        room: Room,
        /// The patch of the first workgroup.
        first: u32,
        /// A node counts as a leaf if it reaches less far than this, and is not bright.
        leaf_reach: f32,
        bright_share: f32,
        padding: u32,
    }
}

shared_struct! {
    pub(crate) struct Trunk {
        face: [Vec4; 3],
        lobe: Lobe,
        /// Those of its [`Level`].
        size: u32,
        span: u32,
        edge: u32,
        x: u32,
        y: u32,
        /// Where its top left texel is in the output buffer.
        first_texel: u32,
        padding_a: u32,
        padding_b: u32,
    }
}

shared_struct! {
    /// What a patch hands to its quarters. The deferred nodes are in a buffer of their own.
    pub(crate) struct Handover {
        /// Red, green and blue at its points, row by row.
        sums: [Vec4; 16],
        sky_energy: f32,
        deferred_count: u32,
        padding_a: u32,
        padding_b: u32,
    }
}

/// A tree whose nodes are on the device.
pub(crate) struct DeviceTree {
    roots: Vec<u32>,
    floor: Vec3,
    room: Room,
    leaf_reach: f32,
    bright_share: f32,
    /// The cells of each height, as ranges of `order`.
    heights: Vec<Range<u32>>,
    order: Buffer,
    cells: Buffer,
    rows: Buffer,
    columns: Buffer,
    nodes: Buffer,
}

/// A band of trunks across one face.
struct TrunkRow {
    written: Span,
    level: Level,
}

impl DeviceTree {
    /// For a source of `shape`, whose pixels may not be known yet.
    pub fn new(
        gpu: &Gpu,
        shape: Shape,
        image: Option<&HdrImage>,
        sharpest: f32,
        clamp: f32,
    ) -> Self {
        let layout = match image {
            Some(image) => Layout::for_image(image, sharpest),
            None => Layout::for_shape(shape, sharpest),
        };
        let mut by_height: Vec<Vec<u32>> = Vec::new();
        for (index, cell) in (0..).zip(&layout.cells) {
            by_height.resize(by_height.len().max(cell.height as usize + 1), Vec::new());
            by_height[cell.height as usize].push(index);
        }
        let heights = by_height.iter().scan(0..0, |range, cells| {
            *range = range.end..range.end + cells.len() as u32;
            Some(range.clone())
        });
        Self {
            floor: image.map_or(Vec3::ZERO, |image| image.floor(clamp)),
            room: ROOM,
            // A layout that saw no pixels is fine everywhere. So the gather stops where one that saw
            // them would have: at half the diagonal of a leaf.
            leaf_reach: if image.is_some() {
                0.0
            } else {
                leaf_for_plain_sky(sharpest) * FRAC_1_SQRT_2
            },
            bright_share: bright_share(sharpest),
            heights: heights.collect(),
            order: gpu.upload("cell order", &by_height.concat()),
            cells: gpu.upload("cells", &layout.cells),
            rows: gpu.upload("grid rows", &layout.grid.rows),
            columns: gpu.upload("grid columns", &layout.grid.columns),
            nodes: gpu.storage::<Node>("nodes", layout.cells.len()),
            roots: layout.roots,
        }
    }

    /// Adds one band of the source to the leaves.
    pub fn add_band(&self, recorder: &mut dyn Recorder, band: &Band) -> Result<(), RunError> {
        let buffers =
            [&band.pixels, &self.order, &self.cells, &self.rows, &self.columns, &self.nodes];
        let cost = band.window.pixel_count() as Cost * cost::TREE_PIXEL;
        for (leaves, cost) in shares(self.heights[0].end, cost, recorder.budget()) {
            let params = LeavesParams {
                source: band.window,
                floor: self.floor,
                first: leaves.start,
                count: leaves.len() as u32,
            };
            let dispatch = recorder.gpu().bind(&LEAVES, &params, &buffers, leaves.len())?;
            recorder.record(Work::unfinished(vec![dispatch], cost))?;
        }
        Ok(())
    }

    /// Sums the leaves up to the roots.
    pub fn reduce(&self, recorder: &mut dyn Recorder) -> Result<(), RunError> {
        let of_height = |cells: &Range<u32>| {
            let params = ReduceParams { first: cells.start, count: cells.len() as u32 };
            recorder.gpu().bind(
                &REDUCE,
                &params,
                &[&self.order, &self.cells, &self.nodes],
                cells.len(),
            )
        };
        let dispatches = self.heights[1..].iter().map(of_height).collect::<Result<_, _>>()?;
        recorder.record(Work::unfinished(dispatches, 0))
    }

    /// Fills `levels`, in batches of trunks whose texels fit one buffer.
    pub fn gather(
        &self,
        recorder: &mut dyn Recorder,
        faces: &[Mat3; 6],
        levels: &[Level],
    ) -> Result<(), RunError> {
        // Largest first, so that the trunks which reach any depth are the first of their batch.
        let mut levels = levels.to_vec();
        levels.sort_by_key(|level| std::cmp::Reverse(level.size));
        let rows = levels.into_iter().flat_map(|level| {
            let count = trunk_band(level.size);
            let row = move |first| TrunkRow {
                written: Span { output: level.output, first, count },
                level,
            };
            (0..texel_count(level.size)).step_by(count).map(row)
        });

        let most_texels = Job::BAND_BYTES / size_of::<Texel>();
        let mut rows = rows.peekable();
        while let Some(first) = rows.next() {
            let mut count = first.written.count;
            let mut batch = vec![first];
            while let Some(next) = rows.next_if(|row| count + row.written.count <= most_texels) {
                count += next.written.count;
                batch.push(next);
            }
            let texels = recorder.gpu().storage::<Texel>("gathered texels", count);
            let joined = |rows: &[TrunkRow]| Span {
                count: rows.len() * rows[0].written.count,
                ..rows[0].written
            };
            let spans =
                batch.chunk_by(|a, b| a.written.output == b.written.output).map(joined).collect();
            self.gather_trunks(recorder, &trunks(&batch, faces), Finished { texels, spans })?;
        }
        Ok(())
    }

    /// Depth by depth, with a workgroup for each patch of all the trunks.
    fn gather_trunks(
        &self,
        recorder: &mut dyn Recorder,
        trunks: &[Trunk],
        output: Finished,
    ) -> Result<(), RunError> {
        let gpu = recorder.gpu().clone();
        let shader = if gpu.tuning() == Tuning::Hardware {
            &GATHER_ON_HARDWARE
        } else {
            &GATHER_ON_SOFTWARE
        };
        let patches_at = |depth: u32| {
            trunks.iter().filter(|trunk| depth == 0 || trunk.edge >> depth >= FINAL_EDGE).count()
                << (2 * depth)
        };

        let depths = (0..).take_while(|&depth| patches_at(depth) > 0);
        let effort_at = |depth: u32| {
            let quartered = patches_at(depth + 1) / 4;
            let final_effort = if depth == 0 { FINAL_TRUNK_EFFORT } else { FINAL_EFFORT };
            (quartered + final_effort * (patches_at(depth) - quartered)) as Cost
        };
        let batch_effort: Cost = depths.clone().map(effort_at).sum();
        let batch_cost =
            output.spans.iter().map(|span| span.count as Cost * cost::GATHERED_TEXEL).sum::<Cost>();

        let trunk_buffer = gpu.upload("trunks", trunks);
        let roots = Handover { deferred_count: self.roots.len() as u32, ..Handover::zeroed() };
        let mut parents = [gpu.upload("root handover", &[roots]), gpu.upload("roots", &self.roots)];
        let mut works = Vec::new();
        for depth in depths {
            let handing_over = patches_at(depth + 1) / 4;
            let own = [
                gpu.storage::<Handover>("handovers", handing_over),
                gpu.storage::<u32>("deferred nodes", handing_over * self.room.deferred as usize),
            ];
            let buffers = [
                &self.nodes,
                &trunk_buffer,
                &parents[0],
                &parents[1],
                &own[0],
                &own[1],
                &output.texels,
            ];
            let cost = batch_cost * effort_at(depth) / batch_effort;
            for (patches, cost) in shares(patches_at(depth) as u32, cost, recorder.budget()) {
                let params = GatherParams {
                    cubic_basis: cubic_basis(),
                    points: points(),
                    room: self.room,
                    depth,
                    floor: self.floor,
                    first: patches.start,
                    leaf_reach: self.leaf_reach,
                    bright_share: self.bright_share,
                    padding: 0,
                };
                let dispatch =
                    gpu.bind(shader, &params, &buffers, patches.len() * WORKGROUP_SIZE)?;
                works.push(Work::unfinished(vec![dispatch], cost));
            }
            parents = own;
        }
        if let Some(last) = works.last_mut() {
            last.finished = Some(output);
        }
        works.into_iter().try_for_each(|work| recorder.record(work))
    }
}

/// Cuts `count` items, which together `cost` so much, into even ranges within the budget.
fn shares(count: u32, cost: Cost, budget: Cost) -> impl Iterator<Item = (Range<u32>, Cost)> {
    let parts = cost.div_ceil(budget.max(1)).clamp(1, count.into());
    let most = count.div_ceil(parts as u32);
    (0..count)
        .step_by(most as usize)
        .map(move |first| (first..count.min(first + most), cost / parts))
}

fn trunks(rows: &[TrunkRow], faces: &[Mat3; 6]) -> Vec<Trunk> {
    let mut trunks = Vec::new();
    let mut row_start = 0;
    for &TrunkRow { written, level } in rows {
        let Level { size, filter, .. } = level;
        let edge = trunk_edge(size);
        let top = written.first as u32 / size;
        let leftmost = Trunk {
            face: padded(faces[(top / size) as usize]),
            lobe: Lobe::new(filter),
            size,
            span: level.span,
            edge,
            y: top % size,
            ..Trunk::zeroed()
        };
        trunks.extend((0..size).step_by(edge as usize).map(|x| Trunk {
            x,
            first_texel: row_start + x,
            ..leftmost
        }));
        row_start += written.count as u32;
    }
    trunks
}

#[cfg(test)]
mod registered {
    use super::*;
    use crate::shader_tests::register;

    register!(shader: LEAVES, structs: [LeavesParams, super::super::layout::Cell, Node]);
    register!(shader: REDUCE, structs: [ReduceParams]);
    register!(shader: GATHER_ON_HARDWARE, structs: [GatherParams, Room, Trunk, Lobe, Handover]);
    register!(shader: GATHER_ON_SOFTWARE, structs: []);
}

#[cfg(test)]
#[path = "gpu_tests.rs"]
mod tests;
