//! Chunk builders, and the node that streams a planet from one.

mod batch;
mod chunk_builder;
mod collision;
mod drawing;
mod edits;
mod feed;
mod halt;
mod height_map;
mod live;
mod native;
mod node;
mod tiles;

pub use batch::start_batch;
pub use edits::count_edit;
pub use native::forget_builders;
