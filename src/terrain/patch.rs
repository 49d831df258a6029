//! Walking down the tree of chunks without working each one out from its root.

use glam::DVec3;

use super::ChunkId;
use super::chunk::split_flat;

/// A chunk with its corners on the icosahedron's flat face.
#[derive(Debug, Clone, Copy)]
pub(super) struct Patch {
    pub id: ChunkId,
    pub flat: [DVec3; 3],
}

impl Patch {
    pub fn of(id: ChunkId) -> Self {
        Self { id, flat: id.flat_corners() }
    }

    pub fn children(&self) -> impl Iterator<Item = Self> + use<> {
        let ids = self.id.children().into_iter().flatten();
        ids.zip(split_flat(self.flat)).map(|(id, flat)| Self { id, flat })
    }

    /// A disc on the unit sphere that holds it: the centre, and the chord to the rim.
    pub fn disc(&self) -> (DVec3, f64) {
        let middle = self.flat.iter().sum::<DVec3>() / 3.0;
        let length = middle.length();
        // The flat triangle is equilateral, and no point of it is nearer the planet's centre than
        // the face's own middle, so pushing it out to the sphere stretches it by no more than this.
        (middle / length, middle.distance(self.flat[0]) / FACE_DISTANCE)
    }
}

/// From the icosahedron's centre to the middle of a face, φ² / √3, rounded down.
const FACE_DISTANCE: f64 = 1.51;
