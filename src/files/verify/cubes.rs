//! The cubes of a file, by what they hold.

use crate::environment::{Cube, CubeView};
use crate::files::export::{Content, Recipe};
use crate::files::{Cause, CubeFile};

pub(super) struct Cubes<'a> {
    pub diffuse: Option<CubeView<'a>>,
    /// From mip 0 on, without any padding.
    pub chain: Vec<CubeView<'a>>,
}

impl<'a> Cubes<'a> {
    pub fn of(file: &'a CubeFile, recipe: &Recipe) -> Self {
        let mut levels = file.levels.iter().map(Cube::view);
        match recipe.content() {
            Content::Diffuse(_) => Self { diffuse: levels.next(), chain: Vec::new() },
            _ => Self {
                diffuse: file.diffuse.as_ref().map(Cube::view),
                chain: levels.take(recipe.mips as usize).collect(),
            },
        }
    }

    /// Each cube with its mip, or with `None` for the diffuse one. Mip 0 comes last.
    pub fn named(&self) -> impl Iterator<Item = (Option<usize>, CubeView<'a>)> {
        let mips = (1..self.chain.len()).chain(self.chain.first().map(|_| 0));
        self.diffuse
            .map(|cube| (None, cube))
            .into_iter()
            .chain(mips.map(|mip| (Some(mip), self.chain[mip])))
    }

    pub fn check_values(&self) -> Result<(), Cause> {
        for (mip, cube) in self.named() {
            if let Some(value) =
                cube.texels().flatten().find(|value| !(0.0..=f32::MAX).contains(value))
            {
                return Err(Cause::Damaged { level: name_of(mip), value });
            }
        }
        Ok(())
    }
}

pub(super) fn name_of(mip: Option<usize>) -> String {
    mip.map_or("irradiance".into(), |mip| format!("mip {mip}"))
}
