//! JPEG and its gain map, through `zune-jpeg`. The `image` crate would fill what a damaged file
//! lacks with grey.

use std::io::Cursor;
use std::sync::Arc;

use memchr::memmem;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{ImageInfo, JpegDecoder};

use crate::files::Cause;
use crate::files::claim::check_claim;
use crate::files::error::one_line;
use crate::files::raster::{Raster, Sample, Size};
use crate::files::read::color::ColorTag;
use crate::files::read::gain_map::{self, GainMap};
use crate::files::read::orientation::exif_orientation;
use crate::files::read::xmp::Properties;
use crate::files::read::{Input, Picture};
use crate::schedule::pages::Pages;

/// The start-of-image marker, and the first byte of the marker after it. Coded data cannot hold it.
const START: &[u8] = b"\xff\xd8\xff";
/// Beside its gain map a file may hold thumbnails and depth maps, but never this many.
const MOST_PICTURES: usize = 32;
/// Every block of 8 x 8 pixels takes a bit at least.
const PIXELS_PER_BYTE: u64 = 8 * 64;
const APPLE_NAMESPACE: &str = "http://ns.apple.com/HDRGainMap/1.0/";

/// One of the pictures in a file: the file's bytes from that picture's start on.
#[derive(Clone)]
struct EmbeddedJpeg {
    file: Arc<Pages<u8>>,
    start: usize,
}

impl AsRef<[u8]> for EmbeddedJpeg {
    fn as_ref(&self) -> &[u8] {
        &self.file[self.start..]
    }
}

pub(super) fn open(input: Input) -> Result<Picture, Cause> {
    let file = Arc::new(input.into_bytes()?);
    let (picture, info) = open_one(EmbeddedJpeg { file: file.clone(), start: 0 })?;
    Ok(Picture { gain_map: find_gain_map(&file, &info)?, ..picture })
}

fn open_one(bytes: EmbeddedJpeg) -> Result<(Picture, ImageInfo), Cause> {
    let len = bytes.as_ref().len() as u64;
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder =
        JpegDecoder::new_with_options(Cursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers()?;
    let info = decoder.info().ok_or(Cause::Truncated)?;
    if matches!(decoder.input_colorspace(), Some(ColorSpace::CMYK | ColorSpace::YCCK)) {
        return Err(Cause::ColorSpace("it is CMYK".into()));
    }
    let size = Size { width: info.width.into(), height: info.height.into() };
    let color = decoder.icc_profile().map_or(ColorTag::Srgb(None), ColorTag::Icc);
    let orientation = exif_orientation(info.exif_data.as_deref());

    let decode = move |_| {
        check_claim(size.area(), len, PIXELS_PER_BYTE)?;
        let mut raster = Raster::zeroed(size, Sample::U8, 3)?;
        decoder.set_options(options.set_strict_mode(true));
        decoder.decode_into(&mut raster.bytes)?;
        Ok(raster)
    };
    let xmp = info.xmp_data.clone();
    Ok((
        Picture { orientation, xmp, is_lossy: true, ..Picture::new("JPEG", size, color, decode) },
        info,
    ))
}

/// The other pictures are found by their markers, since tools that edit tags leave the offsets in the
/// multi-picture index wrong.
fn find_gain_map(file: &Arc<Pages<u8>>, base: &ImageInfo) -> Result<Option<GainMap>, Cause> {
    let has_index = base.multi_picture_information.is_some();
    let in_iso = !base.gain_map_info.is_empty();
    let in_xmp = Properties::of(base.xmp_data.as_deref(), gain_map::XMP_NAMESPACE)?.has("Version");
    if !(has_index || in_iso || in_xmp) {
        return Ok(None);
    }
    let mut is_apples = false;
    for start in memmem::find_iter(file, START).skip(1).take(MOST_PICTURES) {
        let Ok((picture, info)) = open_one(EmbeddedJpeg { file: file.clone(), start }) else {
            continue;
        };
        let xmp = info.xmp_data.as_deref();
        let params = match info.gain_map_info.iter().find(|iso| !iso.data.is_empty()) {
            Some(iso) => Some(gain_map::iso_params(&iso.data)?),
            None => gain_map::xmp_params(&Properties::of(xmp, gain_map::XMP_NAMESPACE)?)?,
        };
        if let Some(params) = params {
            let is_needed = !gain_map::base_is_hdr(&params);
            return Ok(is_needed.then(|| picture.into_gain_map(params)));
        }
        is_apples |= Properties::of(xmp, APPLE_NAMESPACE)?.has("HDRGainMapVersion");
    }
    if is_apples {
        return Err(Cause::GainMap("it is Apple's own kind, with no ISO 21496-1 metadata".into()));
    }
    // An editor that saves only the base picture may keep its XMP, but drops the index.
    if in_iso || (in_xmp && has_index) {
        return Err(Cause::GainMap("the file declares one, but ends without it".into()));
    }
    Ok(None)
}

impl From<DecodeErrors> for Cause {
    fn from(error: DecodeErrors) -> Self {
        if error.is_recoverable_eof() { Self::Truncated } else { Self::Jpeg(one_line(error)) }
    }
}
