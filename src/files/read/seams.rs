//! Arranges faces that are named by words such as "left" and "up", by how their edges meet.
//!
//! Engines disagree on whether left is +X or -X, and on which way up the top and the bottom lie. The
//! front is always +Z.

use glam::{Vec3, vec3};

use crate::environment::{FACES, face_towards};

/// The points compared along each edge.
const POINTS: usize = 32;
/// Another arrangement is taken only if its mismatch is below this share of the usual one's, so that
/// faces which do not meet at all stay as they are named.
const CLEARLY_BETTER: f32 = 0.7;
/// Colours are capped here, so that an infinite one still gives a finite difference.
const BRIGHTEST: f32 = 1e6;

#[derive(Clone, Copy, Default)]
struct Arrangement {
    exchanges_left_and_right: bool,
    /// Quarter turns of the top and of the bottom.
    turns: [usize; 2],
}

/// `faces` holds right, left, top, bottom, front and back, and ends as +X, -X, +Y, -Y, +Z, -Z.
pub(super) fn arrange(faces: &mut [[f32; 3]], size: usize) {
    let usual = Arrangement::default();
    // Either way round, with any of four turns of the top and of the bottom.
    let candidates = [false, true].into_iter().flat_map(|exchanges_left_and_right| {
        (0..4 * 4).map(move |index| Arrangement {
            exchanges_left_and_right,
            turns: [index % 4, index / 4],
        })
    });
    let scored = candidates.map(|candidate| (candidate.mismatch(faces, size), candidate));
    let Some((least, best)) = scored.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    // Only the seams of the faces that would move are compared. The others are the same either way,
    // and would water the improvement down.
    let changed = |face: usize| best.source_face(face) != face || best.turns_of(face) > 0;
    let [before, after] = [usual, best].map(|own| own.mismatch_of(faces, size, changed));
    if !(least.is_finite() && after < CLEARLY_BETTER * before) {
        return;
    }
    // Front and back never move.
    let area = size * size;
    let stored = faces[..4 * area].to_vec();
    for (index, pixel) in faces[..4 * area].iter_mut().enumerate() {
        *pixel = stored[best.source(size, index / area, index % size, index / size % size)];
    }
}

impl Arrangement {
    fn source_face(self, face: usize) -> usize {
        if self.exchanges_left_and_right && face < 2 { 1 - face } else { face }
    }

    fn turns_of(self, face: usize) -> usize {
        if matches!(face, 2 | 3) { self.turns[face - 2] } else { 0 }
    }

    /// The index of the stored pixel that goes to column `x` and row `y` of `face`.
    fn source(self, size: usize, face: usize, x: usize, y: usize) -> usize {
        let (x, y) = (0..self.turns_of(face)).fold((x, y), |(x, y), _| (y, size - 1 - x));
        (self.source_face(face) * size + y) * size + x
    }

    fn mismatch(self, faces: &[[f32; 3]], size: usize) -> f32 {
        self.mismatch_of(faces, size, |_| true)
    }

    /// The sum of the relative differences across the edges of the faces that `counts`.
    fn mismatch_of(self, faces: &[[f32; 3]], size: usize, counts: impl Fn(usize) -> bool) -> f32 {
        let color = |direction: Vec3| {
            let (face, point) = face_towards(direction, size as u32);
            let [x, y] = point.to_array().map(|along| (along as usize).min(size - 1));
            Vec3::from(
                faces[self.source(size, face, x, y)].map(|value| value.clamp(0.0, BRIGHTEST)),
            )
        };
        // A quarter of a pixel to either side of an edge, on a face that runs from -1 to 1.
        let nudge = 0.5 / size as f32;
        let mut total = 0.0;
        for face in (0..6).filter(|&face| counts(face)) {
            for point in 0..4 * POINTS {
                let along = ((point % POINTS) as f32 + 0.5) / POINTS as f32 * 2.0 - 1.0;
                let side = if (point / POINTS).is_multiple_of(2) { 1.0 } else { -1.0 };
                let [inside, outside] = [1.0 - nudge, 1.0 + nudge].map(|reach| {
                    let on_edge = if point < 2 * POINTS {
                        vec3(side * reach, along, 1.0)
                    } else {
                        vec3(along, side * reach, 1.0)
                    };
                    color(FACES[face] * on_edge)
                });
                let difference =
                    (inside - outside).abs().element_sum() / (inside + outside).element_sum();
                total += if difference.is_nan() { 0.0 } else { difference };
            }
        }
        total
    }
}
