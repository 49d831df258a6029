//! Godot's images as linear floats.

use godot::classes::image::Format;
use godot::classes::{Image, Texture2D};
use godot::global::Error;
use godot::prelude::*;
use ovenbird::files::from_srgb;

use crate::error::Problem;

/// An image as it was at one moment. Taking it copies nothing, since Godot copies on write.
pub struct Snapshot(Gd<Image>);

// SAFETY: nothing else refers to the image, and it is only read.
unsafe impl Send for Snapshot {}

pub struct Floats {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[f32; 3]>,
    /// Eight bits a channel or fewer, which Godot takes to be sRGB where it is a colour.
    is_low_range: bool,
}

impl Snapshot {
    /// `None` if the value is neither an `Image` nor a `Texture2D`.
    pub fn of_variant(value: &Variant) -> Option<Result<Self, Problem>> {
        let object: Gd<Object> = value.try_to().ok()?;
        let name = format!("the {}", object.get_class());
        let image = object
            .try_cast::<Image>()
            .map(Some)
            .or_else(|other| other.try_cast::<Texture2D>().map(|texture| texture.get_image()));
        Some(Self::of(image.ok()?, &name))
    }

    pub fn of(image: Option<Gd<Image>>, name: &str) -> Result<Self, Problem> {
        let image = image
            .filter(|image| !image.is_empty())
            .ok_or_else(|| Problem::Unreadable(name.to_owned()))?;
        Ok(Self(copy(&image)))
    }

    pub fn size(&self) -> (u32, u32) {
        (self.0.get_width() as u32, self.0.get_height() as u32)
    }

    /// The values as they are stored. This is slow, and is for a worker.
    pub fn floats(&self) -> Result<Floats, Problem> {
        let ((width, height), mut image) = (self.size(), copy(&self.0));
        image.clear_mipmaps();
        if image.is_compressed() && image.decompress() != Error::OK {
            return Err(Problem::Unreadable(format!(
                "an image in the format {:?}",
                self.0.get_format()
            )));
        }
        let format = image.get_format();
        let pixels = if format == Format::RGBE9995 {
            // What every .hdr loads as. The engine's conversion of it takes a fifth as long as a whole bake.
            let data = image.get_data();
            data.as_slice()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| shared_exponent(u32::from_le_bytes(bytes)))
                .collect()
        } else {
            image.convert(Format::RGBF);
            bytemuck::pod_collect_to_vec(image.get_data().as_slice())
        };
        Ok(Floats { width, height, pixels, is_low_range: format.ord() < Format::RF.ord() })
    }

    /// Linear colours.
    pub fn colors(&self) -> Result<Floats, Problem> {
        let mut floats = self.floats()?;
        if floats.is_low_range {
            floats
                .pixels
                .as_flattened_mut()
                .iter_mut()
                .for_each(|value| *value = from_srgb((*value * 255.0 + 0.5) as u8));
        }
        Ok(floats)
    }
}

fn copy(image: &Gd<Image>) -> Gd<Image> {
    let mut copy = Image::new_gd();
    copy.copy_from(image);
    copy
}

fn shared_exponent(bits: u32) -> [f32; 3] {
    // The exponent's bias is 15, and the mantissas have nine bits.
    let scale = f32::from_bits(((bits >> 27) + 127 - 15 - 9) << 23);
    [0, 9, 18].map(|shift| (bits >> shift & 511) as f32 * scale)
}
