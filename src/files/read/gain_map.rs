//! A gain map: a second picture that says how much brighter each pixel of the first really is.

use glam::{Mat3, Vec3A};
use rayon::prelude::*;
use zencodec::gainmap::{GainMapParams, Iso21496Format, parse_iso21496_fmt};

use super::color::{ColorSpace, ColorTag, change_primaries};
use super::xmp::Properties;
use crate::files::Cause;
use crate::files::raster::{Raster, Size};

pub(super) const XMP_NAMESPACE: &str = "http://ns.adobe.com/hdr-gain-map/1.0/";
/// What the XMP form means by an offset that it leaves out.
const DEFAULT_OFFSET: f64 = 1.0 / 64.0;
/// Rows of the picture in one task, which share the map's rows that they decode.
const BAND_ROWS: usize = 16;

/// A gain map whose pixels are not decoded yet.
pub(super) struct GainMap {
    pub params: GainMapParams,
    pub color: ColorTag,
    /// It must give samples of eight bits.
    pub decode: Box<dyn FnOnce() -> Result<Raster, Cause> + Send>,
}

/// The metadata of ISO 21496-1, after its URN.
pub(super) fn iso_params(bytes: &[u8]) -> Result<GainMapParams, Cause> {
    checked(parse_iso21496_fmt(bytes, Iso21496Format::JxlJhgm).map_err(damaged)?)
}

/// The metadata of Adobe's `hdrgm` namespace, if the packet is a gain map's own.
pub(super) fn xmp_params(xmp: &Properties) -> Result<Option<GainMapParams>, Cause> {
    if !xmp.has("GainMapMax") {
        return Ok(None);
    }
    let mut params = GainMapParams::default();
    params.use_base_color_space = true;
    params.backward_direction =
        xmp.text("BaseRenditionIsHDR").is_some_and(|text| text.eq_ignore_ascii_case("true"));
    for (color, channel) in params.channels.iter_mut().enumerate() {
        let value = |name: &str, default: f64| match xmp.numbers(name)?[..] {
            [] => Ok(default),
            [all] => Ok(all),
            [red, green, blue] => Ok([red, green, blue][color]),
            _ => Err(damaged(format!("{name} has neither one value nor three"))),
        };
        channel.min = value("GainMapMin", 0.0)?;
        channel.max = value("GainMapMax", 0.0)?;
        channel.gamma = value("Gamma", 1.0)?;
        channel.base_offset = value("OffsetSDR", DEFAULT_OFFSET)?;
        channel.alternate_offset = value("OffsetHDR", DEFAULT_OFFSET)?;
    }
    checked(params).map(Some)
}

/// Whether the map leads down to an SDR picture, because the base is the HDR one already.
pub(super) fn base_is_hdr(params: &GainMapParams) -> bool {
    params.backward_direction || params.base_hdr_headroom > params.alternate_hdr_headroom
}

fn checked(params: GainMapParams) -> Result<GainMapParams, Cause> {
    params.validate().map_err(damaged)?;
    Ok(params)
}

fn damaged(cause: impl std::fmt::Display) -> Cause {
    Cause::GainMap(format!("its metadata is damaged: {cause}"))
}

/// A decoded gain map.
pub(super) struct Gains {
    params: GainMapParams,
    map: Raster,
    /// The space in whose primaries the gains apply, unless that is the base picture's.
    own_space: Option<ColorSpace>,
}

impl GainMap {
    pub fn decode(self) -> Result<Gains, Cause> {
        let Self { params, color, decode } = self;
        let own_space = match &color {
            tag @ ColorTag::Icc(_) if !params.use_base_color_space => Some(ColorSpace::of(tag)?),
            _ => None,
        };
        Ok(Gains { params, map: decode()?, own_space })
    }
}

impl Gains {
    /// Takes the base picture, linear in the primaries of `base`, to its full light in Rec. 709.
    pub fn apply(&self, pixels: &mut [[f32; 3]], size: Size, base: &ColorSpace) {
        let space = self.own_space.as_ref().unwrap_or(base);
        if space.matrix != base.matrix {
            let [from, to] = [base, space].map(|space| space.matrix.unwrap_or(Mat3::IDENTITY));
            change_primaries(pixels, to.inverse() * from);
        }
        brighten(pixels, size, &self.map, &self.params);
        space.to_rec_709(pixels);
    }
}

/// Each channel becomes (base + base offset) 2^(min + (max - min) g^(1 / γ)) - HDR offset, where g is
/// the map's value from 0 to 1. A smaller map's gains are interpolated bilinearly.
fn brighten(pixels: &mut [[f32; 3]], size: Size, map: &Raster, params: &GainMapParams) {
    let width = size.width as usize;
    let height = size.height as usize;
    // The gain of each eight-bit code, in each channel.
    let gains: [[f32; 256]; 3] = params.channels.map(|channel| {
        std::array::from_fn(|code| {
            let share = (code as f64 / 255.0).powf(1.0 / channel.gamma);
            (channel.min + (channel.max - channel.min) * share).exp2() as f32
        })
    });
    let base_offset = Vec3A::from(params.channels.map(|channel| channel.base_offset as f32));
    let hdr_offset = Vec3A::from(params.channels.map(|channel| channel.alternate_offset as f32));
    let columns: Vec<_> = (0..width).map(|x| Blend::of(x, width, map.width)).collect();

    pixels.par_chunks_mut(BAND_ROWS * width).enumerate().for_each(|(band, pixels)| {
        let mut scratch = Vec::new();
        let mut codes = vec![[0.0; 3]; map.width];
        let mut blended = vec![Vec3A::ZERO; map.width];
        for (y, row) in (band * BAND_ROWS..).zip(pixels.chunks_mut(width)) {
            let Blend { before, after, share } = Blend::of(y, height, map.height);
            blended.fill(Vec3A::ZERO);
            for (map_row, weight) in [(before, 1.0 - share), (after, share)] {
                if weight == 0.0 {
                    continue;
                }
                map.read_row(map_row, &mut codes, &mut scratch);
                for (gain, code) in blended.iter_mut().zip(&codes) {
                    let own = [0, 1, 2].map(|color| gains[color][code[color] as u8 as usize]);
                    *gain += Vec3A::from(own) * weight;
                }
            }
            for (pixel, column) in row.iter_mut().zip(&columns) {
                let gain = blended[column.before].lerp(blended[column.after], column.share);
                let light = (Vec3A::from(*pixel) + base_offset) * gain - hdr_offset;
                *pixel = light.max(Vec3A::ZERO).into();
            }
        }
    });
}

/// The two rows or columns of the map around one of the picture's.
struct Blend {
    before: usize,
    after: usize,
    /// The weight of `after`.
    share: f32,
}

impl Blend {
    fn of(index: usize, picture_len: usize, map_len: usize) -> Self {
        let at = ((index as f64 + 0.5) * map_len as f64 / picture_len as f64 - 0.5).max(0.0);
        let before = at as usize;
        Self { before, after: (before + 1).min(map_len - 1), share: at.fract() as f32 }
    }
}
