//! Why probes were refused.

use crate::RunError;

/// Why a volume of probes cannot be made or read.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ProbeError {
    /// A length is too small, too large or not a number.
    #[error("the {what} is {got}; it must be from {least} to {most}")]
    Length {
        /// Which length.
        what: &'static str,
        /// Its value.
        got: f32,
        /// The smallest allowed.
        least: f32,
        /// The largest allowed.
        most: f32,
    },
    /// The grid has too many probes.
    #[error(
        "this size and spacing need {probes} probes, and a volume holds at most {most}; widen the spacing, or use several volumes"
    )]
    TooMany {
        /// How many it would have.
        probes: u128,
        /// The limit.
        most: usize,
    },
    /// There are too many bounces.
    #[error("the number of bounces is {bounces}; the most is {most}")]
    Bounces {
        /// How many were asked for.
        bounces: u32,
        /// The limit.
        most: u32,
    },
    /// A view is not six faces of [`Capture::SIZE`](super::Capture::SIZE).
    #[error("a view has {got} pixels where it needs {expected}")]
    ViewSize {
        /// The pixels given.
        got: usize,
        /// The pixels needed.
        expected: usize,
    },
    /// A capture is for a probe that the grid does not have.
    #[error("there is a capture for probe {probe}, but the grid has {count} probes")]
    NoSuchProbe {
        /// The capture's index.
        probe: usize,
        /// The number of probes.
        count: usize,
    },
    /// Bytes do not hold a volume.
    #[error("not a probe volume: {0}")]
    Damaged(String),
    /// The work was cancelled, or its scheduler failed.
    #[error(transparent)]
    Run(#[from] RunError),
}
