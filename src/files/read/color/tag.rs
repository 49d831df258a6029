//! What a file says of its colours.

use super::space::{ColorSpace, Curve, Transfer};
use super::{Cicp, Primaries, icc};
use crate::files::Cause;
use crate::srgb::srgb_to_linear;

/// A colour space as a file declares it. It is interpreted only if colours are asked for, so a height
/// map is not refused for its profile.
#[derive(Debug, Clone)]
pub(in crate::files::read) enum ColorTag {
    /// The sRGB curve, with Rec. 709's primaries unless others are given.
    Srgb(Option<Primaries>),
    /// Linear light, likewise.
    Linear(Option<Primaries>),
    /// Light is the stored value to this power.
    Power(f32, Option<Primaries>),
    Cicp(Cicp),
    Icc(Vec<u8>),
}

impl ColorSpace {
    pub fn of(tag: &ColorTag) -> Result<Self, Cause> {
        let one = |curve: Curve| Transfer::Curves(vec![curve]);
        Ok(match tag {
            ColorTag::Srgb(primaries) => {
                Self::new("sRGB", one(Box::new(srgb_to_linear)), *primaries)
            }
            ColorTag::Linear(primaries) => Self::new("linear", Transfer::Linear, *primaries),
            &ColorTag::Power(power, primaries) => {
                let curve = Box::new(move |value: f32| value.powf(power));
                Self::new(&format!("gamma {power:.2}"), one(curve), primaries)
            }
            ColorTag::Cicp(cicp) => cicp.color_space()?,
            ColorTag::Icc(profile) => icc::color_space(profile)?,
        })
    }
}
