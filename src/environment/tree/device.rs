//! Builds and sums the tree on a device.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{Mat3, Mat4, Vec3, Vec4};
use wgpu::Buffer;

use super::Lobe;
use super::gather::*;
use super::layout::Layout;
use super::moments::{NO_ENERGY, Node};
use super::patches::{FINAL_EDGE, interpolation, points, trunk_edge};
use crate::environment::cube::padded;
use crate::environment::device::source::{Band, SourceWindow};
use crate::environment::{FaceRow, HdrImage, Texel, cost};
use crate::gpu::{Job, Shader, shader, shared_struct};
use crate::{Cost, RunError};

const NODE_CONSTANTS: &[(&str, f64)] = &[("NO_ENERGY", NO_ENERGY as f64)];
const GATHER_CONSTANTS: &[(&str, f64)] = &[
    ("FINAL_EDGE", FINAL_EDGE as f64),
    ("TOLERANCE", TOLERANCE as f64),
    ("DARKEST", DARKEST as f64),
    ("SHAPE_ERROR", SHAPE_ERROR as f64),
    ("COLOUR_ERROR", COLOUR_ERROR as f64),
    ("HORIZON_ERROR", HORIZON_ERROR as f64),
    ("CURVE_ERROR", CURVE_ERROR as f64),
    ("KINK_ERROR", KINK_ERROR as f64),
    ("FOURTH_ORDER", FOURTH_ORDER as f64),
    ("MOST_DEFERRED", MOST_DEFERRED as f64),
    ("SIBLING_ROOM", SIBLING_ROOM as f64),
    ("MOST_STEPS", MOST_STEPS as f64),
];

pub(crate) const LEAVES: Shader =
    shader!("leaves", uses ["source", "node", "moments"], overrides [NODE_CONSTANTS]);
pub(crate) const REDUCE: Shader =
    shader!("reduce", uses ["node", "moments"], overrides [NODE_CONSTANTS]);
pub(crate) const GATHER: Shader =
    shader!("gather", uses ["node"], overrides [NODE_CONSTANTS, GATHER_CONSTANTS]);

shared_struct! {
    pub(crate) struct LeavesParams {
        source: SourceWindow,
        floor: Vec3,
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
    pub(crate) struct GatherParams {
        /// For a patch that is not final, then for one that is.
        points: [Vec4; 2],
        /// The same, each for the lower and the upper half.
        interpolation: [Mat4; 4],
        floor: Vec3,
        depth: u32,
        count: u32,
        padding_a: u32,
        padding_b: u32,
        padding_c: u32,
    }
}

shared_struct! {
    pub(crate) struct Trunk {
        face: [Vec4; 3],
        lobe: Lobe,
        size: u32,
        edge: u32,
        x: u32,
        y: u32,
        /// Where its top left texel is in the output buffer.
        first_texel: u32,
        padding_a: u32,
        padding_b: u32,
        padding_c: u32,
    }
}

shared_struct! {
    /// What a patch hands to its quarters; the deferred nodes are in a buffer of their own.
    pub(crate) struct Handover {
        sums: [Vec4; 12],
        /// The energy of the whole sky.
        total: f32,
        count: u32,
        settled: u32,
        padding: u32,
    }
}

/// A tree whose nodes are on the device.
pub(in crate::environment) struct DeviceTree {
    layout: Layout,
    floor: Vec3,
    /// The cells of each height, as ranges of `order`.
    heights: Vec<Range<u32>>,
    order: Buffer,
    cells: Buffer,
    rows: Buffer,
    columns: Buffer,
    nodes: Buffer,
}

/// A band of trunks, with its lobe and its face.
pub(in crate::environment) type TrunkRow<'a> = (FaceRow<'a>, Lobe, Mat3);

