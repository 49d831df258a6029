//! Cube maps, owned or borrowed.

use glam::{Vec2, Vec3, Vec4};

use crate::environment::geometry::faces::{FACES, Texel, face_towards, texel_count, texel_towards};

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

    /// All six faces, in the order of [`texel_direction`](crate::environment::texel_direction).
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

    /// Every texel, in the order of [`texel_direction`](crate::environment::texel_direction).
    pub fn texels(&self) -> impl ExactSizeIterator<Item = Texel> + use<'a> {
        let (texels, _) = self.bytes.as_chunks::<{ size_of::<Texel>() }>();
        texels.iter().copied().map(bytemuck::cast)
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
        let corner = (point - 0.5).floor();
        let weights = (point - 0.5).fract_gl();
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
        let full = self.size as usize;
        let edge = size as usize;
        let step = full / edge;
        let mut cube = Cube::new(size);
        for (index, texel) in cube.texels.iter_mut().enumerate() {
            let first = index / edge * step * full + index % edge * step;
            let covered =
                (0..step * step).map(|at| self.texel(first + at / step * full + at % step));
            *texel = (covered.map(Vec4::from).sum::<Vec4>() / (step * step) as f32).to_array();
        }
        cube
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::texel_direction;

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
