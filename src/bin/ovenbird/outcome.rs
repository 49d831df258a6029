//! How a subcommand ends.

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A failure that has been printed already.
#[derive(Debug, thiserror::Error)]
#[error("see above")]
pub struct Reported;
