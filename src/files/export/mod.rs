//! A bake as the files that someone else loads: cube maps for an engine, or a folder of tiles.

mod baked;
mod error;
mod options;
mod presets;
mod tiles;

pub use baked::{Baked, Encoded};
pub use error::ExportError;
pub use options::Export;
pub(super) use options::asset_name;
pub use presets::Target;
pub use tiles::{TileFolder, Turn};
