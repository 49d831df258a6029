//! Chunk builders, and the node that streams a planet from one.

mod active;
mod backoff;
mod batch;
mod chunk_builder;
mod collision;
mod dispatcher;
mod drawing;
mod fingerprint;
mod ground;
mod height_map;
mod native;
mod node;
mod producer;
mod scatter;
mod script;
mod space;
mod terrain_edits;

pub use batch::start_batch;
pub use fingerprint::count_edit;
pub use native::forget_builders;
pub use node::BakedPlanet;
