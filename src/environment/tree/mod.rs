//! Method `tree`: a fast multipole sum over every source pixel.
//!
//! [`layout`] cuts the source into nested rectangles, [`moments`] sums the light in each, and
//! [`gather`] adds those sums up for each output texel.

pub(crate) mod device;
pub(crate) mod gather;
mod layout;
pub(crate) mod lobe;
pub(crate) mod moments;
mod patches;
pub(crate) mod pixel_grid;

use glam::{Mat3, Vec3};
#[cfg(test)]
pub(crate) use layout::Cell;
use layout::Layout;
pub(super) use lobe::Lobe;
use moments::Node;
pub(super) use patches::trunk_band;

use super::{FaceRow, HdrImage, cost};
use crate::schedule::Rows;
use crate::schedule::lanes::vectorised;
use crate::schedule::pages::Pages;
use crate::{Cost, RunError};

/// A source's light, summed in nested groups.
pub(super) struct Tree {
    nodes: Pages<Node>,
    roots: Vec<u32>,
    /// Left out of the nodes and added to every result, so that a uniform sky comes out exact.
    floor: Vec3,
}

impl Tree {
    pub fn new(
        image: &HdrImage,
        sharpest: f32,
        clamp: f32,
        rows: &Rows<'_>,
    ) -> Result<Self, RunError> {
        let layout = Layout::new(image, sharpest);
        let source =
            moments::Source { image, grid: &layout.grid, clamp, floor: image.floor(clamp) };
        let mut nodes = Pages::zeroed(layout.cells.len())?;
        let mut rest = &mut nodes[..];
        let subtrees = layout.roots.iter().filter_map(|&root| {
            let cells = &layout.cells[root as usize..layout.cells[root as usize].end as usize];
            Some((root, cells, rest.split_off_mut(..cells.len())?))
        });
        let root_cost = image.shape.len() as Cost * cost::TREE_PIXEL / layout.roots.len() as Cost;
        rows.bake(subtrees, |(root, cells, nodes)| {
            vectorised!(simd => moments::sum_subtree(simd, &source, root, cells, nodes));
            root_cost
        })?;
        Ok(Self { nodes, floor: source.floor, roots: layout.roots })
    }

    pub fn fill(&self, lobe: &Lobe, face: Mat3, row: &mut FaceRow<'_>) {
        vectorised!(simd => gather::gather_band(simd, self, lobe, face, row));
    }
}
