//! Drawing cubes of a scene or a sky, and getting their pixels back.

mod environments;
mod faces;
mod queue;
mod readback;
mod rig;
mod scene;
mod sky;
mod snapshot;

pub use environments::environment_of;
pub use faces::Faces;
pub use queue::{
    Drawing, aim, collect, cubes_per_frame, release, set_views_per_frame, views_per_frame,
};
pub use readback::{read_back, receive_face};
pub use scene::{Purpose, Scene};
pub use sky::SkySource;
pub use snapshot::start_snapshot;
