//! How a renderer reads a bake.

use glam::{Mat3, Vec3};

use super::prefilter_roughness;

/// How perceptual roughness is spread over a mip chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RoughnessCurve {
    /// Roughness r is read at r of the way along the chain.
    Linear,
    /// It is read at r (2 - r), which gives smooth surfaces more of the mips.
    Quadratic,
}

impl RoughnessCurve {
    /// The roughness that a mip is baked at.
    pub fn roughness(self, mip: u32, mip_count: u32) -> f32 {
        let along = prefilter_roughness(mip, mip_count);
        match self {
            Self::Linear => along,
            Self::Quadratic => 1.0 - (1.0 - along).sqrt(),
        }
    }

    /// How far along the chain, from 0 to 1, a roughness is read.
    pub fn along(self, roughness: f32) -> f32 {
        match self {
            Self::Linear => roughness,
            Self::Quadratic => roughness * (2.0 - roughness),
        }
    }
}

/// The roughness curve and the orientation that a renderer expects.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Convention {
    /// The roughness of each mip.
    pub curve: RoughnessCurve,
    /// The turn about +Y that puts a panorama where the renderer's own loader does.
    pub turn_degrees: f32,
    /// The signs that the renderer multiplies a world direction by before it reads a cube.
    pub lookup: Vec3,
}

impl Convention {
    /// That of every [`Payload`](super::Payload) which [`bake_payload`](super::bake_payload) returns.
    pub const ENVM: Self =
        Self { curve: RoughnessCurve::Linear, turn_degrees: 0.0, lookup: Vec3::ONE };

    /// Takes a direction in the source to the world, with a further turn of `degrees`.
    pub fn source_to_world(&self, degrees: f32) -> Mat3 {
        let turn = Mat3::from_rotation_y((degrees % 360.0 + self.turn_degrees).to_radians());
        // Exact quarter turns move a cube's texels without blending them.
        let snapped = |entry: f32| if entry.abs() < 1e-6 { 0.0 } else { entry };
        Mat3::from_cols_array(&turn.to_cols_array().map(snapped))
    }
}
