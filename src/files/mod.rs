//! Images and WGSL in; payloads, engines' cube maps, tiles and previews out. This is the only module that touches files.

mod batch;
mod claim;
mod containers;
mod describe;
mod encode;
mod error;
mod export;
mod folder_lock;
mod globe;
mod mark;
mod output;
mod ownership;
mod preview;
mod raster;
mod read;
mod srgb;
mod tiles;

use std::io::Read;
use std::path::Path;

pub use batch::{Batch, BatchError, Destination, Record, Times};
pub use containers::{Container, CubeFile, Notes, TexelFormat};
pub use describe::{Description, LevelSummary, describe};
pub use encode::encode_png;
pub use error::{Cause, FileError};
pub use export::{Baked, Encoded, Export, ExportError, Target};
pub use globe::GlobePreview;
pub use output::{Output, Staged, abandon_writes, check_distinct};
pub use ownership::check_replaceable;
pub use preview::environment_preview;
pub use read::{
    ElevationError, ElevationReading, HeightEncoding, Layout, Listing, NamedFaces,
    PICTURE_EXTENSIONS, Reading, Source, SourceFile, check_two_to_one, read_color_map, read_faces,
    read_height_map, read_source, read_source_as, read_wgsl,
};
pub use srgb::from_srgb;
pub use tiles::{TileFolder, Turn};

use crate::environment::Payload;

/// Reads an ENVM file, and checks its header, its length and its values.
pub fn read_payload(path: impl AsRef<Path>) -> Result<Payload, FileError> {
    error::naming(path.as_ref(), |path| {
        let read::Input { reader: mut file, len } = read::Input::open(path)?;
        let mut header = Vec::new();
        file.by_ref().take(Payload::HEADER_LEN as u64).read_to_end(&mut header)?;
        let mut payload = Payload::for_header::<Cause>(&header, len as usize)?;
        file.read_exact(bytemuck::cast_slice_mut(payload.texels_mut()))?;
        payload.view().check_values()?;
        Ok(payload)
    })
}
