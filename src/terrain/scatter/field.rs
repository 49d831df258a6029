//! Which cells of a layer are needed, and the instances of those that are baked.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::layer::{Instance, ScatterLayer};
use crate::terrain::edits::{Area, PlacedEdits};
use crate::terrain::patch::Patch;
use crate::terrain::{Anchor, ChunkId, Edits, Streamer, TerrainError};

/// The cells are chosen again when an anchor has moved by this share of its distance.
const SLACK: f64 = 0.05;

#[derive(Debug, Default)]
struct Cell {
    instances: Vec<Instance>,
    /// The number of the request whose answer it waits for or has. `None` if one is due.
    request: Option<u64>,
    is_answered: bool,
}

/// One layer's instances round some points. Like a [`Streamer`], it only says what to bake: take each
/// [request](Self::next_request), find the ground at its [spots](ScatterLayer::spots), and
/// [store](Self::store) the [instances](ScatterLayer::instances).
#[derive(Debug)]
pub struct ScatterField {
    layer: ScatterLayer,
    edits: PlacedEdits,
    anchors: Vec<Anchor>,
    /// Nearest first.
    wanted: Vec<ChunkId>,
    cells: FxHashMap<ChunkId, Cell>,
    requests: u64,
}

impl ScatterField {
    /// A field with no cell yet, on a planet of this radius.
    pub fn new(layer: ScatterLayer, radius: f64) -> Result<Self, TerrainError> {
        layer.check()?;
        let edits = PlacedEdits { edits: Edits::default(), radius };
        Ok(Self {
            layer,
            edits,
            anchors: Vec::new(),
            wanted: Vec::new(),
            cells: FxHashMap::default(),
            requests: 0,
        })
    }

    /// Its rules.
    pub fn layer(&self) -> &ScatterLayer {
        &self.layer
    }

    /// Keeps the cells within each anchor's distance, and follows the streamer's edits. Returns the
    /// cells that it has dropped.
    pub fn update(&mut self, anchors: &[Anchor], streamer: &Streamer) -> Vec<ChunkId> {
        let edits = PlacedEdits { edits: streamer.edits().clone(), radius: self.edits.radius };
        let changes = self.edits.changes_to(&edits);
        if !changes.is_empty() {
            self.edits = edits;
            self.outdate(|area| changes.touch(area));
        }

        let is_near_ground = |anchor: &&Anchor| {
            let ground = streamer.ground_radius_at(anchor.position);
            ground.is_some_and(|ground| anchor.position.length() - ground < anchor.distance)
        };
        let anchors: Vec<_> = anchors.iter().filter(is_near_ground).copied().collect();
        let has_stayed = |(old, new): (&Anchor, &Anchor)| {
            old.distance == new.distance
                && old.position.distance(new.position) < SLACK * new.distance
        };
        if anchors.len() == self.anchors.len() && self.anchors.iter().zip(&anchors).all(has_stayed)
        {
            return Vec::new();
        }
        self.anchors = anchors;
        self.wanted = self.cells_in_reach();
        let mut dropped = std::mem::take(&mut self.cells);
        self.cells =
            self.wanted.iter().map(|&id| (id, dropped.remove(&id).unwrap_or_default())).collect();
        dropped.into_keys().collect()
    }

    /// The ground has changed within `angle` radians of a unit direction. The instances there stay
    /// until new ones are stored.
    pub fn invalidate_region(&mut self, direction: DVec3, angle: f64) {
        self.outdate(|area| area.centre.distance(direction) - area.reach <= angle);
    }

    /// The nearest cell that is due, with a number to store its answer under.
    pub fn next_request(&mut self) -> Option<(ChunkId, u64)> {
        let id = *self.wanted.iter().find(|id| self.cells[id].request.is_none())?;
        self.requests += 1;
        self.cells.get_mut(&id)?.request = Some(self.requests);
        Some((id, self.requests))
    }

    /// Takes an answer, unless its cell has been dropped or edited since. Returns whether it did.
    pub fn store(&mut self, (id, number): (ChunkId, u64), instances: Vec<Instance>) -> bool {
        let cell = self.cells.get_mut(&id).filter(|cell| cell.request == Some(number));
        cell.map(|cell| *cell = Cell { instances, request: Some(number), is_answered: true })
            .is_some()
    }

    /// Whether every cell has its present instances.
    pub fn is_complete(&self) -> bool {
        self.cells.values().all(|cell| cell.is_answered)
    }

    /// A cell's instances.
    pub fn instances(&self, id: ChunkId) -> &[Instance] {
        self.cells.get(&id).map_or(&[], |cell| &cell.instances)
    }

    /// The instances within an anchor's distance, each with its cell and its index there.
    pub fn instances_near(&self, anchor: Anchor) -> impl Iterator<Item = (ChunkId, usize)> {
        let cells = self
            .wanted
            .iter()
            .filter(move |&&id| self.gap(&Patch::of(id), &anchor) <= anchor.distance);
        cells.flat_map(move |&id| {
            let is_near = move |(_, instance): &(usize, &Instance)| {
                instance.position.distance(anchor.position) <= anchor.distance
            };
            self.instances(id).iter().enumerate().filter(is_near).map(move |(index, _)| (id, index))
        })
    }

    fn outdate(&mut self, is_changed: impl Fn(Area) -> bool) {
        for (&id, cell) in &mut self.cells {
            let (centre, reach) = Patch::of(id).disc();
            if is_changed(Area { centre, reach, texel_angle: 0.0 }) {
                cell.request = None;
                cell.is_answered = false;
            }
        }
    }

    /// At most the metres along the ground from an anchor to a patch.
    fn gap(&self, patch: &Patch, anchor: &Anchor) -> f64 {
        let (centre, reach) = patch.disc();
        (centre.distance(anchor.position.normalize()) - reach).max(0.0) * self.edits.radius
    }

    fn cells_in_reach(&self) -> Vec<ChunkId> {
        let depth = self.layer.cell_depth(self.edits.radius);
        let mut found = Vec::new();
        let mut patches: Vec<_> = ChunkId::all_at(0).map(Patch::of).collect();
        while let Some(patch) = patches.pop() {
            let gap_to = |anchor: &Anchor| {
                let gap = self.gap(&patch, anchor);
                (gap <= anchor.distance * (1.0 + SLACK)).then_some(gap.to_bits())
            };
            match self.anchors.iter().filter_map(gap_to).min() {
                Some(gap) if patch.id.depth() == depth => found.push((gap, patch.id)),
                Some(_) => patches.extend(patch.children()),
                None => {}
            }
        }
        found.sort_unstable();
        found.into_iter().map(|(_, id)| id).collect()
    }
}
