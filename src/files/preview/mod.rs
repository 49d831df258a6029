//! Pictures for a person to judge a bake by.

mod backdrop;
mod globe;
mod lighting;

pub use backdrop::Backdrop;
pub use globe::GlobePreview;
pub use lighting::environment_preview;
pub(super) use lighting::preview_under;
