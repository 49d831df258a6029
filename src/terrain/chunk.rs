//! Addressing: the twenty faces of an icosahedron, each split into four, again and again.

use glam::{DVec2, DVec3, dvec3};

use super::geometry::{Corners, corner_weights};

/// The golden ratio. An icosahedron's vertices are (0, ±1, ±φ) and its cyclic permutations.
const PHI: f64 = std::f64::consts::GOLDEN_RATIO;

#[rustfmt::skip]
const VERTICES: [DVec3; 12] = [
    dvec3(-1.0, PHI, 0.0), dvec3(1.0, PHI, 0.0), dvec3(-1.0, -PHI, 0.0), dvec3(1.0, -PHI, 0.0),
    dvec3(0.0, -1.0, PHI), dvec3(0.0, 1.0, PHI), dvec3(0.0, -1.0, -PHI), dvec3(0.0, 1.0, -PHI),
    dvec3(PHI, 0.0, -1.0), dvec3(PHI, 0.0, 1.0), dvec3(-PHI, 0.0, -1.0), dvec3(-PHI, 0.0, 1.0),
];

/// The chunks of depth 0: one for each face of the icosahedron.
pub(super) const ROOT_COUNT: usize = 20;

/// Each face's vertices, anticlockwise seen from outside.
#[rustfmt::skip]
const FACES: [[usize; 3]; ROOT_COUNT] = [
    [0, 11, 5], [0, 5, 1], [0, 1, 7], [0, 7, 10], [0, 10, 11], [1, 5, 9], [5, 11, 4], [11, 10, 2], [10, 7, 6], [7, 1, 8],
    [3, 9, 4], [3, 4, 2], [3, 2, 6], [3, 6, 8], [3, 8, 9], [4, 9, 5], [2, 4, 11], [6, 2, 10], [8, 6, 7], [9, 8, 1],
];

/// A triangle of the planet. Ids sort coarse first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChunkId {
    depth: u8,
    face: u8,
    path: u64,
}

impl ChunkId {
    /// The deepest chunk that has an id; its path takes 62 bits. Handles stop at
    /// [`MAX_HANDLE_DEPTH`](super::MAX_HANDLE_DEPTH).
    pub const MAX_DEPTH: u8 = 31;

    /// `None` for a face above 19, a depth above [`MAX_DEPTH`](Self::MAX_DEPTH), or path bits beyond the depth.
    pub fn new(face: u8, depth: u8, path: u64) -> Option<Self> {
        (usize::from(face) < FACES.len() && depth <= Self::MAX_DEPTH && path >> (2 * depth) == 0)
            .then_some(Self { depth, face, path })
    }

    /// Every chunk of one depth, face by face. Depth 0 gives the twenty roots.
    pub fn all_at(depth: u8) -> impl Iterator<Item = Self> {
        (0..FACES.len() as u8)
            .flat_map(move |face| (0..).map_while(move |path| Self::new(face, depth, path)))
    }

    /// The root that a direction passes through.
    pub fn root_towards(direction: DVec3) -> Self {
        let root = |face| Self { depth: 0, face, path: 0 };
        let closeness = |id: &Self| id.flat_corners().iter().sum::<DVec3>().dot(direction);
        Self::all_at(0).max_by(|a, b| closeness(a).total_cmp(&closeness(b))).unwrap_or(root(0))
    }

    /// The child that a direction through this chunk passes through.
    pub fn child_towards(self, direction: DVec3) -> Option<Self> {
        let weights = corner_weights(self.flat_corners(), direction);
        let corner = weights.max_position();
        let children @ [.., middle] = self.children()?;
        // A corner's child reaches to the midpoints, where that corner's weight is ½.
        Some(if weights[corner] > 0.5 { children[corner] } else { middle })
    }

    /// The chunk of this depth, or of [`MAX_DEPTH`](Self::MAX_DEPTH), that a direction passes through.
    pub fn towards(direction: DVec3, depth: u8) -> Self {
        let mut id = Self::root_towards(direction);
        let mut weights = corner_weights(id.flat_corners(), direction);
        while id.depth < depth.min(Self::MAX_DEPTH) {
            let corner = weights.max_position();
            let child = if weights[corner] > 0.5 { corner } else { 3 };
            // The same point's weights on that child's corners.
            weights = match child {
                3 => 1.0 - 2.0 * dvec3(weights.z, weights.x, weights.y),
                _ => 2.0 * weights - DVec3::AXES[corner],
            };
            id = Self { depth: id.depth + 1, path: 4 * id.path + child as u64, ..id };
        }
        id
    }

    /// Whether one of the two contains the other.
    pub fn overlaps(self, other: Self) -> bool {
        self.ancestor_at(other.depth) == other.ancestor_at(self.depth)
    }

    /// Where a point of this chunk lies on its parent's tile. A root gives the point back.
    pub fn uv_in_parent(self, uv: DVec2) -> DVec2 {
        if self.depth == 0 {
            return uv;
        }
        let [a, b, c] = split_flat([DVec3::ZERO, DVec3::X, DVec3::Y])[self.path as usize % 4];
        (a + (b - a) * uv.x + (c - a) * uv.y).truncate()
    }

    /// From 0 to 19.
    pub fn face(self) -> u8 {
        self.face
    }

    /// 0 for a whole face.
    pub fn depth(self) -> u8 {
        self.depth
    }

    /// Two bits a level: child k has 4 times its parent's path, plus k.
    pub fn path(self) -> u64 {
        self.path
    }

    /// `None` for a root.
    pub fn parent(self) -> Option<Self> {
        Some(Self { depth: self.depth.checked_sub(1)?, path: self.path / 4, ..self })
    }

    /// The chunk above this one at `depth`, or this one if it is no deeper.
    pub fn ancestor_at(self, depth: u8) -> Self {
        Self {
            depth: self.depth.min(depth),
            path: self.path >> (2 * self.depth.saturating_sub(depth)),
            ..self
        }
    }

    /// The children at corners 0, 1 and 2, then the middle one. `None` at [`MAX_DEPTH`](Self::MAX_DEPTH).
    pub fn children(self) -> Option<[Self; 4]> {
        (self.depth < Self::MAX_DEPTH).then(|| {
            [0, 1, 2, 3].map(|k| Self { depth: self.depth + 1, path: 4 * self.path + k, ..self })
        })
    }

    /// The corners on the unit sphere.
    pub fn corners(self) -> Corners {
        Corners(self.flat_corners().map(DVec3::normalize))
    }

    /// Midpoints are taken on the flat face; only the final corners are pushed out.
    pub(super) fn flat_corners(self) -> [DVec3; 3] {
        let face = FACES[usize::from(self.face)].map(|vertex| VERTICES[vertex]);
        let child = |flat, level: u8| split_flat(flat)[(self.path >> (2 * level)) as usize % 4];
        (0..self.depth).rev().fold(face, child)
    }
}

/// The corners of a flat triangle's four children.
#[inline]
pub(super) fn split_flat([a, b, c]: [DVec3; 3]) -> [[DVec3; 3]; 4] {
    let ab = a.midpoint(b);
    let bc = b.midpoint(c);
    let ca = c.midpoint(a);
    [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
}
