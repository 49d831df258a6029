//! Values that mark missing data by custom, in a file that does not say so.

use rayon::prelude::*;

use crate::terrain::HeightMap;

/// The least 16-bit integer. It is SRTM's void and Terrarium's black, and is three times as deep as any sea.
const ALWAYS: f32 = -32_768.0;
/// Each could be a height too. -10000 is Terrain-RGB's black, and what a half float makes of -9999.
const USUAL: [f32; 7] = [-9999.0, -10_000.0, -32_767.0, -99_999.0, -999_999.0, 32_767.0, 65_535.0];
/// Ground that does reach one of those has other pixels beyond this share of it.
const NEAR: f32 = 0.9;

/// The sentinels that lie far outside all the heights. `marks` are known to be none.
pub(super) fn in_use(values: &[f32], marks: &[f32]) -> Vec<f32> {
    let is_height = |value: &f32| {
        !(HeightMap::is_void(*value)
            || *value == ALWAYS
            || USUAL.contains(value)
            || marks.contains(value))
    };
    // Nearly every pixel is too small to matter, and is passed over at one comparison.
    let least_near = USUAL.iter().map(|usual| NEAR * usual.abs()).fold(f32::INFINITY, f32::min);
    let large =
        values.par_iter().copied().filter(|value| value.abs() >= least_near).filter(is_height);
    let lowest = large.clone().reduce(|| 0.0, f32::min);
    let highest = large.reduce(|| 0.0, f32::max);
    let far = USUAL.into_iter().filter(|usual| !(lowest..=highest).contains(&(NEAR * usual)));
    far.chain([ALWAYS]).collect()
}
