//! A planet's material. Each page needs one of its own, so the user's is copied to them as it changes.

use godot::classes::{RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;

use crate::error::Problem;
use crate::lighting::{ProbeTextures, Uniforms};
use crate::planet::fingerprint::edit_count;
use crate::server::set_uniform;

/// The add-on's includes start their uniforms so. The planet sets those itself.
const OWN_PREFIX: &str = "baked_";

/// The node's properties that every material gets.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Shading {
    pub lighting: Uniforms,
    pub probes: Option<ProbeTextures>,
    pub roughness: f32,
    pub radius: f32,
}

impl Shading {
    /// `before` is what the material has, if it is not new.
    pub fn apply_to(&self, material: Rid, before: Option<&Self>) {
        self.lighting.apply(material, before.map(|before| &before.lighting));
        if before.is_none_or(|before| before.probes != self.probes) {
            ProbeTextures::apply(self.probes, material);
        }
        set_uniform(material, "baked_roughness", self.roughness);
        set_uniform(material, "baked_radius", self.radius);
    }
}

/// A `ShaderMaterial` as it was last seen.
#[derive(Default)]
pub struct MaterialCopy {
    /// With the number of times that it had changed.
    shader: Option<(Gd<Shader>, u64)>,
    /// Holding a value also keeps its texture alive for as long as the pages use it.
    parameters: Vec<(StringName, Variant)>,
}

impl MaterialCopy {
    /// Takes up what has changed in `source`, and gives it to `copies`.
    pub fn follow(&mut self, source: &Gd<ShaderMaterial>, copies: &[Rid]) -> Result<(), Problem> {
        let shader = source.get_shader().ok_or(Problem::NoPlanetShader)?;
        let version = (shader.clone(), edit_count(&shader.clone().upcast()));
        if self.shader.as_ref() != Some(&version) {
            let uniforms = shader.clone().get_shader_uniform_list();
            let name = |uniform: Variant| {
                Some(uniform.try_to::<AnyDictionary>().ok()?.get("name")?.to_string())
            };
            let mut names: Vec<_> = uniforms.iter_shared().filter_map(name).collect();
            if !names.iter().any(|name| name == "baked_chunks") {
                return Err(Problem::NoPlanetShader);
            }
            names.retain(|name| !name.starts_with(OWN_PREFIX));
            let value_of = |name: &String| (name.into(), source.get_shader_parameter(name));
            self.parameters = names.iter().map(value_of).collect();
            self.shader = Some(version);
            copies.iter().for_each(|&copy| self.apply_to(copy));
        }
        for (name, known) in &mut self.parameters {
            let value = source.get_shader_parameter(&*name);
            if value != *known {
                copies.iter().for_each(|&copy| set_parameter(copy, name, &value));
                *known = value;
            }
        }
        Ok(())
    }

    pub fn apply_to(&self, copy: Rid) {
        if let Some((shader, _)) = &self.shader {
            RenderingServer::singleton().material_set_shader(copy, shader.get_rid());
        }
        self.parameters.iter().for_each(|(name, value)| set_parameter(copy, name, value));
    }
}

/// The server takes a texture by its id.
fn set_parameter(material: Rid, name: &StringName, value: &Variant) {
    let value = match value.try_to::<Option<Gd<Resource>>>() {
        Ok(Some(texture)) => texture.get_rid().to_variant(),
        Ok(None) => Variant::nil(),
        Err(_) => value.clone(),
    };
    RenderingServer::singleton().material_set_param(material, name, &value);
}
