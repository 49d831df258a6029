//! Chunk builders, and the node that streams a planet from one.

mod active;
mod atlas;
mod backoff;
mod batch;
mod chunk_builder;
mod collision;
mod dispatcher;
mod drawing;
mod edits;
mod height_map;
mod native;
mod node;
mod producer;
mod script;

pub use batch::start_batch;
pub use edits::count_edit;
pub use native::forget_builders;
pub use node::BakedPlanet;
