//! From one set of RGB primaries to Rec. 709.

use glam::{DMat3, DVec2, DVec3, Mat3, dvec2};

/// The CIE xy of red, green, blue and white.
pub(super) type Primaries = [DVec2; 4];

const REC_709: Primaries =
    [dvec2(0.64, 0.33), dvec2(0.3, 0.6), dvec2(0.15, 0.06), dvec2(0.3127, 0.329)];
/// From XYZ to the cone responses in which Bradford's method adapts one white to another.
const BRADFORD: DMat3 = DMat3::from_cols_array(&[
    0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296,
]);

/// The primaries that OpenEXR's `colorInteropID` names.
pub(super) fn of_interop_id(id: &str) -> Option<Primaries> {
    let (aces, d65) = ([0.32168, 0.33767], REC_709[3].to_array());
    let primaries = match id {
        "lin_ap0_scene" => [[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077], aces],
        "lin_ap1_scene" => [[0.713, 0.293], [0.165, 0.83], [0.128, 0.044], aces],
        "lin_p3d65_scene" => [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], d65],
        "lin_rec2020_scene" => [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], d65],
        "lin_adobergb_scene" => [[0.64, 0.33], [0.21, 0.71], [0.15, 0.06], d65],
        _ => return None,
    };
    Some(primaries.map(DVec2::from))
}

/// White stays white. `None` for Rec. 709 itself, and for primaries that span no gamut, such as the
/// zeros that some writers leave.
pub(super) fn to_rec_709(from: Primaries) -> Option<Mat3> {
    let is_other = from.iter().zip(REC_709).any(|(a, b)| !a.abs_diff_eq(b, 1e-3));
    let matrix = (to_cones(REC_709)?.inverse() * to_cones(from)?).as_mat3();
    (is_other && matrix.is_finite()).then_some(matrix)
}

/// From RGB to cone responses, scaled so that white gives ones.
fn to_cones(primaries: Primaries) -> Option<DMat3> {
    let [red, green, blue, white] = primaries.map(|xy| BRADFORD * xy.extend(1.0 - xy.x - xy.y));
    let unscaled = DMat3::from_cols(red / white, green / white, blue / white);
    (unscaled.determinant().abs() > 1e-6)
        .then(|| unscaled * DMat3::from_diagonal(unscaled.inverse() * DVec3::ONE))
}
