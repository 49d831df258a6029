//! A bake whose levels are an engine's own.

use super::cube::CubeView;
use super::view::EnvMapView;
use crate::environment::geometry::faces::{Texel, texel_count};
use crate::environment::options::convention::Convention;
use crate::environment::options::ladder::Ladder;
use crate::schedule::pages::Pages;

/// An irradiance cube and the levels of a ladder, one after another.
pub(crate) struct Chain {
    /// It may go on after the last level.
    pub(in crate::environment) texels: Pages<Texel>,
    pub(in crate::environment) irradiance_size: u32,
    pub(in crate::environment) ladder: Ladder,
    pub(in crate::environment) convention: Convention,
}

impl Chain {
    pub fn view(&self) -> EnvMapView<'_> {
        let mut rest = &self.texels[..];
        let mut next = |size: u32| {
            let (texels, after) = rest.split_at(texel_count(size));
            rest = after;
            CubeView::new(size, texels)
        };
        EnvMapView {
            irradiance: next(self.irradiance_size),
            mips: self.ladder.rungs().map(|rung| next(rung.size)).collect(),
            convention: Convention { turn_degrees: 0.0, ..self.convention },
            ladder: self.ladder,
        }
    }
}

impl std::fmt::Debug for Chain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Chain({:?})", self.ladder)
    }
}
