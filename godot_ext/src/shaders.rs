//! The add-on's shaders, built into the library so that its classes work wherever the add-on is put.

use godot::classes::Shader;
use godot::prelude::*;
use parking_lot::Mutex;

use crate::sent::Sent;

const INCLUDE: &str = include_str!("../addons/ovenbird/shaders/baked_lighting.gdshaderinc");
const INCLUDE_LINE: &str = "#include \"baked_lighting.gdshaderinc\"";

#[derive(Debug, Clone, Copy)]
pub enum Builtin {
    Surface,
    Sky,
    Planet,
}

/// In the order of [`Builtin`]'s variants.
static COMPILED: Mutex<[Option<Sent<Gd<Shader>>>; 3]> = Mutex::new([None, None, None]);

impl Builtin {
    /// The shader on the rendering server. It is compiled on first use.
    pub fn rid(self) -> Rid {
        let code = match self {
            Self::Surface => include_str!("../addons/ovenbird/shaders/baked_surface.gdshader"),
            Self::Sky => include_str!("../addons/ovenbird/shaders/baked_sky.gdshader"),
            Self::Planet => include_str!("../addons/ovenbird/shaders/baked_planet.gdshader"),
        };
        let compile = || {
            let mut shader = Shader::new_gd();
            shader.set_code(&code.replace(INCLUDE_LINE, INCLUDE));
            Sent(shader)
        };
        COMPILED.lock()[self as usize].get_or_insert_with(compile).0.get_rid()
    }
}

/// Frees the shaders, which must happen before the rendering server goes.
pub fn release() {
    *COMPILED.lock() = Default::default();
}
