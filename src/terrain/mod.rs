//! Planet terrain: triangular chunks of an icosahedron, baked into packed surfaces.
//!
//! A [`Builder`] bakes [`Surface`]s with [`bake_chunks`]. Any producer, built in or not, hands them
//! back through [`Submit`], usually to a [`SubmitQueue`]. A [`Streamer`] decides which chunks a viewer
//! needs, and drains that queue. Nothing here touches a file or an engine.

pub(crate) mod builders;
mod chunk;
mod deliver;
mod error;
pub(crate) mod geometry;
mod handle;
mod mesh;
pub(crate) mod normals;
mod pool;
mod queue;
mod stream;
mod submission;
mod surface;
mod tags;

pub use builders::{
    Builder, ColorMap, HeightMap, NoiseProvider, WgslBuilder, WgslError, bake_chunks,
};
pub use chunk::ChunkId;
pub use deliver::{Request, bake_into, batch_len, pack_into};
pub use error::TerrainError;
pub use geometry::{Corners, TILE_RES_RANGE, check_tile_res, chunk_dirs};
pub use handle::{MAX_HANDLE_DEPTH, TAG_BITS, TAG_MASK, handle_decode, handle_encode};
pub use mesh::{ChunkGrid, ChunkMesh};
pub use normals::{
    NormalJob, fd_normals, pack_normals, pack_normals_batch, pack_normals_batch_watched,
};
pub use pool::BakePool;
pub use queue::{Inbox, Refusal, Submit, SubmitQueue};
pub use stream::{Fault, Frame, StreamSettings, Streamer};
pub use submission::{RawSubmission, Submission, SubmitError, validate_submission};
pub use surface::{Rgba8, Surface, unpack_normal};
