//! Images and WGSL in; payloads, engines' cube maps, tiles and previews out. This is the only module that touches files.

mod batch;
mod containers;
mod decode;
mod describe;
mod error;
mod export;
mod exr_layers;
mod globe;
mod input;
mod integer;
mod layout;
mod maps;
mod openexr;
mod output;
mod picture;
mod preview;
mod primaries;
mod radiance;
mod source;
mod tiles;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use batch::{Batch, BatchError, Destination, Record, Times};
pub use containers::{Container, CubeFile, Notes, TexelFormat};
pub use describe::{Description, LevelSummary, describe};
pub use error::{Cause, FileError};
pub use export::{Baked, Encoded, Export, ExportError, Target};
pub use globe::GlobePreview;
pub use input::{Reading, Source};
pub use layout::Layout;
pub use maps::{read_color_map, read_height_map, read_wgsl};
pub use output::{Output, Staged, abandon_writes, check_distinct};
pub use picture::{check_two_to_one, encode_png, from_srgb};
pub use preview::environment_preview;
pub use source::{read_faces, read_source, read_source_as};
pub use tiles::TileFolder;

use crate::environment::Payload;

/// Reads an ENVM file, and checks its header, its length and its values.
pub fn read_payload(path: impl AsRef<Path>) -> Result<Payload, FileError> {
    error::naming(path.as_ref(), |path| {
        let mut file = File::open(path)?;
        let mut header = Vec::new();
        file.by_ref().take(Payload::HEADER_LEN as u64).read_to_end(&mut header)?;
        let mut payload = Payload::for_header::<Cause>(&header, file.metadata()?.len() as usize)?;
        file.read_exact(bytemuck::cast_slice_mut(payload.texels_mut()))?;
        payload.view().check_values()?;
        Ok(payload)
    })
}
