//! Where a chunk's texels are. The twin of `chunk.wgsl`.

use glam::{DMat3, DVec2, DVec3, UVec2, Vec3, dvec3};

use super::{TerrainError, check_tile_res};
use crate::gpu::shared_struct;
use crate::schedule::lanes::*;

/// The nominal edge of a root chunk on the unit sphere, a little above the true 1.05 because its
/// middle swells when it is pushed out. Chunks of depth d are within √2 of this over 2ᵈ.
pub(super) const ROOT_EDGE: f64 = 1.1;

/// Corners that span less volume with the centre than this are taken to lie in a line. A chunk of
/// the greatest depth spans about 4⁻³¹, or 2e-19.
const LEAST_VOLUME: f64 = 1e-24;

/// The depth whose chunks have about this edge on the unit sphere.
pub(super) fn depth_of_edge(edge: f64) -> u8 {
    (ROOT_EDGE / edge).log2().round() as u8
}

/// A chunk's three corners on the unit sphere, in f64 so that deep chunks keep their edges.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Corners(pub(super) [DVec3; 3]);

impl Corners {
    /// Corners of any length, in either winding.
    pub fn new(corners: [DVec3; 3]) -> Result<Self, TerrainError> {
        let unit = Self(corners.map(DVec3::normalize));
        if unit.volume().abs() > LEAST_VOLUME {
            Ok(unit)
        } else {
            Err(TerrainError::Corners(corners.map(Into::into)))
        }
    }

    /// The corners on a planet of this radius.
    pub fn at_radius(&self, radius: f64) -> [DVec3; 3] {
        self.0.map(|corner| corner * radius)
    }

    /// The unit direction at `u` towards corner 1 and `v` towards corner 2.
    pub fn direction(&self, uv: DVec2) -> DVec3 {
        let [to_1, to_2] = self.edges();
        (self.0[0] + to_1 * uv.x + to_2 * uv.y).normalize()
    }

    /// The inverse of [`direction`](Self::direction). Inside the chunk, u, v and 1 - u - v are not negative.
    pub fn uv(&self, direction: DVec3) -> DVec2 {
        let weights = corner_weights(self.0, direction);
        DVec2::new(weights.y, weights.z)
    }

    /// The unit direction through the middle.
    pub fn centre(&self) -> DVec3 {
        self.0.iter().sum::<DVec3>().normalize()
    }

    /// No direction in the chunk is farther than this from the [`centre`](Self::centre).
    pub fn reach(&self) -> f64 {
        let centre = self.centre();
        self.0.iter().map(|corner| corner.distance(centre)).fold(0.0, f64::max)
    }

    /// The longest edge.
    pub fn edge(&self) -> f64 {
        let [a, b, c] = self.0;
        a.distance(b).max(b.distance(c)).max(c.distance(a))
    }

    /// The edge that all chunks of this depth are taken to have. Rounding to a power of two recovers
    /// the depth, which corners alone do not state.
    pub(super) fn nominal_edge(&self) -> f64 {
        ROOT_EDGE * (self.edge() / ROOT_EDGE).log2().round().exp2()
    }

    fn edges(&self) -> [DVec3; 2] {
        [self.0[1] - self.0[0], self.0[2] - self.0[0]]
    }

    /// The determinant of the three corners. It is negative if they wind clockwise.
    fn volume(&self) -> f64 {
        let [to_1, to_2] = self.edges();
        self.0[0].dot(to_1.cross(to_2))
    }
}

/// The weights, summing to 1, of the blend of `corners` that lies along `direction`.
pub(super) fn corner_weights([a, b, c]: [DVec3; 3], direction: DVec3) -> DVec3 {
    // The matrix holds edges, since a deep chunk's corners are too alike to solve for accurately.
    let [along, u, v] = (DMat3::from_cols(a, b - a, c - a).inverse() * direction).to_array();
    dvec3(along - u - v, u, v) / along
}

shared_struct! {
    /// A chunk as the kernels see it.
    pub(super) struct Tile {
        pub corner: Vec3,
        /// The angle across a texel. It is the same for all chunks of a depth, so they shade alike.
        pub texel_angle: f32,
        /// The edge from corner 0 to corner 1.
        pub to_1: Vec3,
        /// `tile_res` over the signed volume of the corners: it turns a difference into a slope.
        pub slope_gain: f32,
        /// The edge from corner 0 to corner 2.
        pub to_2: Vec3,
        /// Where its brushes end in a batch's list. They start where those of the tile before it end.
        pub brushes_end: u32,
    }
}

