//! Colour spaces by their code points in ITU-T H.273, as PNG's `cICP` and ICC's `cicp` give them.

use glam::dvec2;
use moxcms::{CicpColorPrimaries, ColorPrimaries, TransferCharacteristics};

use super::primaries::{D65, Primaries};
use super::space::{ColorSpace, Curve, Transfer};
use crate::files::Cause;

/// ITU-R BT.2408's diffuse white, which becomes 1: 203 cd/m² of PQ's 10,000.
const PQ_WHITE: f64 = 203.0 / 10_000.0;
/// The same white as an HLG signal.
const HLG_WHITE: f64 = 0.75;
/// `moxcms` gives HLG's light on a display, which is the scene's to this power. Lighting needs the scene's.
const HLG_SYSTEM_GAMMA: f64 = 1.2;
/// Black and white in narrow-range video, as eight-bit codes.
const NARROW_RANGE: [f32; 2] = [16.0, 235.0];

#[derive(Debug, Clone, Copy)]
pub(in crate::files::read) struct Cicp {
    pub primaries: u8,
    pub transfer: u8,
    /// 0 is RGB.
    pub matrix: u8,
    /// For narrow-range video, the bits of a sample.
    pub narrow_bits: Option<u8>,
}

impl Cicp {
    pub(super) fn color_space(self) -> Result<ColorSpace, Cause> {
        if self.matrix != 0 {
            return Err(unknown("matrix", self.matrix));
        }
        let (name, curve) = self.curve()?;
        let curve = match self.narrow_bits {
            None => curve,
            Some(bits) => {
                // Deeper samples shift the eight-bit codes left.
                let unit = 2f32.powi(i32::from(bits) - 8) / (2f32.powi(bits.into()) - 1.0);
                let [black, white] = NARROW_RANGE.map(|code| code * unit);
                Box::new(move |value: f32| curve(((value - black) / (white - black)).max(0.0)))
            }
        };
        Ok(ColorSpace::new(name, Transfer::Curves(vec![curve]), Some(self.primaries()?)))
    }

    fn curve(self) -> Result<(&'static str, Curve), Cause> {
        use TransferCharacteristics::*;
        let refused = || unknown("transfer function", self.transfer);
        let transfer = TransferCharacteristics::try_from(self.transfer).map_err(|_| refused())?;
        let light = move |value: f32| transfer.linearize(value.into());
        let name = match transfer {
            Smpte2084 => {
                return Ok((
                    "PQ",
                    Box::new(move |value| (light(value.min(1.0)) / PQ_WHITE) as f32),
                ));
            }
            Hlg => {
                let white = transfer.linearize(HLG_WHITE);
                let scene = move |value| (light(value) / white).powf(1.0 / HLG_SYSTEM_GAMMA) as f32;
                return Ok(("HLG", Box::new(scene)));
            }
            Linear => return Ok(("linear", Box::new(|value| value))),
            Srgb => "sRGB",
            Bt709 | Bt601 | Bt202010bit | Bt202012bit => "BT.709-encoded",
            Bt470M => "gamma 2.2",
            Bt470Bg => "gamma 2.8",
            _ => return Err(refused()),
        };
        Ok((name, Box::new(move |value| light(value) as f32)))
    }

    fn primaries(self) -> Result<Primaries, Cause> {
        use CicpColorPrimaries::*;
        let refused = || unknown("primaries", self.primaries);
        let code = CicpColorPrimaries::try_from(self.primaries).map_err(|_| refused())?;
        let white = match code {
            // The white points that H.273 gives: CIE illuminant C, and that of DCI-P3.
            Bt470M | GenericFilm => dvec2(0.310, 0.316),
            Smpte431 => dvec2(0.314, 0.351),
            Xyz => return Err(refused()),
            _ => D65,
        };
        let ColorPrimaries { red, green, blue } = code.try_into().map_err(|_| refused())?;
        let [red, green, blue] = [red, green, blue].map(|xy| dvec2(xy.x.into(), xy.y.into()));
        Ok([red, green, blue, white])
    }
}

fn unknown(field: &str, code: u8) -> Cause {
    Cause::ColorSpace(format!("its cICP tag gives the {field} code {code}"))
}
