//! A bake as the files that someone else loads: cube maps for an engine, or a folder of tiles.

mod baked;
mod choice;
mod encoded;
mod error;
mod options;
mod presets;
mod recipe;
mod tiles;

pub use baked::Baked;
pub use encoded::Encoded;
pub use error::ExportError;
pub use options::Export;
pub(super) use options::asset_name;
pub(super) use presets::Content;
pub use presets::Target;
pub use recipe::Recipe;
pub use tiles::{TileFolder, Turn};
