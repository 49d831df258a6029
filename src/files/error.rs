//! What can go wrong with a file.

use std::io;
use std::path::{Path, PathBuf};

use super::Layout;
use crate::RunError;
use crate::environment::{EnvError, PayloadError};

const READ_FORMATS: &str = "Radiance, OpenEXR, TIFF, DDS, KTX, WebP, PNG or JPEG";

/// A file that could not be read or written. It displays as one line.
#[derive(Debug, thiserror::Error)]
#[error("{}", format!("{}: {cause}", path.display()).replace(char::is_control, "\u{fffd}"))]
pub struct FileError {
    /// The file, as the caller named it.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system refused.
    #[error(transparent)]
    Io(io::Error),
    /// It has no bytes.
    #[error("the file is empty")]
    Empty,
    /// It ends before its last pixel.
    #[error("the file is truncated: it ends before its last pixel")]
    Truncated,
    /// It is a pipe, a device or a folder.
    #[error("not a regular file")]
    NotFile,
    /// It is in none of the formats that are read.
    #[error("not a {READ_FORMATS} file: it starts with \"{}\"", .0.escape_ascii())]
    NotPicture(Vec<u8>),
    /// It is a picture in a format that is not read.
    #[error("{0} pictures are not read; save it as {READ_FORMATS}")]
    UnreadKind(String),
    /// Its format's decoder refused it.
    #[error("{format}: {message}")]
    Decoder {
        /// The format's name.
        format: &'static str,
        /// What the decoder said.
        message: String,
    },
    /// Its format's decoder panicked.
    #[error("its decoder failed on it; it is damaged, or of a rare kind that is not read")]
    DecoderPanicked,
    /// Its colours are in a space that cannot be converted.
    #[error("its colours cannot be converted: {0}")]
    ColorSpace(String),
    /// It has a gain map that cannot be applied, so most of its light would be lost.
    #[error("its gain map cannot be applied: {0}")]
    GainMap(String),
    /// Its XMP has tags that matter, but cannot be read.
    #[error("its XMP metadata is damaged: {0}")]
    Xmp(String),
    /// Its GPano or crop tags do not place it on the sphere.
    #[error("its tags do not place it on the sphere: {0}")]
    Placement(String),
    /// Its shape implies no layout. [`Layout::nearest`] gives one to ask for.
    #[error(
        "the picture is {width} x {height}, which is no panorama (2:1), cross (4:3 or 3:4) or strip (6:1 or 1:6)"
    )]
    NoLayout {
        /// Its width.
        width: u32,
        /// Its height.
        height: u32,
    },
    /// It has the shape of a cross, but picture where a cross has none.
    #[error(
        "it has the shape of a cross, but the unused cell in column {column}, row {row} holds picture"
    )]
    NotCross {
        /// The cross whose shape it has.
        layout: Layout,
        /// The cell, counted in faces from 1.
        column: u32,
        /// The same, downwards.
        row: u32,
    },
    /// Five faces of a cube are there, and this is the name of the sixth.
    #[error("five faces of a cube are here, but none named \"{0}\"")]
    MissingFace(String),
    /// It is a folder, given where one source is needed.
    #[error(
        "the folder does not hold exactly one cube, as six pictures named like px, nx, py, ny, pz and nz"
    )]
    NotOneCube,
    /// It is a texture, but neither one cube nor one flat picture.
    #[error(
        "it has {images} images of {width} x {height} with {levels} mips; a source is one flat picture or one cube of six square faces"
    )]
    TextureShape {
        /// An image's width.
        width: u32,
        /// Its height.
        height: u32,
        /// The faces, in all layers and slices.
        images: u64,
        /// The mips.
        levels: u32,
    },
    /// It is a texture in a format that is not read.
    #[error("its texels are {0}, which is not read; save it uncompressed, or as BC6H or BC7")]
    TexelFormat(String),
    /// Its shape is not that of the layout given.
    #[error("the picture is {width} x {height}; its layout needs {across} x {down} square faces")]
    WrongLayout {
        /// Its width.
        width: u32,
        /// Its height.
        height: u32,
        /// The layout's faces across.
        across: u32,
        /// The layout's faces down.
        down: u32,
    },
    /// It has the shape of a cross, but not the arms.
    #[error(
        "the cross has blank faces, and a picture in column {column}, row {row}; its arms must meet in column 2, row 2"
    )]
    OtherCross {
        /// Where a picture is that should not be, counted in faces from 1.
        column: u32,
        /// The same, downwards.
        row: u32,
    },
    /// It is one of six faces, but not the square that the first one sets.
    #[error("the face is {width} x {height}; it must be {edge} x {edge}")]
    NotFace {
        /// Its width.
        width: u32,
        /// Its height.
        height: u32,
        /// The first face's width.
        edge: u32,
    },
    /// Its line feeds were turned into CR LF, which happens to those among its pixels too.
    #[error(
        "it has Windows line endings, so it was saved or sent as text, which damages the pixels"
    )]
    SavedAsText,
    /// The image library refused it.
    #[error("{}", one_line(.0))]
    Image(image::ImageError),
    /// The JPEG library refused it.
    #[error("the JPEG file is damaged or cut short: {0}")]
    Jpeg(String),
    /// The picture does not have a panorama's shape.
    #[error(
        "the picture is {width} x {height}; an equirectangular one is twice as wide as it is high"
    )]
    NotPanorama {
        /// Its width.
        width: u32,
        /// Its height.
        height: u32,
    },
    /// The picture cannot be a source.
    #[error(transparent)]
    Source(#[from] EnvError),
    /// The OpenEXR library refused it.
    #[error("OpenEXR: {0}")]
    Exr(#[from] exr::error::Error),
    /// It has several channels, and none with a known name.
    #[error("its channels are {0:?}; it needs R, G and B, or Y without chroma, or only one")]
    ExrChannels(Vec<String>),
    /// It has several passes, and none is clearly the picture.
    #[error("its layers are {0:?}; save the one that is the picture alone, or name it Combined")]
    ExrLayers(Vec<String>),
    /// It stores far more than it shows.
    #[error("its data window, {stored:?}, is over four times its display window, {shown:?}")]
    ExrWindows {
        /// The data window's size.
        stored: (usize, usize),
        /// The display window's size.
        shown: (usize, usize),
    },
    /// None of what it stores is shown.
    #[error("its data window lies wholly outside its display window, so the picture is black")]
    ExrOutside,
    /// It is a folder with nothing to bake.
    #[error("the folder has no picture; their names end with .{}", .0.join(", ."))]
    NoPictures(&'static [&'static str]),
    /// It is a texture that no bake makes.
    #[error(
        "it has {faces} faces of {width} x {height} and {levels} mips; a baked cube has 6 square ones, whose edge is a power of two up to {most}"
    )]
    NotCube {
        /// A face's width.
        width: u32,
        /// Its height.
        height: u32,
        /// The faces, in all layers.
        faces: u32,
        /// The mips.
        levels: u32,
        /// The largest edge.
        most: u32,
    },
    /// It is a cube map in a form that is not written here.
    #[error(
        "its texels are not stored as any target stores them: as rgba32f, rgba16f, rgb9e5, bc6h or uastc"
    )]
    OtherTexels,
    /// The KTX2 library refused it.
    #[error("KTX2: {0}")]
    Ktx2(#[from] ktx2::ParseError),
    /// It starts as JSON does, but is not.
    #[error("JSON: {0}")]
    Json(#[from] serde_json::Error),
    /// It was to be verified, but is no file of the target that it was taken for.
    #[error("it is not one of the files that {0} writes")]
    NotOfTarget(super::Target),
    /// It was to be verified, but holds a value that no bake does.
    #[error("the file is damaged: its {level} holds {value}")]
    Damaged {
        /// `mip 2`, say.
        level: String,
        /// The NaN, infinity or negative number.
        value: f32,
    },
    /// Its bake failed.
    #[error(transparent)]
    Export(#[from] super::ExportError),
    /// It cannot be a terrain builder.
    #[error(transparent)]
    Terrain(#[from] crate::terrain::TerrainError),
    /// Its values cannot be taken as heights.
    #[error(transparent)]
    Elevation(#[from] super::ElevationError),
    /// The folder would get an absurd number of tiles.
    #[error("depth {depth} needs {files} files; the limit is {most}")]
    TooManyFiles {
        /// The depth asked for.
        depth: u32,
        /// The count, which may be too large for any integer.
        files: String,
        /// The most allowed.
        most: u32,
    },
    /// It is not a whole ENVM payload.
    #[error(transparent)]
    Payload(#[from] PayloadError),
    /// There is no memory for it.
    #[error(transparent)]
    Run(#[from] RunError),
    /// It is to be written, but the same job reads it or already writes it.
    #[error("writing this would overwrite {}, which the same command uses", .0.display())]
    InUse(PathBuf),
    /// It is to be written, but holds something that has no mark of Ovenbird's.
    #[error("this file does not carry Ovenbird's mark, so it was not replaced")]
    NotOurs,
    /// It is to be replaced, but another program has it open, which Windows does not allow.
    #[error("another program has this file open, so nothing was replaced; close it and try again")]
    OpenElsewhere,
    /// Two sources of a batch would be written to one file.
    #[error("{} would be written to {file} too; rename one, or bake them into different folders", other.display())]
    NameClash {
        /// The other source.
        other: PathBuf,
        /// The name that both would take.
        file: String,
    },
    /// It is to be written, but is a folder, a device or a pipe.
    #[error("not a regular file, so it cannot be replaced")]
    NotRegular,
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Truncated } else { Self::Io(error) }
    }
}

impl From<image::ImageError> for Cause {
    fn from(error: image::ImageError) -> Self {
        match error {
            image::ImageError::IoError(error) => error.into(),
            other => Self::Image(other),
        }
    }
}

/// Another library's message, without its line breaks.
pub(super) fn one_line(message: impl ToString) -> String {
    message.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Runs another crate's decoder. A file that makes it panic fails alone, and not its whole batch or game.
pub(super) fn without_panic<T>(decode: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or(Err(Cause::DecoderPanicked))
}

/// Runs `work` on `path`, and names that path in any error.
pub(super) fn naming<T>(
    path: &Path,
    work: impl FnOnce(&Path) -> Result<T, Cause>,
) -> Result<T, FileError> {
    work(path).map_err(|cause| FileError { path: path.to_owned(), cause })
}
