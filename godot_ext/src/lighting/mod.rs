//! Baking lighting, keeping it, and shading with it.

mod environment;
mod envm_format;
mod light;
mod link;
mod materials;
mod recipe;
mod source;
mod sun;
mod textures;
mod uniforms;

pub use environment::BakedEnvironment;
pub use envm_format::{register_envm_format, unregister_envm_format};
pub use light::Light;
pub use materials::{BakedMaterial, BakedSkyMaterial};
pub use recipe::Recipe;
pub use source::{Decoded, Source};
pub use sun::Sunlight;
pub use textures::ProbeLayer;
pub use uniforms::{IRRADIANCE, ProbeTextures, Surroundings, Uniforms};
