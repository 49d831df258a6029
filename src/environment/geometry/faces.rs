//! The one definition of a cube's faces.

use glam::{Mat3, UVec2, Vec2, Vec3, Vec4};

use crate::schedule::lanes::*;

/// Linear RGB and an alpha of 1.
pub type Texel = [f32; 4];

/// For each face, +X, -X, +Y, -Y, +Z, -Z, the matrix that takes `(u, v, 1)` to a direction.
pub(crate) const FACES: [Mat3; 6] = [
    Mat3::from_cols(Vec3::NEG_Z, Vec3::NEG_Y, Vec3::X),
    Mat3::from_cols(Vec3::Z, Vec3::NEG_Y, Vec3::NEG_X),
    Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y),
    Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y),
    Mat3::from_cols(Vec3::X, Vec3::NEG_Y, Vec3::Z),
    Mat3::from_cols(Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z),
];

/// A `mat3x3<f32>` as WGSL lays it out.
pub(crate) fn padded(matrix: Mat3) -> [Vec4; 3] {
    [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|column| column.extend(0.0))
}

/// The number of texels in a cube with this edge.
pub(crate) const fn texel_count(size: u32) -> usize {
    6 * size as usize * size as usize
}

/// The unit direction through the centre of texel `index` of a cube with this edge. Faces run +X,
/// -X, +Y, -Y, +Z, -Z, each row by row from the top.
///
/// # Panics
/// If `index` is beyond the sixth face.
pub fn texel_direction(size: u32, index: usize) -> Vec3 {
    let size = size as usize;
    let centre = |i: usize| (2 * i + 1) as f32 / size as f32 - 1.0;
    let on_face = Vec3::new(centre(index % size), centre(index / size % size), 1.0);
    (FACES[index / (size * size)] * on_face).normalize()
}

/// The directions, not normalised, through `(u, v)` on one face.
#[inline(always)]
pub(crate) fn face_directions<S: Simd>(face: Mat3, u: Floats<S>, v: Floats<S>) -> Vectors<S> {
    let across = Vectors::splat(u.simd, face.x_axis);
    let down = Vectors::splat(u.simd, face.y_axis);
    across.mul_add(u, down.mul_add(v, Vectors::splat(u.simd, face.z_axis)))
}

/// The twin of `texel_corner` in `cube.wgsl`: the column and row, within their face, of sixteen
/// texels from `first` on. `size` is a power of two.
#[inline(always)]
pub(crate) fn texel_corners<S: Simd>(simd: S, size: u32, first: usize) -> (Floats<S>, Floats<S>) {
    let index = counting(simd, first);
    let last = size as i32 - 1;
    ((index & last).to_float(), ((index >> size.ilog2()) & last).to_float())
}

/// The index of the texel that a direction passes through, in a cube with this edge.
pub(crate) fn texel_towards(direction: Vec3, size: u32) -> usize {
    let (face, point) = face_towards(direction, size);
    let texel = point.as_uvec2().min(UVec2::splat(size - 1));
    (face * size as usize + texel.y as usize) * size as usize + texel.x as usize
}

/// The exact solid angle of texel `index`.
pub(crate) fn texel_solid_angle(size: u32, index: usize) -> f32 {
    let size = size as usize;
    let border = |line: usize| 2.0 * line as f64 / size as f64 - 1.0;
    // That of the rectangle from the face's centre to a corner.
    let up_to = |x: usize, y: usize| {
        (border(x) * border(y)).atan2((border(x).powi(2) + border(y).powi(2) + 1.0).sqrt())
    };
    let x = index % size;
    let y = index / size % size;
    (up_to(x + 1, y + 1) - up_to(x, y + 1) - up_to(x + 1, y) + up_to(x, y)) as f32
}

/// The face that a direction passes through, and where, in texels from its top left corner.
pub(crate) fn face_towards(direction: Vec3, size: u32) -> (usize, Vec2) {
    let axis = direction.abs().max_position();
    let face = 2 * axis + usize::from(direction[axis] < 0.0);
    let on_face = FACES[face].transpose() * direction;
    (face, (on_face.truncate() / on_face.z + 1.0) * (size as f32 / 2.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faces_follow_the_graphics_apis() {
        let u = 0.25;
        let v = -0.75;
        let expected = [
            [1.0, -v, -u],
            [-1.0, -v, u],
            [u, 1.0, v],
            [u, -1.0, -v],
            [u, -v, 1.0],
            [-u, -v, -1.0],
        ];
        for (face, direction) in expected.into_iter().enumerate() {
            assert!(
                texel_direction(4, face * 16 + 2)
                    .abs_diff_eq(Vec3::from(direction).normalize(), 1e-6)
            );
        }
    }
}
