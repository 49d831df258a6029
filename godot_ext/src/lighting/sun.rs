//! An extracted sun, as one of Godot's lights.

use std::f32::consts::FRAC_1_PI;

use godot::classes::DirectionalLight3D;
use godot::classes::light_3d::Param;
use godot::prelude::*;
use ovenbird::environment::Sun;

use crate::convert::{color, vec3, vector3};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sunlight {
    /// Towards the sun.
    pub direction: Vector3,
    /// In sRGB, as a light takes it.
    pub color: Color,
    pub energy: f32,
}

impl Sunlight {
    pub const NONE: Self = Self { direction: Vector3::UP, color: Color::WHITE, energy: 0.0 };

    pub fn of(sun: &Sun) -> Self {
        Self {
            direction: vector3(sun.direction),
            color: color(sun.color).linear_to_srgb(),
            // A light of energy 1 makes a white surface that faces it show 1.
            energy: sun.irradiance * FRAC_1_PI,
        }
    }

    pub fn turned(self, rotation: Basis, gain: f32) -> Self {
        Self { direction: rotation * self.direction, energy: self.energy * gain, ..self }
    }

    /// One light for two suns, which moves towards whichever has more of the energy.
    pub fn blended(self, next: Self, blend: f32) -> Self {
        let energy = self.energy * (1.0 - blend) + next.energy * blend;
        let share = if energy > 0.0 { next.energy * blend / energy } else { 0.0 };
        let linear = self.color.srgb_to_linear().lerp(next.color.srgb_to_linear(), share.into());
        let direction = self.direction.lerp(next.direction, share);
        Self { direction, color: linear.linear_to_srgb(), energy }
    }

    pub fn apply_to(self, light: &mut Gd<DirectionalLight3D>) {
        // A light shines along its own -Z.
        let z = vec3(self.direction).normalize_or(vec3(Vector3::UP));
        let x = z.any_orthonormal_vector();
        let basis = Basis::from_cols(vector3(x), vector3(z.cross(x)), vector3(z));
        if light.is_inside_tree() {
            light.set_global_basis(basis);
        } else {
            light.set_basis(basis);
        }
        light.set_color(self.color);
        light.set_param(Param::ENERGY, self.energy);
    }
}
