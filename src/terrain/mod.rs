//! Planet terrain: triangular chunks of an icosahedron, baked into packed surfaces.
//!
//! A [`Builder`] bakes [`Surface`]s with [`bake_chunks`]. Any producer, built in or not, hands them
//! back through [`Submit`], usually to a [`SubmitQueue`]. A [`Streamer`] decides which chunks a viewer
//! needs, and drains that queue. [`Edits`] change any builder's ground, [`sample_ground`] and
//! [`intersect_ray`] query it, [`SolidGround`] chooses its collision and a [`ScatterField`] its trees.
//! Nothing here touches a file or an engine.

pub mod builders;
mod checks;
mod chunk;
mod deliver;
mod edits;
mod error;
mod geometry;
mod handle;
mod limits;
mod mesh;
mod normals;
mod packing;
mod patch;
mod pool;
mod query;
mod queue;
mod ray;
mod scatter;
mod solid;
mod stream;
mod submission;
mod surface;
mod survey;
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
pub use edits::{Change, Edit, Edits};
pub use error::{SubmitError, TerrainError, WgslError};
pub use geometry::{Corners, chunk_dirs, precise_chunk_dirs};
pub use handle::{handle_decode, handle_encode};
pub use limits::{MAX_HANDLE_DEPTH, TAG_BITS, TAG_MASK, TILE_RES_RANGE};
pub use mesh::{ChunkGrid, ChunkMesh};
pub use normals::{
    NormalJob, fd_normals, pack_normals, pack_normals_batch, pack_normals_batch_watched,
};
pub use packing::{Rgba8, unpack_normal};
pub use pool::BakePool;
pub use query::{GroundPoint, sample_ground, unit_directions};
pub use queue::{Inbox, Refusal, Submit, SubmitQueue};
pub use ray::{Hit, intersect_ray, normal_samples, normal_through};
pub use scatter::{Instance, ScatterField, ScatterLayer, Spot};
pub use solid::{Anchor, SolidGround};
pub use stream::{Demand, Fault, Frame, Realisation, StreamSettings, Streamer};
pub use submission::{RawSubmission, Submission, validate_submission};
pub use surface::Surface;
pub use survey::Survey;
