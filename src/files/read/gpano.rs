//! Photo Sphere's `GPano` tags, which say where on the sphere a picture lies.

use glam::{DVec2, Mat3, dvec2};

use super::check_two_to_one;
use super::xmp::Properties;
use crate::environment::{HdrImage, Pixels, Shape};
use crate::files::Cause;
use crate::files::raster::Size;

const NAMESPACE: &str = "http://ns.google.com/photos/1.0/panorama/";
/// A resized picture keeps the shape that its tags give within this share, or within a pixel.
const SAME_SHAPE: f64 = 0.01;

/// A picture's place in a whole panorama, in the picture's own pixels.
pub(super) struct Placement {
    whole: Shape,
    left: usize,
    top: usize,
    /// Takes a direction in the panorama to the level world.
    tilt: Mat3,
}

/// A rectangle of a whole panorama, in the pixels that its tags were written for.
#[derive(Clone, Copy)]
pub(super) struct Crop {
    pub whole: DVec2,
    pub size: DVec2,
    pub corner: DVec2,
}

impl Placement {
    /// Places a picture by its XMP, or else by `own_crop`, which its format's own tags gave. `None` if
    /// it is neither a panorama nor a part of one.
    pub fn of(
        xmp: Option<&[u8]>,
        own_crop: Option<Crop>,
        stored: Size,
    ) -> Result<Option<Self>, Cause> {
        let Size { width, height } = stored;
        let tags = Properties::of(xmp, NAMESPACE)?;
        let projection = tags.text("ProjectionType");
        if let Some(other) = projection.filter(|name| !name.eq_ignore_ascii_case("equirectangular"))
        {
            return Err(Cause::Placement(format!(
                "its projection is {other:?}, not equirectangular"
            )));
        }
        // Forward is +X and right is +Z. The heading is left out: it is a compass bearing, and the
        // picture's centre is the front.
        let angle = |name| Ok::<_, Cause>(tags.number(name)?.unwrap_or(0.0).to_radians() as f32);
        let tilt = Mat3::from_rotation_z(angle("PosePitchDegrees")?)
            * Mat3::from_rotation_x(angle("PoseRollDegrees")?);
        if !tilt.is_finite() {
            return Err(Cause::Placement("its pitch or roll is no angle".into()));
        }

        let size = dvec2(width.into(), height.into());
        let Some(whole_width) = tags.number("FullPanoWidthPixels")? else {
            // A crop of any other canvas says nothing of the sphere.
            let is_of_panorama =
                |crop: &Crop| check_two_to_one(crop.whole.x as u32, crop.whole.y as u32).is_ok();
            if let Some(crop) = own_crop.filter(is_of_panorama) {
                return Self::of_crop(crop, stored, tilt).map(Some);
            }
            let is_whole = check_two_to_one(width, height).is_ok();
            let whole = Shape::panorama(width, height);
            return Ok(is_whole.then_some(Self { whole, left: 0, top: 0, tilt }));
        };
        let pair = |across, down, default: DVec2| -> Result<DVec2, Cause> {
            let x = tags.number(across)?.unwrap_or(default.x);
            Ok(dvec2(x, tags.number(down)?.unwrap_or(default.y)))
        };
        let whole =
            pair("FullPanoWidthPixels", "FullPanoHeightPixels", DVec2::splat(whole_width / 2.0))?;
        let crop = pair("CroppedAreaImageWidthPixels", "CroppedAreaImageHeightPixels", size)?;
        let corner = pair("CroppedAreaLeftPixels", "CroppedAreaTopPixels", (whole - crop) / 2.0)?;
        Self::of_crop(Crop { whole, size: crop, corner }, stored, tilt).map(Some)
    }

    /// Places a picture of the given size by a crop, which may have been written for another size.
    fn of_crop(tagged: Crop, Size { width, height }: Size, tilt: Mat3) -> Result<Self, Cause> {
        let Crop { whole, size: crop, corner } = tagged;
        let size = dvec2(width.into(), height.into());
        // Programs that resize a picture seldom change its tags.
        let scale = size / crop;
        let is_same_shape = (crop.y * scale.x - size.y).abs() <= (SAME_SHAPE * size.y).max(1.0);
        // Some cameras round the crop a pixel past the edge.
        let is_inside = crop.min_element() > 0.0
            && crop.x <= whole.x + 1.0
            && corner.y >= -1.0
            && corner.y + crop.y <= whole.y + 1.0;
        if !is_same_shape || !is_inside {
            return Err(Cause::Placement(format!(
                "they describe {} x {} pixels at row {} of {} x {}, and the picture is {width} x {height}",
                crop.x, crop.y, corner.y, whole.x, whole.y
            )));
        }
        let whole = (whole * scale).round().max(size).as_uvec2();
        HdrImage::check_panorama_size(whole.x, whole.y)?;
        let corner = (corner * scale).round();
        Ok(Self {
            whole: Shape::panorama(whole.x, whole.y),
            left: corner.x.rem_euclid(whole.x.into()) as usize,
            top: (corner.y as u32).min(whole.y - height) as usize,
            tilt,
        })
    }

    /// The upper half of a panorama.
    pub fn dome(width: u32, height: u32) -> Self {
        let whole = Shape::panorama(width, height.saturating_mul(2));
        Self { whole, left: 0, top: 0, tilt: Mat3::IDENTITY }
    }

    /// The whole panorama, which is black where the picture is not.
    pub fn place(&self, pixels: Pixels, width: usize) -> Result<HdrImage, Cause> {
        if pixels.len() == self.whole.len() && self.left == 0 {
            return Ok(HdrImage::new(self.whole, pixels).turned(self.tilt));
        }
        let mut whole = Pixels::black(self.whole.len())?;
        let rows = whole.chunks_mut(self.whole.width as usize).skip(self.top);
        for (row, part) in rows.zip(pixels.chunks(width)) {
            // The part may cross the seam.
            row[..width].copy_from_slice(part);
            row.rotate_right(self.left);
        }
        Ok(HdrImage::new(self.whole, whole).turned(self.tilt))
    }
}
