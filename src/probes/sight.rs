//! How far a probe sees in each direction.
//!
//! It is kept as nearness: one over a surface's depth along the axis of a cube face. Across a face, the
//! nearness of any plane is linear. So a few samples describe walls exactly, and at a corner or an
//! outline the interpolation errs towards seeing less, which leaks nothing.

use glam::{Vec2, Vec3, Vec4};

use crate::environment::geometry::faces::{FACES, face_towards};

/// The samples along a face's edge, from one border to the other. An odd number puts one on the axis.
pub(super) const EDGE: usize = 9;
pub(super) const SAMPLES: usize = 6 * EDGE * EDGE;

/// The nearness at each sample, face by face and row by row. It is 0 where the probe sees the sky.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Sight(pub [f32; SAMPLES]);

/// The four samples round a direction.
struct Around {
    nearness: Vec4,
    weights: Vec2,
    /// The cosine between the direction and the face's axis.
    slant: f32,
}

/// A sample's face, and its place on that face from -1 to 1.
pub(super) fn sample_place(sample: usize) -> (usize, Vec2) {
    let at = Vec2::new((sample % EDGE) as f32, (sample / EDGE % EDGE) as f32);
    (sample / (EDGE * EDGE), at * (2.0 / (EDGE - 1) as f32) - 1.0)
}

pub(super) fn sample_direction(sample: usize) -> Vec3 {
    let (face, place) = sample_place(sample);
    (FACES[face] * place.extend(1.0)).normalize()
}

impl Sight {
    /// The distance to the first surface along a unit direction. It may be infinite.
    pub fn distance(&self, direction: Vec3) -> f32 {
        let Around { nearness, weights, slant } = self.around(direction);
        let columns =
            Vec2::new(nearness.x, nearness.y).lerp(Vec2::new(nearness.z, nearness.w), weights.y);
        1.0 / ((columns.x + (columns.y - columns.x) * weights.x).max(0.0) * slant)
    }

    /// The least and the most that this distance could be, were there an outline between the samples.
    pub fn bounds(&self, direction: Vec3) -> (f32, f32) {
        let Around { nearness, slant, .. } = self.around(direction);
        (1.0 / (nearness.max_element() * slant), 1.0 / (nearness.min_element() * slant))
    }

    fn around(&self, direction: Vec3) -> Around {
        let (face, point) = face_towards(direction, EDGE as u32 - 1);
        let corner = point.floor().clamp(Vec2::ZERO, Vec2::splat((EDGE - 2) as f32));
        let first = (face * EDGE + corner.y as usize) * EDGE + corner.x as usize;
        Around {
            nearness: [0, 1, EDGE, EDGE + 1].map(|offset| self.0[first + offset]).into(),
            weights: point - corner,
            slant: direction.abs().max_element(),
        }
    }
}
