//! How exact the gather is. docs/tree.md derives the two error estimates that these weigh, and
//! `scripts/fit-weights` prints the fitted ones.

/// What one node may add to the error, as a share of the least that the patch's sum can be. The
/// errors of nodes mostly cancel, so it is set by measuring whole bakes.
pub(super) const TOLERANCE: f32 = 2e-3;
/// That least sum is never below this share of the whole sky's light seen at a grazing angle, so
/// that a patch facing black ground is no more work than another.
pub(super) const DARKEST: f32 = 2e-3;

/// Fitted: the third order, which a node's expansion leaves out.
pub(super) const SHAPE_ERROR: f32 = 0.46;
/// Fitted: how far a channel's own variance is from the shared one.
pub(super) const COLOUR_ERROR: f32 = 0.14;
/// Fitted: the guess at how a node's light lies across the horizon.
pub(super) const HORIZON_ERROR: f32 = 0.097;
/// Fitted: the fourth order, which a patch's cubic leaves out.
pub(super) const CURVE_ERROR: f32 = 0.41;
/// Fitted: the cosine lobe has no steepness, yet is not a cubic on a cube's face.
pub(super) const COSINE_CURVE: f32 = 0.49;
/// Fitted: the kink at the horizon, which no cubic follows.
pub(super) const KINK_ERROR: f32 = 0.053;

/// Times the square of a node's spread, this stands in for the expansion's fourth order. An even sky
/// of the widest leaves sums exactly with it. `scripts/fit-weights` derives it, and checks that sum.
pub(super) const FOURTH_ORDER: f32 = 0.18;

/// The same for the shader.
pub(super) const OVERRIDES: &[(&str, f64)] = &[
    ("TOLERANCE", TOLERANCE as f64),
    ("DARKEST", DARKEST as f64),
    ("SHAPE_ERROR", SHAPE_ERROR as f64),
    ("COLOUR_ERROR", COLOUR_ERROR as f64),
    ("HORIZON_ERROR", HORIZON_ERROR as f64),
    ("CURVE_ERROR", CURVE_ERROR as f64),
    ("COSINE_CURVE", COSINE_CURVE as f64),
    ("KINK_ERROR", KINK_ERROR as f64),
    ("FOURTH_ORDER", FOURTH_ORDER as f64),
];
