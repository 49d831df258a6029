//! The cubes of a bake, and reading them as a renderer would.

use std::f32::consts::PI;

use glam::Vec3;

use super::cube::CubeView;
use crate::environment::options::convention::Convention;

/// The cubes of a payload, borrowed from its bytes so that they upload without a copy.
#[derive(Debug, Clone, PartialEq)]
pub struct EnvMapView<'a> {
    pub(super) irradiance: CubeView<'a>,
    pub(super) mips: Vec<CubeView<'a>>,
    pub(super) convention: Convention,
}

impl<'a> EnvMapView<'a> {
    /// The irradiance cube. By default it holds E, so a sky of radiance 1 gives π.
    pub fn irradiance(&self) -> CubeView<'a> {
        self.irradiance
    }

    /// The prefiltered radiance, from the source itself down to roughness 1. Never empty.
    pub fn mips(&self) -> &[CubeView<'a>] {
        &self.mips
    }

    /// Every cube in the payload's order, named `irradiance`, `mip 0`, `mip 1` and so on.
    pub fn named_cubes(&self) -> impl Iterator<Item = (String, CubeView<'a>)> {
        let mips = self.mips.iter().enumerate().map(|(mip, &cube)| (format!("mip {mip}"), cube));
        [("irradiance".to_owned(), self.irradiance)].into_iter().chain(mips)
    }

    /// How the cubes are to be read. A turn is baked into them, so its `turn_degrees` is 0.
    pub fn convention(&self) -> Convention {
        self.convention
    }

    /// The chain in a world direction, blended between the two mips around `roughness` by the bake's own curve.
    pub fn prefiltered(&self, direction: Vec3, roughness: f32) -> Vec3 {
        let level =
            self.convention.curve.along(roughness.clamp(0.0, 1.0)) * (self.mips.len() - 1) as f32;
        let sample = |mip: f32| self.mips[mip as usize].sample(direction * self.convention.lookup);
        sample(level.floor()).lerp(sample(level.ceil()), level.fract())
    }

    /// The irradiance E at a world normal, whichever way the cube holds it.
    pub fn irradiance_at(&self, normal: Vec3) -> Vec3 {
        self.irradiance.sample(normal * self.convention.lookup)
            * (PI / self.convention.diffuse.under_unit_sky())
    }
}
