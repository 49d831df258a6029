//! PNG, through the `png` crate.

use glam::dvec2;
use png::{BitDepth, DecodingError, Info, Transformations};
use rayon::prelude::*;

use crate::files::Cause;
use crate::files::claim::{DEFLATE_RATIO, check_claim};
use crate::files::error::one_line;
use crate::files::raster::{Raster, Sample, Size};
use crate::files::read::color::{Cicp, ColorTag};
use crate::files::read::orientation::exif_orientation;
use crate::files::read::{Input, Picture};

/// A `gAMA` within this share of 1 / 2.2 is how writers say sRGB.
const NEAR_SRGB: f32 = 0.02;

pub(super) fn open(Input { reader, len }: Input) -> Result<Picture, Cause> {
    let mut decoder = png::Decoder::new(reader);
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let info = reader.info();
    let size = Size::from(info.size());
    let color = color_tag(info);
    let orientation = exif_orientation(info.exif_metadata.as_deref());
    let xmp = info.utf8_text.iter().find(|text| text.keyword == "XML:com.adobe.xmp");
    let xmp = xmp.and_then(|text| text.get_text().ok()).map(String::into_bytes);

    let decode = move |_| {
        check_claim(reader.info().raw_bytes(), len, DEFLATE_RATIO)?;
        let (color_type, depth) = reader.output_color_type();
        let sample = if depth == BitDepth::Sixteen { Sample::U16 } else { Sample::U8 };
        let mut raster = Raster::zeroed(size, sample, color_type.samples())?;
        reader.next_frame(&mut raster.bytes)?;
        if sample == Sample::U16 {
            let codes: &mut [u16] = bytemuck::cast_slice_mut(&mut raster.bytes);
            codes.par_chunks_mut(raster.width).for_each(|codes| {
                codes.iter_mut().for_each(|code| *code = u16::from_be(*code));
            });
        }
        Ok(raster)
    };
    Ok(Picture { orientation, xmp, ..Picture::new("PNG", size, color, decode) })
}

/// In the order of precedence that the specification gives.
fn color_tag(info: &Info<'_>) -> ColorTag {
    if let Some(cicp) = info.coding_independent_code_points {
        return ColorTag::Cicp(Cicp {
            primaries: cicp.color_primaries,
            transfer: cicp.transfer_function,
            matrix: cicp.matrix_coefficients,
            narrow_bits: (!cicp.is_video_full_range_image).then_some((info.bit_depth as u8).max(8)),
        });
    }
    if let Some(profile) = &info.icc_profile {
        return ColorTag::Icc(profile.to_vec());
    }
    if info.srgb.is_some() {
        return ColorTag::Srgb(None);
    }
    let primaries = info.chrm_chunk.map(|own| {
        let points = [own.red, own.green, own.blue, own.white];
        points.map(|(x, y)| dvec2(x.into_value().into(), y.into_value().into()))
    });
    match info.gama_chunk.map(|gamma| gamma.into_value()) {
        Some(gamma) if gamma > 0.0 && (gamma * 2.2 - 1.0).abs() > NEAR_SRGB => {
            ColorTag::Power(1.0 / gamma, primaries)
        }
        _ => ColorTag::Srgb(primaries),
    }
}

impl From<DecodingError> for Cause {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            other => Self::Decoder { format: "PNG", message: one_line(other) },
        }
    }
}
