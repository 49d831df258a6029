//! Tells a cross from another picture of the same shape, by its unused cells.

use glam::{UVec2, Vec3};

use super::Layout;
use crate::files::Cause;

/// Each cell is looked at in this many points across and down.
const POINTS: u32 = 16;
/// The points keep this share of the cell from its border, where a JPEG rings and exporters pad.
const MARGIN: f32 = 0.125;
/// Two colours are the same within this share of the sheet's typical level, which allows for JPEG noise.
const TOLERANCE: f32 = 0.04;
/// A cell holds picture if more than this share of it is not background. A credit line covers less.
const PICTURE_SHARE: f32 = 0.25;

struct SampledCell {
    /// Its column and row, counted in faces.
    place: UVec2,
    points: Vec<Vec3>,
}

/// Refuses a cross with its arms elsewhere and, if the layout was only guessed, one whose unused
/// cells hold picture. Other layouts have no unused cell, and pass.
pub(super) fn check_unused_cells(
    layout: Layout,
    sheet: &[[f32; 3]],
    width: u32,
    is_guess: bool,
) -> Result<(), Cause> {
    let Some(cells) = layout.cells() else { return Ok(()) };
    let grid = layout.grid();
    let places =
        (0..grid.element_product()).map(|index| UVec2::new(index % grid.x, index / grid.x));
    let (used, unused): (Vec<_>, Vec<_>) = places
        .map(|place| SampledCell { place, points: points(sheet, width, width / grid.x, place) })
        .partition(|sampled| cells.iter().any(|cell| cell.place == sampled.place));
    if unused.is_empty() {
        return Ok(());
    }

    let background = median(&unused);
    let tolerance = TOLERANCE * (background + median(&used)).max_element();
    let holds_picture = |SampledCell { points, .. }: &&SampledCell| {
        let others = points.iter().filter(|point| !point.abs_diff_eq(background, tolerance));
        others.count() as f32 > PICTURE_SHARE * points.len() as f32
    };
    let Some(SampledCell { place, .. }) = unused.iter().find(holds_picture) else { return Ok(()) };
    let [column, row] = (place + 1).to_array();
    // One blank face may be a black ground. Two are the arms of another cross.
    let blank_faces = used.iter().filter(|cell| !holds_picture(cell)).count();
    if blank_faces >= 2 && unused.iter().filter(holds_picture).count() == blank_faces {
        return Err(Cause::OtherCross { column, row });
    }
    if is_guess { Err(Cause::NotCross { layout, column, row }) } else { Ok(()) }
}

/// The colours at an even grid of points in one cell. NaN counts as 0.
fn points(sheet: &[[f32; 3]], width: u32, size: u32, place: UVec2) -> Vec<Vec3> {
    let point = |index: u32| {
        let along = (UVec2::new(index % POINTS, index / POINTS).as_vec2() + 0.5) / POINTS as f32;
        let at = place * size + ((MARGIN + along * (1.0 - 2.0 * MARGIN)) * size as f32).as_uvec2();
        let pixel = sheet[at.y as usize * width as usize + at.x as usize];
        // The cap keeps the sum of the three channels finite.
        Vec3::from(pixel.map(|value| if value > 0.0 { value.min(f32::MAX / 4.0) } else { 0.0 }))
    };
    (0..POINTS * POINTS).map(point).collect()
}

/// The colour of middle brightness.
fn median(cells: &[SampledCell]) -> Vec3 {
    let mut colors: Vec<_> = cells.iter().flat_map(|cell| &cell.points).collect();
    colors.sort_by(|a, b| a.element_sum().total_cmp(&b.element_sum()));
    *colors[colors.len() / 2]
}
