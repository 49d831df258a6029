//! The two ways to convolve.

/// How the convolutions are computed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Method {
    /// Counts every source pixel, in groups: no noise, and right under a sun
    #[default]
    Tree,
    /// Hammersley GGX samples and a uniform grid: slower, and wrong under a sun
    Sampled,
}
