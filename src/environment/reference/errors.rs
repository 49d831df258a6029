//! The figures by which texels are judged.

/// Errors as shares of the true value. A texel's is `Σ|got - true| / Σ true` over R, G and B.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Errors {
    /// The mean over scattered texels.
    pub mean: f64,
    /// Their 99th percentile.
    pub p99: f64,
    /// The largest among them, the level's brightest texels, and those facing the brightest pixels.
    pub max: f64,
}

impl Errors {
    /// What the default method keeps to on every convolved level.
    pub const LIMITS: Self = Self { mean: 0.0025, p99: 0.01, max: 0.03 };

    /// The largest of each figure, which is NaN if any is.
    pub fn worst(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::default(), |a, b| Self {
            mean: worse(a.mean, b.mean),
            p99: worse(a.p99, b.p99),
            max: worse(a.max, b.max),
        })
    }

    /// Each figure times `scale`.
    pub fn scaled(self, scale: f64) -> Self {
        Self { mean: self.mean * scale, p99: self.p99 * scale, max: self.max * scale }
    }
}

/// The larger of two errors. Unlike `f64::max`, it keeps a NaN, so that no limit passes it.
pub(super) fn worse(a: f64, b: f64) -> f64 {
    if a.is_nan() || a > b { a } else { b }
}
