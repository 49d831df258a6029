//! Builds and sums the tree on a device.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{Mat3, Mat4, Vec3, Vec4};
use wgpu::Buffer;

use super::Lobe;
use super::gather::*;
use super::layout::Layout;
use super::moments::{NO_ENERGY, Node};
use super::patches::{FINAL_EDGE, interpolation, points, trunk_band, trunk_edge};
use crate::environment::cube::{padded, texel_count};
use crate::environment::device::passes::{Piece, Runner, Span, Work};
use crate::environment::device::source::{Band, SourceWindow};
use crate::environment::image::Shape;
use crate::environment::recipe::Level;
use crate::environment::{HdrImage, Texel, cost};
use crate::gpu::{Dispatch, Job, Shader, shader, shared_struct};
use crate::{Cost, Gpu, RunError};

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

pub(crate) const LEAVES: Shader = shader!("environment/tree/leaves", uses ["environment/source", "environment/tree/node", "environment/tree/moments"], overrides [NODE_CONSTANTS]);
pub(crate) const REDUCE: Shader = shader!("environment/tree/reduce", uses ["environment/tree/node", "environment/tree/moments"], overrides [NODE_CONSTANTS]);
pub(crate) const GATHER: Shader = shader!("environment/tree/gather", uses ["environment/tree/node"], overrides [NODE_CONSTANTS, GATHER_CONSTANTS]);

