//! How to measure.

/// How to measure. A payload does not record its clamp or its rotation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measure {
    /// Scattered texels judged in each level. The default is 500.
    pub texels: usize,
    /// The clamp of the rough mips.
    pub clamp: f32,
    /// Whether mip 0 was clamped too.
    pub clamp_mip0: bool,
    /// The rotation that the bake was given, plus its convention's turn.
    pub rotation_degrees: f32,
}

impl Default for Measure {
    fn default() -> Self {
        Self { texels: 500, clamp: 0.0, clamp_mip0: false, rotation_degrees: 0.0 }
    }
}
