//! What is kept of the views from one probe.

use glam::{Vec2, Vec3};
use half::f16;

use super::error::ProbeError;
use super::sight::{Sight, sample_place};
use crate::environment::Harmonics;
use crate::environment::geometry::faces::{FACES, texel_count};

const SIZE: usize = Capture::SIZE as usize;
/// Bounced light is smooth, so one surface element stands for a block of so many pixels squared.
const BLOCK: usize = 8;

/// The light, the surfaces and the distances that one probe sees.
#[derive(Debug, Clone, PartialEq)]
pub struct Capture {
    /// What arrives straight from the sky, and from surfaces that glow or that a lamp lights.
    pub(super) direct: Harmonics,
    pub(super) sight: Sight,
    pub(super) surfels: Vec<Surfel>,
}

/// A piece of surface that can bounce light to the probe.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Surfel {
    /// From the probe.
    pub offset: Vec3,
    pub normal: Vec3,
    /// Its albedo times its solid angle.
    pub reflectance: Vec3,
}

/// Six faces, of which the even rows hold colours and the odd rows nearness.
#[derive(Clone, Copy)]
struct View<'a>(&'a [[f32; 3]]);

impl Capture {
    /// The edge of a view's faces. A lamp's shade a few metres away still covers some pixels.
    pub const SIZE: u32 = 64;

    /// Reads the views from a probe. Each is a cube of [`SIZE`](Self::SIZE), in the order of
    /// [`texel_direction`](crate::environment::texel_direction).
    ///
    /// The even rows of `lit` hold radiance, drawn with no ambient light. Its odd rows hold one over the
    /// depth along the face's axis, and 0 for the sky, so that one drawing gives both. The even rows of
    /// `albedo` hold the surfaces' own colours, and black for the sky. Without it, no light bounces.
    pub fn new(lit: &[[f32; 3]], albedo: Option<&[[f32; 3]]>) -> Result<Self, ProbeError> {
        let lit = View::new(lit)?;
        let albedo = albedo.map(View::new).transpose()?;
        let nearness = |sample: usize| {
            let (face, place) = sample_place(sample);
            // It is stored as a half float, and a saved volume should light as a fresh one does.
            f16::from_f32(lit.nearness_at(face, place).min(f16::MAX.to_f32())).to_f32()
        };
        Ok(Self {
            direct: lit.harmonics(),
            sight: Sight(std::array::from_fn(nearness)),
            surfels: albedo.map(|albedo| lit.surfels(albedo)).unwrap_or_default(),
        })
    }
}

/// Where the centre of a pixel is on its face, from -1 to 1.
fn place_of(x: usize, y: usize) -> Vec2 {
    (Vec2::new(x as f32, y as f32) + 0.5) * (2.0 / SIZE as f32) - 1.0
}

/// The solid angle that a pixel of an even row stands for. That is two pixels' worth.
fn solid_angle(place: Vec2) -> f32 {
    let squared = 1.0 + place.length_squared();
    2.0 * (2.0 / SIZE as f32).powi(2) / (squared * squared.sqrt())
}

impl<'a> View<'a> {
    fn new(pixels: &'a [[f32; 3]]) -> Result<Self, ProbeError> {
        let expected = texel_count(Capture::SIZE);
        if pixels.len() == expected {
            Ok(Self(pixels))
        } else {
            Err(ProbeError::ViewSize { got: pixels.len(), expected })
        }
    }

    /// A renderer's NaN or negative value counts as 0, and its infinity as the largest half float.
    fn pixel(&self, face: usize, x: usize, y: usize) -> Vec3 {
        let repair = |value: f32| if value > 0.0 { value.min(f16::MAX.to_f32()) } else { 0.0 };
        self.0[(face * SIZE + y) * SIZE + x].map(repair).into()
    }

    fn harmonics(&self) -> Harmonics {
        let rows = (0..6).flat_map(|face| (0..SIZE).step_by(2).map(move |y| (face, y)));
        let pixels = rows.flat_map(|(face, y)| (0..SIZE).map(move |x| (face, x, y)));
        Harmonics::of_lights(pixels.map(|(face, x, y)| {
            // The pixel stands for the one below it too, so its place is between the two.
            let place = place_of(x, y).midpoint(place_of(x, y + 1));
            let direction = (FACES[face] * place.extend(1.0)).normalize();
            (direction, self.pixel(face, x, y) * solid_angle(place))
        }))
    }

    /// Interpolates between the odd rows, and extrapolates to the face's borders.
    fn nearness_at(&self, face: usize, place: Vec2) -> f32 {
        let in_pixels = (place + 1.0) * (SIZE as f32 / 2.0) - 0.5;
        let x = (in_pixels.x as usize).min(SIZE - 2);
        let y = (((in_pixels.y - 1.0) / 2.0) as usize * 2 + 1).min(SIZE - 3);
        let across = in_pixels.x - x as f32;
        let down = (in_pixels.y - y as f32) / 2.0;
        let row = |y: usize| self.pixel(face, x, y).lerp(self.pixel(face, x + 1, y), across);
        row(y).lerp(row(y + 2), down).y.max(0.0)
    }

    fn surfels(&self, albedo: View<'_>) -> Vec<Surfel> {
        let corners = || (0..SIZE).step_by(BLOCK);
        let rows = (0..6).flat_map(|face| corners().map(move |top| (face, top)));
        let blocks = rows.flat_map(|(face, top)| corners().map(move |left| (face, left, top)));
        blocks.filter_map(|(face, left, top)| self.surfel(albedo, face, left, top)).collect()
    }

    fn surfel(&self, albedo: View<'_>, face: usize, left: usize, top: usize) -> Option<Surfel> {
        let x = left + BLOCK / 2;
        let y = top + BLOCK / 2 - 1;
        let nearness = |x: usize, y: usize| self.pixel(face, x, y).y;
        let own = nearness(x, y);
        if own == 0.0 {
            return None;
        }
        // Of two differences, the smaller is the less likely to cross an outline.
        let slope = |before: f32, after: f32| {
            let is_smaller = (own - before).abs() < (after - own).abs();
            (if is_smaller { own - before } else { after - own }) * (SIZE as f32 / 4.0)
        };
        let gradient = Vec2::new(
            slope(nearness(x - 2, y), nearness(x + 2, y)),
            slope(nearness(x, y - 2), nearness(x, y + 2)),
        );
        // A plane n · p = 1 has the nearness n · (u, v, 1), so its normal is read off that function.
        let place = place_of(x, y);
        let away = gradient.extend(own - gradient.dot(place));

        let rows = (top..top + BLOCK).step_by(2);
        let pixels = rows.flat_map(|y| (left..left + BLOCK).map(move |x| (x, y)));
        // A surface that glows shows that too, and would otherwise reflect more than it receives.
        let reflectance =
            |(x, y)| albedo.pixel(face, x, y).min(Vec3::ONE) * solid_angle(place_of(x, y));
        Some(Surfel {
            offset: FACES[face] * place.extend(1.0) / own,
            normal: -(FACES[face] * away).try_normalize()?,
            reflectance: pixels.map(reflectance).sum(),
        })
    }
}
