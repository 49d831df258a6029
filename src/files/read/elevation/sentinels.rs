//! Values that mark missing data by custom, in a file that does not say so.

use rayon::prelude::*;

use crate::terrain::HeightMap;

/// The least 16-bit integer. It is SRTM's void and Terrarium's black, and is three times as deep as any sea.
const ALWAYS_VOID: f32 = -32_768.0;
/// These mark voids in some files and are heights in others.
/// -10000 is Terrain-RGB's black, and what a half float makes of -9999.
const SOMETIMES_VOID: [f32; 7] =
    [-9999.0, -10_000.0, -32_767.0, -99_999.0, -999_999.0, 32_767.0, 65_535.0];
/// If real ground reaches one of those, other pixels lie beyond this share of it.
const NEAR: f32 = 0.9;

/// The values that mark voids in this map: those that no height comes near. Values in `no_data` are
/// already known to be voids.
pub(super) fn in_use(values: &[f32], no_data: &[f32]) -> Vec<f32> {
    let is_height = |value: &f32| {
        !(HeightMap::is_void(*value)
            || *value == ALWAYS_VOID
            || SOMETIMES_VOID.contains(value)
            || no_data.contains(value))
    };
    // Nearly every pixel is too small to matter, and is passed over at one comparison.
    let least_near =
        SOMETIMES_VOID.iter().map(|sentinel| NEAR * sentinel.abs()).fold(f32::INFINITY, f32::min);
    let large =
        values.par_iter().copied().filter(|value| value.abs() >= least_near).filter(is_height);
    let lowest = large.clone().reduce(|| 0.0, f32::min);
    let highest = large.reduce(|| 0.0, f32::max);
    let far = SOMETIMES_VOID
        .into_iter()
        .filter(|sentinel| !(lowest..=highest).contains(&(NEAR * sentinel)));
    far.chain([ALWAYS_VOID]).collect()
}