impl DeviceTree {
    pub fn new(job: &Job<'_>, image: &HdrImage, sharpest: f32, clamp: f32) -> Self {
        let layout = Layout::new(image, sharpest);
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
            floor: image.floor(clamp),
            heights: heights.collect(),
            order: job.upload("cell order", &by_height.concat()),
            cells: job.upload("cells", &layout.cells),
            rows: job.upload("grid rows", &layout.grid.rows),
            columns: job.upload("grid columns", &layout.grid.columns),
            nodes: job.storage::<Node>("nodes", layout.cells.len()),
            layout,
        }
    }

    /// Adds one band of the source to the leaves.
    pub fn add_band(&self, job: &mut Job<'_>, band: &Band) -> Result<(), RunError> {
        let params =
            LeavesParams { source: band.window, floor: self.floor, count: self.heights[0].end };
        let buffers =
            [&band.pixels, &self.order, &self.cells, &self.rows, &self.columns, &self.nodes];
        job.dispatch(&LEAVES, &params, &buffers, params.count as usize)?;
        job.spent(band.window.pixel_count() as Cost * cost::TREE_PIXEL)
    }

    /// Sums the leaves up to the roots, then fills `rows`.
    pub fn gather<'a>(
        &self,
        job: &mut Job<'a>,
        mut rows: Vec<TrunkRow<'a>>,
    ) -> Result<(), RunError> {
        for cells in &self.heights[1..] {
            let params = ReduceParams { first: cells.start, count: cells.len() as u32 };
            job.dispatch(&REDUCE, &params, &[&self.order, &self.cells, &self.nodes], cells.len())?;
        }

        // Largest first, so that the trunks which reach any depth are a prefix of their batch.
        rows.sort_by_key(|(row, ..)| std::cmp::Reverse(row.size));
        let most_texels = ((job.gpu().slice_cost() / cost::TREE_TEXEL) as usize)
            .min(Job::BAND_BYTES / size_of::<Texel>());
        let mut rows = rows.into_iter().peekable();
        while let Some(first) = rows.next() {
            let mut texels = first.0.texels.len();
            let mut batch = vec![first];
            while let Some(next) =
                rows.next_if(|(row, ..)| texels + row.texels.len() <= most_texels)
            {
                texels += next.0.texels.len();
                batch.push(next);
            }
            let output = job.storage::<Texel>("gathered texels", texels);
            self.gather_trunks(job, &trunks(&batch), &output)?;
            job.read_back(
                &output,
                batch.into_iter().map(|(row, ..)| bytemuck::cast_slice_mut(row.texels)).collect(),
            );
            job.spent(texels as Cost * cost::TREE_TEXEL)?;
        }
        Ok(())
    }

    /// One dispatch for each depth, over the patches of all the trunks at once.
    fn gather_trunks(
        &self,
        job: &mut Job<'_>,
        trunks: &[Trunk],
        output: &Buffer,
    ) -> Result<(), RunError> {
        let patches = |depth: u32| {
            trunks.iter().filter(|trunk| trunk.edge >> depth >= FINAL_EDGE).count() << (2 * depth)
        };
        let trunk_buffer = job.upload("trunks", trunks);
        let roots = Handover { count: self.layout.roots.len() as u32, ..Handover::zeroed() };
        let mut parents =
            [job.upload("root handover", &[roots]), job.upload("roots", &self.layout.roots)];
        for depth in (0..).take_while(|&depth| patches(depth) > 0) {
            let params = GatherParams {
                points: [false, true].map(points),
                interpolation: [(false, 0), (false, 1), (true, 0), (true, 1)]
                    .map(|(is_final, half)| interpolation(is_final, half)),
                floor: self.floor,
                depth,
                count: patches(depth) as u32,
                ..GatherParams::zeroed()
            };
            let handing_over = patches(depth + 1) / 4;
            let own = [
                job.storage::<Handover>("handovers", handing_over),
                job.storage::<u32>("deferred nodes", handing_over * MOST_DEFERRED),
            ];
            let buffers =
                [&self.nodes, &trunk_buffer, &parents[0], &parents[1], &own[0], &own[1], output];
            job.dispatch(&GATHER, &params, &buffers, patches(depth))?;
            parents = own;
        }
        Ok(())
    }
}

fn trunks(rows: &[TrunkRow<'_>]) -> Vec<Trunk> {
    let (mut trunks, mut row_start) = (Vec::new(), 0);
    for (row, lobe, face) in rows {
        let (size, edge) = (row.size, trunk_edge(row.size));
        let first = Trunk {
            face: padded(*face),
            lobe: *lobe,
            size,
            edge,
            y: row.rows().start as u32,
            ..Trunk::zeroed()
        };
        trunks.extend((0..size).step_by(edge as usize).map(|x| Trunk {
            x,
            first_texel: row_start + x,
            ..first
        }));
        row_start += row.texels.len() as u32;
    }
    trunks
}