shared_struct! {
    pub(crate) struct LeavesParams {
        source: SourceWindow,
        floor: Vec3,
        first: u32,
        count: u32,
        padding_a: u32,
        padding_b: u32,
        padding_c: u32,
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

/// A band of trunks across one face.
struct TrunkRow {
    span: Span,
    level: Level,
}

impl DeviceTree {
    pub fn new(gpu: &Gpu, image: &HdrImage, sharpest: f32, clamp: f32) -> Self {
        Self::with_layout(gpu, Layout::new(image, sharpest), image.floor(clamp))
    }

    /// For pixels that are not known yet.
    pub fn for_shape(gpu: &Gpu, shape: Shape, sharpest: f32) -> Self {
        Self::with_layout(gpu, Layout::for_shape(shape, sharpest, |_, _, _| false), Vec3::ZERO)
    }

    fn with_layout(gpu: &Gpu, layout: Layout, floor: Vec3) -> Self {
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
            floor,
            heights: heights.collect(),
            order: gpu.upload("cell order", &by_height.concat()),
            cells: gpu.upload("cells", &layout.cells),
            rows: gpu.upload("grid rows", &layout.grid.rows),
            columns: gpu.upload("grid columns", &layout.grid.columns),
            nodes: gpu.storage::<Node>("nodes", layout.cells.len()),
            layout,
        }
    }

    /// Adds one band of the source to the leaves.
    pub fn add_band(&self, runner: &mut dyn Runner, band: &Band) -> Result<(), RunError> {
        let (leaves, cost) =
            (self.heights[0].end, band.window.pixel_count() as Cost * cost::TREE_PIXEL);
        let parts = cost.div_ceil(runner.budget());
        let most = leaves.div_ceil(parts as u32);
        let buffers =
            [&band.pixels, &self.order, &self.cells, &self.rows, &self.columns, &self.nodes];
        for first in (0..leaves).step_by(most as usize) {
            let (source, count) = (band.window, most.min(leaves - first));
            let params =
                LeavesParams { source, floor: self.floor, first, count, ..Zeroable::zeroed() };
            let dispatches = vec![runner.gpu().bind(&LEAVES, &params, &buffers, count as usize)?];
            runner.run(Work { dispatches, cost: cost / parts, finishes: None })?;
        }
        Ok(())
    }

    /// Sums the leaves up to the roots, then fills `levels`, each of which has its place in the recipe.
    pub fn gather(
        &self,
        runner: &mut dyn Runner,
        faces: &[Mat3; 6],
        mut levels: Vec<(usize, Level)>,
    ) -> Result<(), RunError> {
        let reduce = |cells: &Range<u32>| {
            let params = ReduceParams { first: cells.start, count: cells.len() as u32 };
            runner.gpu().bind(
                &REDUCE,
                &params,
                &[&self.order, &self.cells, &self.nodes],
                cells.len(),
            )
        };
        let dispatches = self.heights[1..].iter().map(reduce).collect::<Result<_, _>>()?;
        runner.run(Work { dispatches, cost: 0, finishes: None })?;

        // Largest first, so that the trunks which reach any depth are a prefix of their batch.
        levels.sort_by_key(|(_, level)| std::cmp::Reverse(level.size));
        let rows = levels.into_iter().flat_map(|(place, level)| {
            let count = trunk_band(level.size);
            let row =
                move |first| TrunkRow { span: Span { level: Some(place), first, count }, level };
            (0..texel_count(level.size)).step_by(count).map(row)
        });
        let most_texels = ((runner.budget() / cost::TREE_TEXEL) as usize)
            .min(Job::BAND_BYTES / size_of::<Texel>());
        let mut rows = rows.peekable();
        while let Some(first) = rows.next() {
            let mut count = first.span.count;
            let mut batch = vec![first];
            while let Some(next) = rows.next_if(|row| count + row.span.count <= most_texels) {
                count += next.span.count;
                batch.push(next);
            }
            let texels = runner.gpu().storage::<Texel>("gathered texels", count);
            let joined =
                |rows: &[TrunkRow]| Span { count: rows.len() * rows[0].span.count, ..rows[0].span };
            let spans = batch.chunk_by(|a, b| a.span.level == b.span.level).map(joined).collect();
            runner.run(Work {
                dispatches: self.gather_trunks(runner.gpu(), &trunks(&batch, faces), &texels)?,
                cost: count as Cost * cost::TREE_TEXEL,
                finishes: Some(Piece { texels, spans }),
            })?;
        }
        Ok(())
    }

    /// One dispatch for each depth, over the patches of all the trunks at once.
    fn gather_trunks(
        &self,
        gpu: &Gpu,
        trunks: &[Trunk],
        output: &Buffer,
    ) -> Result<Vec<Dispatch>, RunError> {
        let mut dispatches = Vec::new();
        let patches = |depth: u32| {
            trunks.iter().filter(|trunk| trunk.edge >> depth >= FINAL_EDGE).count() << (2 * depth)
        };
        let trunk_buffer = gpu.upload("trunks", trunks);
        let roots = Handover { count: self.layout.roots.len() as u32, ..Handover::zeroed() };
        let mut parents =
            [gpu.upload("root handover", &[roots]), gpu.upload("roots", &self.layout.roots)];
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
                gpu.storage::<Handover>("handovers", handing_over),
                gpu.storage::<u32>("deferred nodes", handing_over * MOST_DEFERRED),
            ];
            let buffers =
                [&self.nodes, &trunk_buffer, &parents[0], &parents[1], &own[0], &own[1], output];
            dispatches.push(gpu.bind(&GATHER, &params, &buffers, patches(depth))?);
            parents = own;
        }
        Ok(dispatches)
    }
}

fn trunks(rows: &[TrunkRow], faces: &[Mat3; 6]) -> Vec<Trunk> {
    let (mut trunks, mut row_start) = (Vec::new(), 0);
    for &TrunkRow { span, level: Level { size, filter, .. } } in rows {
        let (edge, top) = (trunk_edge(size), span.first as u32 / size);
        let first = Trunk {
            face: padded(faces[(top / size) as usize]),
            lobe: Lobe::new(filter),
            size,
            edge,
            y: top % size,
            ..Trunk::zeroed()
        };
        trunks.extend((0..size).step_by(edge as usize).map(|x| Trunk {
            x,
            first_texel: row_start + x,
            ..first
        }));
        row_start += span.count as u32;
    }
    trunks
}
