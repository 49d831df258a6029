//! A bake whose levels are an engine's own.

use super::cube::CubeView;
use super::view::EnvMapView;
use crate::RunError;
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
    /// Black cubes, with room for `spare` texels after them.
    pub(in crate::environment) fn zeroed(
        irradiance_size: u32,
        ladder: Ladder,
        convention: Convention,
        spare: usize,
    ) -> Result<Self, RunError> {
        let levels: usize = ladder.rungs().map(|rung| texel_count(rung.size)).sum();
        let texels = Pages::zeroed(texel_count(irradiance_size) + levels + spare)?;
        Ok(Self { texels, irradiance_size, ladder, convention })
    }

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
