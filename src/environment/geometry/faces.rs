//! The one definition of a cube's faces.

use glam::{IVec2, Mat3, UVec2, Vec2, Vec3, Vec4};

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

/// The texels whose mean a sampler reads at a column and row that may be one step beyond a face. Beyond
/// an edge that is a texel of the next face, three times. Beyond a corner it is the three that meet there.
pub(crate) fn texels_at(size: u32, face: usize, place: IVec2) -> [usize; 3] {
    let inside = place.clamp(IVec2::ZERO, IVec2::splat(size as i32 - 1));
    let own = (face * size as usize + inside.y as usize) * size as usize + inside.x as usize;
    let beyond = |step: IVec2| {
        // A little over half a texel crosses the edge, without sliding along it.
        let point = inside.as_vec2() + 0.5 + step.as_vec2() * 0.6;
        texel_towards(FACES[face] * (point * 2.0 / size as f32 - 1.0).extend(1.0), size)
    };
    match place - inside {
        IVec2::ZERO => [own; 3],
        step if step.x == 0 || step.y == 0 => [beyond(step); 3],
        step => [own, beyond(step.with_y(0)), beyond(step.with_x(0))],
    }
}

/// The exact solid angle of texel `index`.
pub(crate) fn texel_solid_angle(size: u32, index: usize) -> f32 {
    let x = index % size as usize;
    let y = index / size as usize % size as usize;
    let up_to = |x, y| solid_angle_up_to(size, x, y);
    (up_to(x + 1, y + 1) - up_to(x, y + 1) - up_to(x + 1, y) + up_to(x, y)) as f32
}

/// That of each texel of a face, row by row.
pub(crate) fn face_solid_angles(size: u32) -> Vec<f32> {
    let edge = size as usize;
    // A face is the same in each of its quarters, so only the first is worked out.
    let half = edge.div_ceil(2);
    let line = |y: usize| (0..=half).map(|x| solid_angle_up_to(size, x, y)).collect::<Vec<_>>();
    let corners: Vec<_> = (0..=half).map(line).collect();
    let folded = |at: usize| at.min(edge - 1 - at);
    let of_texel = |index: usize| {
        let x = folded(index % edge);
        let y = folded(index / edge);
        (corners[y + 1][x + 1] - corners[y + 1][x] - corners[y][x + 1] + corners[y][x]) as f32
    };
    (0..edge * edge).map(of_texel).collect()
}

/// The signed solid angle of the rectangle from a face's centre to the top left corner of a texel.
fn solid_angle_up_to(size: u32, x: usize, y: usize) -> f64 {
    let [u, v] = [x, y].map(|line| 2.0 * line as f64 / f64::from(size) - 1.0);
    (u * v).atan2((u * u + v * v + 1.0).sqrt())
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
