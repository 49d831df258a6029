//! Changes that apply on top of any builder.

mod edit;
mod index;
mod list;
mod placed;

pub use edit::{Change, Edit};
pub use list::Edits;
pub(super) use placed::{Area, PlacedEdits};
