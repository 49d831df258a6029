//! ICC profiles, through `moxcms`.

use glam::{DMat3, Mat3};
use moxcms::{
    ColorProfile, DataColorSpace, Layout, ProfileText, RenderingIntent, ToneReprCurve,
    TransferCharacteristics, TransformOptions,
};

use super::Cicp;
use super::space::{ColorSpace, Curve, Transfer, unusable_profile};
use crate::files::Cause;
use crate::srgb::srgb_to_linear;

/// The sRGB profiles in use differ from each other by less than this in any entry of their matrix.
const SAME_PRIMARIES: f32 = 2e-3;

pub(super) fn color_space(bytes: &[u8]) -> Result<ColorSpace, Cause> {
    let profile = ColorProfile::new_from_slice(bytes).map_err(unusable_profile)?;
    // An HDR profile's curves only tone-map for older programs. Its code points say what it is.
    let is_hdr = |transfer| {
        matches!(transfer, TransferCharacteristics::Smpte2084 | TransferCharacteristics::Hlg)
    };
    if let Some(cicp) = profile.cicp.filter(|cicp| is_hdr(cicp.transfer_characteristics)) {
        let primaries = cicp.color_primaries as u8;
        let transfer = cicp.transfer_characteristics as u8;
        return Cicp { primaries, transfer, matrix: 0, narrow_bits: None }.color_space();
    }

    let name = format!("ICC \"{}\"", description(&profile));
    let srgb = ColorProfile::new_srgb();
    let rgb_curves = [&profile.red_trc, &profile.green_trc, &profile.blue_trc];
    match (profile.color_space, &profile.gray_trc, rgb_curves) {
        (DataColorSpace::Gray, Some(grey), _) => {
            Ok(ColorSpace { name, transfer: Transfer::Curves(vec![curve(grey)?]), matrix: None })
        }
        (DataColorSpace::Rgb, _, [Some(red), Some(green), Some(blue)]) => {
            let distinct =
                if red == green && red == blue { &[red][..] } else { &[red, green, blue] };
            let curves = distinct.iter().map(|&stored| curve(stored)).collect::<Result<_, _>>()?;
            let rows = profile.transform_matrix(&srgb).v;
            let matrix = DMat3::from_cols_array_2d(&rows).transpose().as_mat3();
            if !matrix.inverse().is_finite() {
                return Err(Cause::ColorSpace(format!(
                    "its profile, {name}, has no usable primaries"
                )));
            }
            let matrix = Some(matrix).filter(|to| !to.abs_diff_eq(Mat3::IDENTITY, SAME_PRIMARIES));
            Ok(ColorSpace { name, transfer: Transfer::Curves(curves), matrix })
        }
        (DataColorSpace::Rgb, ..) => {
            let options = TransformOptions {
                rendering_intent: RenderingIntent::Perceptual,
                prefer_fixed_point: false,
                ..TransformOptions::default()
            };
            let table = profile.create_transform_f32(Layout::Rgb, &srgb, Layout::Rgb, options);
            let transfer =
                Transfer::Table(table.map_err(unusable_profile)?, vec![Box::new(srgb_to_linear)]);
            Ok(ColorSpace { name, transfer, matrix: None })
        }
        (other, ..) => {
            let model = format!("{other:?}").to_uppercase();
            Err(Cause::ColorSpace(format!("its profile, {name}, is for {model}")))
        }
    }
}

/// A float picture has values above 1, where a table ends. There the curve continues as the power
/// function that passes through the table's values at ½ and 1.
fn curve(stored: &ToneReprCurve) -> Result<Curve, Cause> {
    let evaluator = stored.make_linear_evaluator().map_err(unusable_profile)?;
    if matches!(stored, ToneReprCurve::Parametric(_)) {
        return Ok(Box::new(move |value| evaluator.evaluate_value(value)));
    }
    let white = evaluator.evaluate_value(1.0);
    let power = (white / evaluator.evaluate_value(0.5)).log2();
    Ok(Box::new(move |value| {
        if value > 1.0 { white * value.powf(power) } else { evaluator.evaluate_value(value) }
    }))
}

/// The profile's own name, fit for one line of a message.
fn description(profile: &ColorProfile) -> String {
    const LONGEST: usize = 60;
    let text = match &profile.description {
        Some(ProfileText::PlainString(text)) => text,
        Some(ProfileText::Description(text)) => &text.ascii_string,
        Some(ProfileText::Localizable(texts)) if !texts.is_empty() => &texts[0].value,
        _ => "unnamed",
    };
    text.chars().filter(|letter| !letter.is_control()).take(LONGEST).collect()
}
