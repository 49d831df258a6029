//! How an image covers the sphere.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

/// How an image covers the sphere.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Projection {
    /// Equirectangular: column `0.5 + atan2(z, x) / 2π` of the width, row `acos(y) / π` of the height.
    Panorama,
    /// The faces +X, -X, +Y, -Y, +Z, -Z, one below another.
    Cube,
}

/// An image's size and projection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub width: u32,
    pub height: u32,
    pub projection: Projection,
}

impl Shape {
    pub fn panorama(width: u32, height: u32) -> Self {
        Self { width, height, projection: Projection::Panorama }
    }

    pub fn cube(size: u32) -> Self {
        Self { width: size, height: 6 * size, projection: Projection::Cube }
    }

    pub fn len(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The angles across and down a pixel where they are largest.
    pub fn pixel_angles(&self) -> [f32; 2] {
        match self.projection {
            Projection::Panorama => [TAU / self.width as f32, PI / self.height as f32],
            Projection::Cube => [2.0 / self.width as f32; 2],
        }
    }

    /// The width of a row's pixels as a share of the widest.
    pub fn narrowing(&self, row: u32) -> f32 {
        match self.projection {
            Projection::Panorama => ((row as f32 + 0.5) / self.height as f32 * PI).sin(),
            Projection::Cube => 1.0,
        }
    }
}

/// The unit direction at a point of a panorama, given as shares of its width and its height.
pub fn panorama_direction(across: f32, down: f32) -> Vec3 {
    let (sin_phi, cos_phi) = ((across - 0.5) * TAU).sin_cos();
    let (sin_theta, cos_theta) = (down * PI).sin_cos();
    Vec3::new(sin_theta * cos_phi, cos_theta, sin_theta * sin_phi)
}
