//! From one set of RGB primaries to Rec. 709.

use glam::{DMat3, DVec2, DVec3, Mat3, dvec2};

/// The CIE xy of red, green, blue and white.
pub(in crate::files::read) type Primaries = [DVec2; 4];

pub(super) const D65: DVec2 = dvec2(0.3127, 0.329);
const ACES_WHITE: DVec2 = dvec2(0.32168, 0.33767);
const REC_709: Primaries = [dvec2(0.64, 0.33), dvec2(0.3, 0.6), dvec2(0.15, 0.06), D65];
/// Files round their chromaticities to three places or more.
const ROUNDING: f64 = 1e-3;
/// Primaries whose determinant is below this lie in a line, so their matrix cannot be inverted.
const LEAST_GAMUT: f64 = 1e-6;

/// Each one's name, its `colorInteropID` in OpenEXR, and its chromaticities.
#[rustfmt::skip]
const KNOWN: [(&str, &str, Primaries); 5] = [
    ("ACES2065-1", "lin_ap0_scene", [dvec2(0.7347, 0.2653), dvec2(0.0, 1.0), dvec2(0.0001, -0.077), ACES_WHITE]),
    ("ACEScg", "lin_ap1_scene", [dvec2(0.713, 0.293), dvec2(0.165, 0.83), dvec2(0.128, 0.044), ACES_WHITE]),
    ("Display P3", "lin_p3d65_scene", [dvec2(0.68, 0.32), dvec2(0.265, 0.69), dvec2(0.15, 0.06), D65]),
    ("Rec. 2020", "lin_rec2020_scene", [dvec2(0.708, 0.292), dvec2(0.17, 0.797), dvec2(0.131, 0.046), D65]),
    ("Adobe RGB", "lin_adobergb_scene", [dvec2(0.64, 0.33), dvec2(0.21, 0.71), dvec2(0.15, 0.06), D65]),
];

/// From XYZ to the cone responses in which Bradford's method adapts one white to another.
const BRADFORD: DMat3 = DMat3::from_cols_array(&[
    0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296,
]);

/// The primaries that a `colorInteropID` names.
pub(in crate::files::read) fn of_interop_id(id: &str) -> Option<Primaries> {
    KNOWN.into_iter().find(|(_, known, _)| *known == id).map(|(.., primaries)| primaries)
}

pub(super) fn name(primaries: Primaries) -> &'static str {
    let known = KNOWN.into_iter().find(|(.., known)| are_same(*known, primaries));
    known.map_or("with its own primaries", |(name, ..)| name)
}

/// White stays white. `None` for Rec. 709 itself, and for primaries that span no gamut, such as the
/// zeros that some writers leave.
pub(super) fn to_rec_709(from: Primaries) -> Option<Mat3> {
    let matrix = (to_cones(REC_709)?.inverse() * to_cones(from)?).as_mat3();
    (!are_same(from, REC_709) && matrix.is_finite()).then_some(matrix)
}

fn are_same(a: Primaries, b: Primaries) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff_eq(b, ROUNDING))
}

/// From RGB to cone responses, scaled so that white gives ones.
fn to_cones(primaries: Primaries) -> Option<DMat3> {
    let [red, green, blue, white] = primaries.map(|xy| BRADFORD * xy.extend(1.0 - xy.x - xy.y));
    let unscaled = DMat3::from_cols(red / white, green / white, blue / white);
    (unscaled.determinant().abs() > LEAST_GAMUT)
        .then(|| unscaled * DMat3::from_diagonal(unscaled.inverse() * DVec3::ONE))
}
