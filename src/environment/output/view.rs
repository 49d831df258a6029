//! The cubes of a bake, and reading them as a renderer would.

use std::f32::consts::PI;

use glam::Vec3;

use super::cube::CubeView;
use crate::environment::options::convention::Convention;
use crate::environment::options::ladder::Ladder;

/// The cubes of a payload, borrowed from its bytes so that they upload without a copy.
#[derive(Debug, Clone, PartialEq)]
pub struct EnvMapView<'a> {
    pub(super) irradiance: CubeView<'a>,
    pub(super) mips: Vec<CubeView<'a>>,
    pub(super) convention: Convention,
    pub(crate) ladder: Ladder,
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
    /// That is what a trilinear sampler reads. [`read_prefiltered`](crate::environment::shading::read_prefiltered) is closer.
    pub fn prefiltered(&self, direction: Vec3, roughness: f32) -> Vec3 {
        read_chain(&self.mips, self.ladder.level_at(roughness), direction * self.convention.lookup)
    }

    /// The irradiance E at a world normal, whichever way the cube holds it.
    pub fn irradiance_at(&self, normal: Vec3) -> Vec3 {
        self.irradiance.sample(normal * self.convention.lookup)
            * (PI / self.convention.diffuse.under_unit_sky())
    }
}

/// What a trilinear sampler reads of a chain.
pub(crate) fn read_chain(mips: &[CubeView<'_>], level: f32, direction: Vec3) -> Vec3 {
    let sample = |mip: f32| mips[mip as usize].sample(direction);
    sample(level.floor()).lerp(sample(level.ceil()), level.fract())
}
