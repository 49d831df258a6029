//! Builds and sums the tree on the CPU.

use glam::{Mat3, Vec3};

use super::gather::{Sky, gather_band};
use super::layout::Layout;
use super::lobe::Lobe;
use super::moments::{Node, Source, sum_subtree};
use crate::environment::kernels::face_row::FaceRow;
use crate::environment::plan::cost;
use crate::environment::source::image::HdrImage;
use crate::schedule::Rows;
use crate::schedule::lanes::vectorised;
use crate::schedule::pages::Pages;
use crate::{Cost, RunError};

/// A source's light, summed in nested groups.
pub(crate) struct Tree {
    nodes: Pages<Node>,
    roots: Vec<u32>,
    /// The dimmest colour. It is left out of the nodes and added to every result, so that a uniform
    /// sky comes out exact.
    floor: Vec3,
}

impl Tree {
    pub fn new(
        image: &HdrImage,
        sharpest: f32,
        clamp: f32,
        rows: &Rows<'_>,
    ) -> Result<Self, RunError> {
        let layout = Layout::for_image(image, sharpest);
        let floor = image.floor(clamp);
        let source = Source { image, grid: &layout.grid, clamp, floor };
        let mut nodes = Pages::zeroed(layout.cells.len())?;

        let mut unclaimed = &mut nodes[..];
        let subtrees = layout.subtrees().filter_map(|(root, cells)| {
            Some((root, cells, unclaimed.split_off_mut(..cells.len())?))
        });
        let subtree_cost =
            image.shape.len() as Cost * cost::TREE_PIXEL / layout.roots.len() as Cost;
        rows.bake(subtrees, |(root, cells, nodes)| {
            vectorised!(simd => sum_subtree(simd, &source, root, cells, nodes));
            subtree_cost
        })?;
        Ok(Self { nodes, roots: layout.roots, floor })
    }

    /// Fills a band that is one trunk high.
    pub fn fill(&self, lobe: &Lobe, face: Mat3, span: u32, row: &mut FaceRow<'_>) {
        let sky = Sky { nodes: &self.nodes, roots: &self.roots, floor: self.floor };
        vectorised!(simd => gather_band(simd, &sky, lobe, face, span, row));
    }

    #[cfg(test)]
    pub(super) fn nodes(&self) -> &[Node] {
        &self.nodes
    }
}
