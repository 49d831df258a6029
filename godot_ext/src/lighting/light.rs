//! The properties by which materials and nodes choose their baked light.

use godot::prelude::*;

use super::environment::BakedEnvironment;
use super::sun::Sunlight;
use super::uniforms::Uniforms;
use crate::convert::turn;

/// One bake, or a cross-fade of two.
#[derive(Clone)]
pub struct Light {
    pub environment: Option<Gd<BakedEnvironment>>,
    pub next_environment: Option<Gd<BakedEnvironment>>,
    /// It counts only while there is a next environment.
    pub blend: f32,
    pub energy: f32,
    /// In Euler angles.
    pub rotation: Vector3,
}

impl Light {
    pub const NONE: Self = Self {
        environment: None,
        next_environment: None,
        blend: 0.0,
        energy: 1.0,
        rotation: Vector3::ZERO,
    };

    pub fn uniforms(&self) -> Uniforms {
        let [cubes, next_cubes] = self.both().map(|environment| environment?.bind().cubes());
        Uniforms {
            cubes,
            next_cubes,
            blend: self.blend(),
            energy: self.energy(),
            rotation: turn(self.rotation),
        }
    }

    pub fn sun(&self) -> Sunlight {
        let sun_of = |environment: &Gd<BakedEnvironment>| environment.bind().sun();
        let [sun, next] = self.both().map(|environment| environment.map_or(Sunlight::NONE, sun_of));
        sun.blended(next, self.blend()).turned(turn(self.rotation), self.energy())
    }

    pub fn both(&self) -> [Option<&Gd<BakedEnvironment>>; 2] {
        [self.environment.as_ref(), self.next_environment.as_ref()]
    }

    fn blend(&self) -> f32 {
        if self.next_environment.is_some() && self.blend > 0.0 { self.blend.min(1.0) } else { 0.0 }
    }

    fn energy(&self) -> f32 {
        self.energy.max(0.0)
    }
}
