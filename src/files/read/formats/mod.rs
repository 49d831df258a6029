//! One file for each format. To add one, write its `open`, give its signature in [`reader_for`], and
//! list its extensions in `folder.rs`.

mod exr_layers;
mod jpeg;
mod openexr;
mod png;
mod radiance;
mod texture;
mod tiff;
mod tiff_pixels;
mod webp;

use std::path::Path;

use image::ImageFormat;

use super::{Input, Picture};
use crate::files::error::without_panic;
use crate::files::{Cause, Container};

/// The extensions of pictures that are not read. They are reported and not skipped in silence, since
/// their owner expects them to be baked.
const UNREAD_EXTENSIONS: [&str; 24] = [
    "avif", "heic", "heif", "hif", "jxl", "jxr", "jp2", "psd", "psb", "xcf", "tga", "bmp", "gif",
    "qoi", "pfm", "ppm", "pgm", "dng", "cr2", "cr3", "nef", "arw", "insp", "basis",
];

/// How much of an unknown file's start its error shows: enough for most signatures.
const SHOWN_BYTES: usize = 4;

type Open = fn(Input) -> Result<Picture, Cause>;

impl Picture {
    /// Reads the header of the file at `path`.
    pub fn open(path: &Path) -> Result<Self, Cause> {
        match Self::read(Input::open(path)?) {
            // Some formats, such as TGA, have no signature.
            Err(unknown @ Cause::NotPicture(_)) => Err(unread_by_name(path).unwrap_or(unknown)),
            other => other,
        }
    }

    /// Reads a header. The format is recognised by its content, and not by a name.
    pub fn read(mut input: Input) -> Result<Self, Cause> {
        let start = input.start()?;
        if let Some(open) = reader_for(start) {
            return without_panic(|| open(input));
        }
        Err(match unread_kind(start) {
            Some(kind) => Cause::UnreadKind(kind),
            None if start.is_empty() => Cause::Empty,
            None => Cause::NotPicture(start[..start.len().min(SHOWN_BYTES)].to_vec()),
        })
    }
}

/// Whether a file with this start is a picture of any kind, read here or not.
pub(in crate::files) fn is_picture(start: &[u8]) -> bool {
    reader_for(start).is_some() || unread_kind(start).is_some()
}

/// The reader of the format whose signature a file starts with.
fn reader_for(start: &[u8]) -> Option<Open> {
    Some(match image::guess_format(start) {
        // Writers differ in the word after this.
        _ if start.starts_with(b"#?") => radiance::open,
        _ if Container::of_start(start).is_some() => texture::open,
        // BigTIFF.
        _ if start.starts_with(b"II+\0") || start.starts_with(b"MM\0+") => tiff::open,
        Ok(ImageFormat::Tiff) => tiff::open,
        Ok(ImageFormat::OpenExr) => openexr::open,
        Ok(ImageFormat::Png) => png::open,
        Ok(ImageFormat::Jpeg) => jpeg::open,
        Ok(ImageFormat::WebP) => webp::open,
        _ => return None,
    })
}

/// The refusal for a file whose extension is that of a format which is not read.
pub(super) fn unread_by_name(path: &Path) -> Option<Cause> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    UNREAD_EXTENSIONS.contains(&&*extension).then(|| Cause::UnreadKind(extension.to_uppercase()))
}

/// The name of a format that is known but not read.
fn unread_kind(start: &[u8]) -> Option<String> {
    let name = match start {
        [b'8', b'B', b'P', b'S', ..] => "Photoshop",
        [0xff, 0x0a, ..] | [_, _, _, _, b'J', b'X', b'L', b' ', ..] => "JPEG XL",
        [_, _, _, _, b'f', b't', b'y', b'p', b'h', b'e', b'i', ..] => "HEIC",
        _ => return Some(format!("{:?}", image::guess_format(start).ok()?).to_uppercase()),
    };
    Some(name.to_owned())
}
