//! Which ground must be solid, so that no body near an anchor falls through.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::geometry::{ROOT_EDGE, depth_of_edge};
use super::patch::Patch;
use super::{ChunkId, Streamer};

/// Far from every anchor, a cell may grow to this share of its distance. That is a little finer than
/// the drawn ground there, and lets the number of chunks grow only as the distance's logarithm.
const CELL_PER_DISTANCE: f64 = 1.0 / 64.0;

/// The ground is solid this many metres round the point under an anchor, however high the anchor is.
const UNDERFOOT: f64 = 3.0;
/// A place counts as solid if the ground is so for this many metres round it, which holds a person.
const FOOTPRINT: f64 = 1.0;
/// An anchor may move this many metres before the chunks are chosen again.
const SLACK: f64 = 1.0;

/// A small memory budget still allows this many solid chunks: those of several anchors.
const LEAST_ALLOWANCE: usize = 1024;

/// A point that the ground is kept solid round.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Anchor {
    /// In the planet's space.
    pub position: DVec3,
    /// How far round it, in metres.
    pub distance: f64,
}

/// A disc on the unit sphere.
#[derive(Debug, Clone, Copy)]
struct Disc {
    centre: DVec3,
    reach: f64,
}

/// All that the choice of chunks depends on, but for the anchors.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
struct Rules {
    radius: f64,
    chunk_res: u32,
    deepest: u8,
    allowance: usize,
}

/// The chunks to build collision from. Pin them in a [`Demand`](super::Demand), and make a body of each
/// with [`ChunkGrid::solid_mesh`](super::ChunkGrid::solid_mesh) once it has a surface.
#[derive(Debug, Default)]
pub struct SolidGround {
    rules: Rules,
    discs: Vec<Disc>,
    chunks: Vec<ChunkId>,
    lookup: FxHashSet<ChunkId>,
    share: Option<f64>,
}

impl SolidGround {
    /// Follows the anchors, with triangles whose edges are about `cell_size` metres near them.
    pub fn update(&mut self, anchors: &[Anchor], cell_size: f64, streamer: &Streamer) {
        let settings = streamer.settings();
        let chunk_edge = cell_size * f64::from(settings.chunk_res);
        let rules = Rules {
            radius: settings.radius,
            chunk_res: settings.chunk_res,
            deepest: depth_of_edge(chunk_edge / settings.radius).min(settings.max_depth),
            allowance: settings.most_chunks().max(LEAST_ALLOWANCE),
        };
        let discs: Vec<_> =
            anchors.iter().filter_map(|anchor| Disc::under(anchor, streamer)).collect();
        let has_stayed = |(old, new): (&Disc, &Disc)| {
            old.reach == new.reach && old.centre.distance(new.centre) * rules.radius < SLACK
        };
        if rules == self.rules
            && discs.len() == self.discs.len()
            && self.discs.iter().zip(&discs).all(has_stayed)
        {
            return;
        }

        let mut share = 1.0;
        let mut found = loop {
            match rules.cover(&discs, share) {
                Some(found) => break found,
                None => share /= 2.0,
            }
        };
        found.sort_unstable();
        self.chunks = found.into_iter().map(|(_, id)| id).collect();
        self.lookup = self.chunks.iter().copied().collect();
        self.share = (share < 1.0).then_some(share);
        self.rules = rules;
        self.discs = discs;
    }

    /// Nearest to an anchor first. None overlaps another.
    pub fn chunks(&self) -> &[ChunkId] {
        &self.chunks
    }

    /// Whether it is one of those.
    pub fn contains(&self, id: ChunkId) -> bool {
        self.lookup.contains(&id)
    }

    /// The share of the anchors' distances that is kept, if the memory budget has no room for the whole.
    pub fn shortfall(&self) -> Option<f64> {
        self.share
    }

    /// Whether a body may be dropped at a position, given the chunks that have collision now. One that
    /// is about to give way to much finer ground does not count, since that could rise past the body.
    pub fn is_solid_at(&self, position: DVec3, has_body: impl Fn(ChunkId) -> bool) -> bool {
        let Some(up) = position.try_normalize() else { return false };
        let (east, north) = up.any_orthonormal_pair();
        [DVec3::ZERO, east, -east, north, -north].into_iter().all(|away| {
            let direction = up + away * (FOOTPRINT / self.rules.radius);
            let finest = ChunkId::towards(direction, self.rules.deepest);
            let ancestors = || std::iter::successors(Some(finest), |id| id.parent());
            let wanted = ancestors().find(|&id| self.contains(id));
            let built = ancestors().find(|&id| has_body(id));
            wanted.zip(built).is_some_and(|(wanted, built)| built.depth() + 1 >= wanted.depth())
        })
    }
}

impl Disc {
    /// `None` for an anchor that has no direction or no distance.
    fn under(anchor: &Anchor, streamer: &Streamer) -> Option<Self> {
        let centre = anchor.position.try_normalize().filter(|_| anchor.distance > 0.0)?;
        let radius = streamer.settings().radius;
        let ground = streamer.ground_radius_at(centre).unwrap_or(radius);
        let is_near = anchor.position.length() - ground <= anchor.distance;
        let metres = if is_near { anchor.distance.max(UNDERFOOT) } else { UNDERFOOT };
        Some(Self { centre, reach: (metres + SLACK) / radius })
    }
}

impl Rules {
    /// The chunks over this share of each disc, with the bits of their distances, which sort as the
    /// distances do. `None` if they are too many and a smaller share would help.
    fn cover(&self, discs: &[Disc], share: f64) -> Option<Vec<(u64, ChunkId)>> {
        let least_reach = (UNDERFOOT + SLACK) / self.radius;
        // No chord is longer than 2.
        let shrink =
            |disc: &Disc| Disc { reach: (disc.reach.min(2.0) * share).max(least_reach), ..*disc };
        let mut discs: Vec<_> = discs.iter().map(shrink).collect();
        let can_shrink = discs.iter().any(|disc| disc.reach > least_reach);
        let most = if can_shrink { self.allowance } else { usize::MAX };
        let mut found = Vec::new();
        for root in ChunkId::all_at(0) {
            self.descend(Patch::of(root), &mut discs, most, &mut found);
        }
        (found.len() <= most).then_some(found)
    }

    fn descend(
        &self,
        patch: Patch,
        discs: &mut [Disc],
        most: usize,
        found: &mut Vec<(u64, ChunkId)>,
    ) {
        let (centre, reach) = patch.disc();
        // The discs that touch it are moved to the front, and only those go on to its children.
        let mut touching = 0;
        let mut nearest = f64::MAX;
        for index in 0..discs.len() {
            let distance = discs[index].centre.distance(centre);
            if distance - reach <= discs[index].reach {
                nearest = nearest.min(distance);
                discs.swap(touching, index);
                touching += 1;
            }
        }
        if touching == 0 || found.len() > most {
            return;
        }
        let depth = patch.id.depth();
        let cell = ROOT_EDGE / (1u64 << depth) as f64 / f64::from(self.chunk_res);
        if depth >= self.deepest || cell <= CELL_PER_DISTANCE * (nearest - reach) {
            return found.push((nearest.to_bits(), patch.id));
        }
        for child in patch.children() {
            self.descend(child, &mut discs[..touching], most, found);
        }
    }
}