#[cfg(test)]
crate::shader_tests::register! { structs: [Tile] }

impl Tile {
    pub fn new(corners: &Corners, tile_res: u32) -> Self {
        let [to_1, to_2] = corners.edges().map(|edge| edge.as_vec3());
        Self {
            corner: corners.0[0].as_vec3(),
            texel_angle: corners.nominal_edge() as f32 / tile_res as f32,
            to_1,
            slope_gain: (f64::from(tile_res) / corners.volume()) as f32,
            to_2,
            brushes_end: 0,
        }
    }

    /// A tile of one texel, in a unit direction.
    pub fn point(direction: DVec3, texel_angle: f32) -> Self {
        Self { corner: direction.as_vec3(), texel_angle, ..bytemuck::Zeroable::zeroed() }
    }

    /// The blend of the corners at these texels, not normalised.
    #[inline(always)]
    pub fn points<S: Simd>(&self, x: Floats<S>, y: Floats<S>, tile_res: u32) -> Vectors<S> {
        self.steps(x, y, tile_res) + Vectors::splat(x.simd, self.corner)
    }

    /// The same less corner 0.
    #[inline(always)]
    fn steps<S: Simd>(&self, x: Floats<S>, y: Floats<S>, tile_res: u32) -> Vectors<S> {
        // Beyond the diagonal, u and v are divided by their sum, which moves the point back onto it.
        let per_texel = 1.0 / (x + y + 1.0).max(tile_res as f32);
        let to_1 = Vectors::splat(x.simd, self.to_1);
        let to_2 = Vectors::splat(x.simd, self.to_2);
        to_1.mul_add((x + 0.5) * per_texel, to_2 * ((y + 0.5) * per_texel))
    }

    /// The unit directions of sixteen texels from index `first` on, less corner 0. Their error shrinks
    /// with the chunk, where that of a whole f32 direction is 0.4 m on the Earth.
    #[inline(always)]
    pub fn offsets<S: Simd>(&self, simd: S, first: usize, tile_res: u32) -> Vectors<S> {
        let index: Floats<S> = counting(simd, first).to_float();
        let y = ((index + 0.5) / tile_res as f32).floor();
        let step = self.steps(index - y * tile_res as f32, y, tile_res);
        let corner = Vectors::splat(simd, self.corner);
        // The point's squared length is 1 + excess. Its length less 1 is written without a subtraction.
        let excess = step.dot(corner + corner + step);
        let length = (excess + 1.0).sqrt();
        corner.mul_add(-excess / (length + 1.0), step) * (1.0 / length)
    }

    /// Those directions themselves.
    #[inline(always)]
    pub fn directions<S: Simd>(&self, simd: S, first: usize, tile_res: u32) -> Vectors<S> {
        self.offsets(simd, first, tile_res) + Vectors::splat(simd, self.corner)
    }
}

/// The unit directions of a chunk's `tile_res²` texel centres, row by row.
///
/// Texel (x, y) is at u = (x + ½) / n towards corner 1 and v = (y + ½) / n towards corner 2. Where
/// u + v exceeds 1, both are divided by it.
pub fn chunk_dirs(corners: &Corners, tile_res: u32) -> Result<Vec<Vec3>, TerrainError> {
    check_tile_res(tile_res)?;
    let tile = Tile::new(corners, tile_res);
    let mut dirs = vec![Vec3::ZERO; tile_res.pow(2) as usize];
    vectorised!(simd => for (block, dirs) in dirs.chunks_mut(LANES).enumerate() {
        let lanes = tile.directions(simd, block * LANES, tile_res);
        dirs.iter_mut().enumerate().for_each(|(lane, dir)| *dir = lanes.lane(lane));
    });
    Ok(dirs)
}

/// [`chunk_dirs`] in f64, for a planet so large that f32 cannot tell its texels apart.
pub fn precise_chunk_dirs(corners: &Corners, tile_res: u32) -> Result<Vec<DVec3>, TerrainError> {
    check_tile_res(tile_res)?;
    let direction = |index: u32| {
        let texel = UVec2::new(index % tile_res, index / tile_res).as_dvec2() + 0.5;
        corners.direction(texel / texel.element_sum().max(tile_res.into()))
    };
    Ok((0..tile_res.pow(2)).map(direction).collect())
}
