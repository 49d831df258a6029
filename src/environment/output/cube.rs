//! Cube maps, owned or borrowed.

use std::f64::consts::PI;

use glam::{DVec4, IVec2, Vec3, Vec4};

use crate::environment::geometry::faces::{
    Texel, face_solid_angles, face_towards, texel_count, texels_at,
};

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
        CubeView::new(self.size, &self.texels)
    }
}

/// A cube map in borrowed RGBA32F bytes, which need no alignment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CubeView<'a> {
    pub(crate) size: u32,
    pub(crate) bytes: &'a [u8],
}

impl<'a> CubeView<'a> {
    pub(crate) fn new(size: u32, texels: &'a [Texel]) -> Self {
        Self { size, bytes: bytemuck::cast_slice(texels) }
    }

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
        let corner = (point - 0.5).floor().as_ivec2();
        let weights = (point - 0.5).fract_gl();
        let colour = |x: i32, y: i32| self.colour_at(face, corner + IVec2::new(x, y));
        let line = |y: i32| colour(0, y).lerp(colour(1, y), weights.x);
        line(0).lerp(line(1), weights.y)
    }

    /// The colour at a column and row of a face, or one step beyond it.
    pub(crate) fn colour_at(&self, face: usize, place: IVec2) -> Vec3 {
        let colour = |index: usize| Vec4::from(self.texel(index)).truncate();
        match texels_at(self.size, face, place) {
            [first, second, _] if first == second => colour(first),
            corner => corner.into_iter().map(|index| colour(index) / 3.0).sum(),
        }
    }

    /// The mean colour over the sphere.
    pub fn mean(&self) -> Vec3 {
        let solid_angles = face_solid_angles(self.size);
        let texels = self.texels().zip(solid_angles.iter().cycle());
        let light = texels.map(|(texel, &angle)| Vec4::from(texel).as_dvec4() * f64::from(angle));
        (light.sum::<DVec4>().truncate() / (4.0 * PI)).as_vec3()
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
