//! Reading pictures, and making sources and maps of them.
//!
//! A [`Source`] names the files. For each, a module in [`formats`] reads the header into a
//! [`Picture`]. Decoding that gives a `Raster` of stored samples, which [`color`] turns into linear
//! Rec. 709. [`unfold`] then places the pixels on the sphere by their [`Layout`], and the result is a
//! [`SourceFile`]. Height maps take the way through [`elevation`] instead.

mod aspect;
mod color;
mod cross;
mod describe;
mod elevation;
mod face_names;
mod folder;
mod formats;
mod gain_map;
mod gpano;
mod input;
mod layout;
mod listing;
mod maps;
mod orientation;
mod payload;
mod picture;
mod seams;
mod source;
mod source_file;
mod unfold;
mod xmp;

pub use aspect::check_two_to_one;
pub use describe::{Description, LevelSummary, describe};
pub use elevation::{ElevationError, ElevationReading, HeightEncoding, read_height_map};
pub use face_names::NamedFaces;
pub use folder::EXTENSIONS as PICTURE_EXTENSIONS;
pub(super) use formats::is_picture;
pub(super) use input::Input;
pub use layout::Layout;
pub use listing::Listing;
pub use maps::{read_color_map, read_wgsl};
pub use payload::read_payload;
pub(super) use picture::Picture;
pub use source::{Reading, Source};
pub use source_file::{SourceFile, read_faces, read_source, read_source_as};
