//! Reading and writing files. Images and WGSL come in; payloads, engines' cube maps, tiles and
//! previews go out. No other module touches a file.

// One folder for each job. `batch` joins them up, from sources on disk to a target's files.
mod batch;
mod containers;
mod export;
mod preview;
mod read;
mod verify;
mod write;

// What they share.
mod claim;
mod compact;
mod error;
mod raster;
mod srgb;

pub use batch::{Batch, BatchError, Destination, Record, Times, Update};
pub use compact::{compress_payload, decompress_payload};
pub use containers::{Container, CubeFile, Notes, TexelFormat};

pub use error::{Cause, FileError};
pub use export::{Baked, Encoded, Export, ExportError, Recipe, Target, TileFolder, Turn};
pub use preview::{Backdrop, GlobePreview, environment_preview};
pub use read::{
    Description, ElevationError, ElevationReading, HeightEncoding, Layout, LevelSummary, Listing,
    NamedFaces, PICTURE_EXTENSIONS, Reading, Source, SourceFile, check_two_to_one, describe,
    read_color_map, read_faces, read_height_map, read_payload, read_source, read_source_as,
    read_wgsl,
};

pub use crate::srgb::from_srgb;
pub use verify::{BakedFile, LevelVerdict, Verdict};
pub use write::{Output, Staged, abandon_writes, check_distinct, check_replaceable, encode_png};
