//! The uniforms of the add-on's shader includes.
//!
//! They are set on the rendering server and not on a `Material`, so nothing is added to what is saved.

use godot::classes::ShaderMaterial;
use godot::prelude::*;

use crate::server::{set_texture, set_uniform};

pub const RADIANCE: &str = "baked_radiance";
pub const IRRADIANCE: &str = "baked_irradiance";
const ENERGY: &str = "baked_energy";
const ROTATION: &str = "baked_rotation";

/// A bake on the rendering server.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cubes {
    pub radiance: Rid,
    pub irradiance: Rid,
}

/// Those of `baked_lighting.gdshaderinc`. The default leaves a surface to the scene's own sky.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Uniforms {
    pub cubes: Option<Cubes>,
    pub next_cubes: Option<Cubes>,
    pub blend: f32,
    pub energy: f32,
    pub rotation: Basis,
}

/// Those of `baked_probes.gdshaderinc`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ProbeTextures {
    pub table: Rid,
    pub tiles: Rid,
    pub strips: Rid,
}

/// The baked light that reaches a mesh from the nodes round it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Surroundings {
    /// From a `BakedLighting` above it.
    pub lighting: Option<Uniforms>,
    pub probes: Option<ProbeTextures>,
}

impl Default for Uniforms {
    fn default() -> Self {
        Self { cubes: None, next_cubes: None, blend: 0.0, energy: 1.0, rotation: Basis::IDENTITY }
    }
}

impl Uniforms {
    pub fn has_bake(&self) -> bool {
        self.cubes.is_some() || self.next_cubes.is_some()
    }

    /// Sets those that differ from `before`, or all of them. Setting a texture, even the same one,
    /// makes the engine build the material's bindings again.
    pub fn apply(&self, material: Rid, before: Option<&Self>) {
        if before
            .is_none_or(|before| [before.cubes, before.next_cubes] != [self.cubes, self.next_cubes])
        {
            let next_names = ["baked_next_radiance", "baked_next_irradiance"];
            for ([radiance, irradiance], cubes) in
                [([RADIANCE, IRRADIANCE], self.cubes), (next_names, self.next_cubes)]
            {
                set_texture(material, radiance, cubes.map(|cubes| cubes.radiance));
                set_texture(material, irradiance, cubes.map(|cubes| cubes.irradiance));
            }
        }
        if before.is_none_or(|before| before.blend != self.blend) {
            set_uniform(material, "baked_blend", self.blend);
        }
        if before.is_none_or(|before| before.energy != self.energy) {
            set_uniform(material, ENERGY, self.energy);
        }
        if before.is_none_or(|before| before.rotation != self.rotation) {
            set_uniform(material, ROTATION, self.rotation);
        }
    }

    /// Makes the energy and the rotation parameters of a material, which are saved with it.
    pub fn store_numbers_in(&self, material: &mut Gd<ShaderMaterial>) {
        material.set_shader_parameter(ENERGY, &self.energy.to_variant());
        material.set_shader_parameter(ROTATION, &self.rotation.to_variant());
    }
}

impl ProbeTextures {
    pub fn apply(textures: Option<Self>, material: Rid) {
        set_texture(material, "baked_table", textures.map(|textures| textures.table));
        set_texture(material, "baked_tiles", textures.map(|textures| textures.tiles));
        set_texture(material, "baked_strips", textures.map(|textures| textures.strips));
    }
}
