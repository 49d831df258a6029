//! Planet terrain: triangular chunks of an icosahedron, baked into packed surfaces.
//!
//! A [`Builder`] bakes [`Surface`]s with [`bake_chunks`]. Any producer, built in or not, hands them
//! back through [`Submit`], usually to a [`SubmitQueue`]. A [`Streamer`] decides which chunks a viewer
//! needs, and drains that queue. Nothing here touches a file or an engine.

pub mod builders;
mod checks;
mod chunk;
mod deliver;
mod error;
mod geometry;
mod handle;
mod limits;
mod mesh;
mod normals;
mod packing;
mod pool;
mod queue;
mod stream;
mod submission;
mod surface;
mod tags;

pub use builders::bake::bake_chunks;
pub use builders::builder::Builder;
#[doc(inline)]
pub use builders::{
    height_map::{ColorMap, HeightMap},
    noise::NoiseProvider,
    wgsl::WgslBuilder,
};
pub use checks::check_tile_res;
pub use chunk::ChunkId;
pub use deliver::{Request, bake_into, batch_len, pack_into};
pub use error::{SubmitError, TerrainError, WgslError};
pub use geometry::{Corners, chunk_dirs};
pub use handle::{handle_decode, handle_encode};
pub use limits::{MAX_HANDLE_DEPTH, TAG_BITS, TAG_MASK, TILE_RES_RANGE};
pub use mesh::{ChunkGrid, ChunkMesh};
pub use normals::{
    NormalJob, fd_normals, pack_normals, pack_normals_batch, pack_normals_batch_watched,
};
pub use packing::{Rgba8, unpack_normal};
pub use pool::BakePool;
pub use queue::{Inbox, Refusal, Submit, SubmitQueue};
pub use stream::{Fault, Frame, StreamSettings, Streamer};
pub use submission::{RawSubmission, Submission, validate_submission};
pub use surface::Surface;
