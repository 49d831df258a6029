//! What can be wrong with an export.

use super::Target;
use crate::environment::EnvError;
use crate::files::containers::{TexelFormat, uastc};

/// The highest level that zstd defines.
pub(super) const MOST_ZSTD: u8 = 22;

/// Why an [`Export`](super::Export) cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The target cannot hold or load this format.
    #[error("the format is {format}; {target} takes {}", target.formats().iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))]
    Format {
        /// The format given.
        format: TexelFormat,
        /// The target.
        target: Target,
    },
    /// The target writes no KTX2.
    #[error("only KTX2 has zstd, and {0} writes none")]
    NoZstd(Target),
    /// The zstd level is too high.
    #[error("the zstd level is {0}; the range is 0 to {MOST_ZSTD}")]
    ZstdLevel(u8),
    /// The target lights matte surfaces from the last mip, which would be a mirror.
    #[error("1 mip was given; {0} needs at least 2, since it takes diffuse light from the last")]
    OneMip(Target),
    /// The target decides how many levels there are.
    #[error("{0} has as many levels as its size needs, so their number cannot be chosen")]
    FixedMips(Target),
    /// This build lacks the `uastc` feature.
    #[error("{}", uastc::MISSING)]
    NoUastc,
    /// No size and format fit the budget.
    #[error(
        "the budget is {budget} bytes, and the smallest that this bake can be is {smallest}, at size {size} in {format}"
    )]
    OverBudget {
        /// The bytes allowed.
        budget: u64,
        /// The fewest bytes.
        smallest: u64,
        /// The size that has them.
        size: u32,
        /// The format that has them.
        format: TexelFormat,
    },
    /// A backdrop's blur is out of range.
    #[error("the backdrop's blur is {0}; the range is 0 to 1")]
    Blur(f32),
    /// A backdrop's width is out of range.
    #[error("the backdrop's width is {0}; the range is 16 to 8192")]
    BackdropWidth(u32),
    /// The format would turn the sky black, or nearly so.
    #[error("the sky's diffuse light is at most {brightest:e}, and {format} holds little below {:.0e}; raise the exposure{}", format.dimmest(), if *format == TexelFormat::Rgbd { "" } else { ", or take rgba32f" })]
    TooDim {
        /// The most light on a white matte surface.
        brightest: f32,
        /// The format.
        format: TexelFormat,
    },
    /// The bake was refused, or failed.
    #[error(transparent)]
    Bake(#[from] EnvError),
}
