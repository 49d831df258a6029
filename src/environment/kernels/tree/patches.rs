//! How an output face is cut into patches, and how light is interpolated within one.
//!
//! A patch is a square of texels. The largest are the trunks, and each is cut into quarters again and
//! again until they are final. Whatever its size, a patch sums smooth light at only 4 x 4 points.

use std::f32::consts::PI;

use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

/// A patch with at most this edge, in texels, is final. Its quarters would have as many points as
/// texels, so it adds what is left at each texel instead.
pub(super) const FINAL_EDGE: u32 = 8;
/// A wider trunk is near to so much of the sky that it could add next to nothing.
const TRUNKS_ACROSS: u32 = 4;

pub(super) fn trunk_edge(size: u32) -> u32 {
    (size / TRUNKS_ACROSS).max(1)
}

/// The texels in one row of trunks.
pub(crate) fn trunk_band(size: u32) -> usize {
    (size * trunk_edge(size)) as usize
}

/// Where a patch's points lie along either axis, from -1 to 1. These are Chebyshev's points, which
/// keep a cubic's error even.
pub(super) fn points() -> Vec4 {
    Vec4::new(0.5, 1.5, 2.5, 3.5).map(|step| -(step * PI / 4.0).cos())
}

/// Takes `(1, t, t², t³)` to the weight of each point in the cubic's value at `t`.
pub(super) fn cubic_basis() -> Mat4 {
    Mat4::from_cols_array_2d(&points().to_array().map(|t| [1.0, t, t * t, t * t * t])).inverse()
}

/// A patch on the sphere. The twin of `place_patch` in `gather.wgsl`.
pub(super) struct Patch {
    /// In texels.
    pub edge: u32,
    /// On its face, which runs from -1 to 1.
    pub middle: Vec2,
    pub half_width: f32,
    /// The direction of its middle.
    pub centre: Vec3,
    /// Light is summed at no direction farther than this from the centre.
    pub radius: f32,
}

impl Patch {
    #[inline(always)]
    pub fn new(face: Mat3, span: u32, corner: UVec2, edge: u32) -> Self {
        let middle = (2 * corner + edge).as_vec2() / span as f32 - 1.0;
        let centre = middle.extend(1.0).normalize();
        // Without interpolation, only the texels' centres count.
        let extent = (if edge < FINAL_EDGE { edge - 1 } else { edge }) as f32 / span as f32;
        let mut radius = 0.0f32;
        for towards in [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
            radius =
                radius.max((middle + towards * extent).extend(1.0).normalize().distance(centre));
        }
        Self { edge, middle, half_width: edge as f32 / span as f32, centre: face * centre, radius }
    }

    pub fn is_final(&self) -> bool {
        self.edge <= FINAL_EDGE
    }

    /// False for a trunk so small that it has no more texels than points.
    pub fn interpolates(&self) -> bool {
        self.edge >= FINAL_EDGE
    }
}
