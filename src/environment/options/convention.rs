//! How a renderer reads a bake.

use std::f32::consts::PI;

use glam::{Mat3, Vec3};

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

/// What the irradiance cube holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Diffuse {
    /// The irradiance E, which is π under a sky of radiance 1.
    Irradiance,
    /// E / π, the radiance of a white matte surface, which most engines multiply by the albedo.
    Radiance,
}

impl Diffuse {
    /// What it holds under a sky of radiance 1.
    pub fn under_unit_sky(self) -> f32 {
        match self {
            Self::Irradiance => PI,
            Self::Radiance => 1.0,
        }
    }
}

/// The roughness curve, the orientation and the diffuse units that a renderer expects.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Convention {
    /// The roughness of each mip.
    pub curve: RoughnessCurve,
    /// The turn about +Y that puts a panorama where the renderer's own loader does.
    pub turn_degrees: f32,
    /// The signs that the renderer multiplies a world direction by before it reads a cube.
    pub lookup: Vec3,
    /// E or E / π.
    pub diffuse: Diffuse,
}

impl Convention {
    /// The default: a linear curve, no turn, no flip, and E.
    pub const ENVM: Self = Self {
        curve: RoughnessCurve::Linear,
        turn_degrees: 0.0,
        lookup: Vec3::ONE,
        diffuse: Diffuse::Irradiance,
    };

    /// Takes a direction in the source to the world, with a further turn of `degrees`.
    pub fn source_to_world(&self, degrees: f32) -> Mat3 {
        let turn = Mat3::from_rotation_y((degrees % 360.0 + self.turn_degrees).to_radians());
        // Exact quarter turns move a cube's texels without blending them.
        let snapped = |entry: f32| if entry.abs() < 1e-6 { 0.0 } else { entry };
        Mat3::from_cols_array(&turn.to_cols_array().map(snapped))
    }

    /// Takes a direction in the cubes to the source, with a further turn of `degrees`.
    pub(crate) fn cube_to_source(&self, degrees: f32) -> Mat3 {
        self.source_to_world(degrees).transpose() * Mat3::from_diagonal(self.lookup)
    }
}

/// The perceptual roughness of a mip: `mip / (mip_count - 1)`, and 0 in a chain of one.
pub fn prefilter_roughness(mip: u32, mip_count: u32) -> f32 {
    if mip_count > 1 { mip as f32 / (mip_count - 1) as f32 } else { 0.0 }
}
