//! Cube maps, and the one definition of their faces.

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
    let (across, down) = (Vectors::splat(u.simd, face.x_axis), Vectors::splat(u.simd, face.y_axis));
    across.mul_add(u, down.mul_add(v, Vectors::splat(u.simd, face.z_axis)))
}

/// The twin of `texel_corner` in `cube.wgsl`: the column and row, within their face, of sixteen
/// texels from `first` on. `size` is a power of two.
#[inline(always)]
pub(crate) fn texel_corners<S: Simd>(simd: S, size: u32, first: usize) -> (Floats<S>, Floats<S>) {
    let (index, last) = (counting(simd, first), size as i32 - 1);
    ((index & last).to_float(), ((index >> size.ilog2()) & last).to_float())
}

/// The four pixels around a point of an image, and the weights between them.
pub(crate) struct Footprint<S: Simd> {
    /// Top left, top right, bottom left, bottom right.
    pub pixels: [Ints<S>; 4],
    pub across: Floats<S>,
    pub down: Floats<S>,
}

impl<S: Simd> Footprint<S> {
    /// One lane's bilinear blend.
    #[inline(always)]
    pub fn blend(&self, lane: usize, pixel: impl Fn(usize) -> Vec4) -> Vec4 {
        let [a, b, c, d] = &self.pixels;
        let (a, b) = (pixel(a[lane] as u32 as usize), pixel(b[lane] as u32 as usize));
        let (c, d) = (pixel(c[lane] as u32 as usize), pixel(d[lane] as u32 as usize));
        let (top, bottom) = (a + (b - a) * self.across[lane], c + (d - c) * self.across[lane]);
        top + (bottom - top) * self.down[lane]
    }
}

/// The twin of `locate_on_cube` in `cube.wgsl`. The blend stops at the edge of the face.
#[inline(always)]
pub(crate) fn locate_on_cube<S: Simd>(direction: Vectors<S>, size: u32) -> Footprint<S> {
    let Vectors { x, y, z } = direction;
    let on_x = x.abs().simd_ge(y.abs().max(z.abs()));
    let on_y = y.abs().simd_ge(z.abs());
    let major = on_x.select(x, on_y.select(y, z));
    let negative = major.simd_lt(0.0);
    let flip = |value: Floats<S>| negative.select(-value, value);
    let whole = |value: i32| Ints::splat(x.simd, value);
    let face = on_x.select(whole(0), on_y.select(whole(2), whole(4)))
        + negative.select(whole(1), whole(0));
    let u = on_x.select(-flip(z), on_y.select(x, flip(x)));
    let v = (on_y & !on_x).select(flip(z), -y);

    let (half, last) = (size as f32 / 2.0, size as i32 - 1);
    let scale = half / major.abs();
    let column = u.mul_add(scale, half - 0.5).max(0.0).min(last as f32);
    let row = v.mul_add(scale, half - 0.5).max(0.0).min(last as f32);
    let (left, top): (Ints<S>, Ints<S>) = (column.to_int(), row.to_int());
    let right = (left + 1).min(last);
    let upper = (face * size as i32 + top) * size as i32;
    let lower = top.simd_lt(last).select(upper + size as i32, upper);
    Footprint {
        pixels: [upper + left, upper + right, lower + left, lower + right],
        across: column - column.floor(),
        down: row - row.floor(),
    }
}

/// A baked cube map that owns its texels.
#[derive(Debug, Clone, PartialEq)]
pub struct Cube {
    pub(crate) size: u32,
    pub(crate) texels: Vec<Texel>,
}

impl Cube {
    /// A black cube with this edge.
    pub fn new(size: u32) -> Self {
        Self { size, texels: vec![[0.0, 0.0, 0.0, 1.0]; texel_count(size)] }
    }

    /// The edge, in texels.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// All six faces, in the order of [`texel_direction`].
    pub fn texels(&self) -> &[Texel] {
        &self.texels
    }

    /// The same, to fill or change.
    pub fn texels_mut(&mut self) -> &mut [Texel] {
        &mut self.texels
    }

    /// Borrows the cube as bytes.
    pub fn view(&self) -> CubeView<'_> {
        CubeView { size: self.size, bytes: bytemuck::cast_slice(&self.texels) }
    }
}

/// A cube map in borrowed RGBA32F bytes, which need no alignment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CubeView<'a> {
    pub(crate) size: u32,
    pub(crate) bytes: &'a [u8],
}

impl<'a> CubeView<'a> {
    /// The edge, in texels.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// All six faces, ready to upload as the layers of one mip level.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Every texel, in the order of [`texel_direction`].
    pub fn texels(&self) -> impl ExactSizeIterator<Item = Texel> + use<'a> {
        self.bytes.chunks_exact(size_of::<Texel>()).map(bytemuck::pod_read_unaligned)
    }

    /// One texel.
    ///
    /// # Panics
    /// If `index` is beyond the sixth face.
    pub fn texel(&self, index: usize) -> Texel {
        bytemuck::pod_read_unaligned(
            &self.bytes[index * size_of::<Texel>()..][..size_of::<Texel>()],
        )
    }

    /// The colour in a direction, blended bilinearly and across the edges of faces, as a GPU does.
    pub fn sample(&self, direction: Vec3) -> Vec3 {
        let (face, point) = face_towards(direction.normalize_or(Vec3::X), self.size);
        let (corner, weights) = ((point - 0.5).floor(), (point - 0.5).fract_gl());
        let colour = |x: f32, y: f32| {
            // A centre beyond this face's edge lies over a texel of the next face.
            let on_face = (corner + Vec2::new(x, y) + 0.5) * 2.0 / self.size as f32 - 1.0;
            Vec4::from(self.texel(texel_towards(FACES[face] * on_face.extend(1.0), self.size)))
                .truncate()
        };
        let line = |y: f32| colour(0.0, y).lerp(colour(1.0, y), weights.x);
        line(0.0).lerp(line(1.0), weights.y)
    }

    /// The mips that take a chain from this cube to 1 x 1, for an engine that wants them. Each texel is
    /// the mean of those that it covers.
    pub fn padding(&self) -> Vec<Cube> {
        (0..self.size.max(1).ilog2()).rev().map(|log2| self.shrunk(1 << log2)).collect()
    }

    fn shrunk(&self, size: u32) -> Cube {
        let (full, edge) = (self.size as usize, size as usize);
        let (mut cube, step) = (Cube::new(size), full / edge);
        for (index, texel) in cube.texels.iter_mut().enumerate() {
            let first = index / edge * step * full + index % edge * step;
            let covered =
                (0..step * step).map(|at| self.texel(first + at / step * full + at % step));
            *texel = (covered.map(Vec4::from).sum::<Vec4>() / (step * step) as f32).to_array();
        }
        cube
    }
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
        let (u, v) = (0.25, -0.75);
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

    #[test]
    fn sampling_a_texels_direction_gives_that_texel() {
        let mut cube = Cube::new(5);
        for (index, texel) in cube.texels_mut().iter_mut().enumerate() {
            texel[0] = index as f32;
        }
        for index in 0..texel_count(5) {
            assert!((cube.view().sample(texel_direction(5, index)).x - index as f32).abs() < 1e-3);
        }
    }

    #[test]
    fn sampling_blends_across_an_edge() {
        let mut cube = Cube::new(4);
        cube.texels_mut()[..16].fill([1.0; 4]);
        for z in [0.999, 1.001] {
            assert!((cube.view().sample(Vec3::new(1.0, 0.1, z)).x - 0.5).abs() < 0.01);
        }
    }
}
