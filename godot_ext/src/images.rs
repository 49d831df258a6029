//! Godot's images as linear floats.

use godot::classes::image::Format;
use godot::classes::{Image, Texture2D};
use godot::global::Error;
use godot::prelude::*;
use half::f16;
use half::slice::HalfFloatSliceExt;
use ovenbird::files::from_srgb;
use ovenbird::glam::UVec2;

use crate::error::Problem;
use crate::sent::Sent;

/// An image as it was at one moment. Taking it copies nothing, since Godot copies on write.
pub struct Snapshot(Sent<Gd<Image>>);

/// RGB pixels, row by row from the top.
pub struct FloatImage {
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
        Ok(Self(Sent(copy(&image))))
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.0.0.get_width() as u32, self.0.0.get_height() as u32)
    }

    /// The values as they are stored. This is slow, and is for a worker.
    pub fn floats(&self) -> Result<FloatImage, Problem> {
        let UVec2 { x: width, y: height } = self.size();
        let mut image = copy(&self.0.0);
        image.clear_mipmaps();
        if image.is_compressed() && image.decompress() != Error::OK {
            return Err(Problem::Unreadable(format!(
                "an image in the format {:?}",
                self.0.0.get_format()
            )));
        }
        let format = image.get_format();
        let pixels = if format == Format::RGBE9995 {
            // Every .hdr file loads in this format. The engine's own conversion of it is slow: it
            // takes a fifth as long as a whole bake.
            let data = image.get_data();
            let (words, _) = data.as_slice().as_chunks();
            words.iter().map(|&bytes| decode_rgb9e5(u32::from_le_bytes(bytes))).collect()
        } else if format == Format::RGBAH {
            // That of every capture.
            let floats = bytemuck::cast_slice::<_, f16>(image.get_data().as_slice()).to_f32_vec();
            floats.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect()
        } else {
            image.convert(Format::RGBF);
            bytemuck::pod_collect_to_vec(image.get_data().as_slice())
        };
        // Godot lists the formats of eight bits or fewer before its first float one.
        Ok(FloatImage { width, height, pixels, is_low_range: format.ord() < Format::RF.ord() })
    }

    /// Linear colours.
    pub fn colors(&self) -> Result<FloatImage, Problem> {
        let mut floats = self.floats()?;
        if floats.is_low_range {
            for value in floats.pixels.as_flattened_mut() {
                *value = from_srgb((*value * 255.0 + 0.5) as u8);
            }
        }
        Ok(floats)
    }
}

fn copy(image: &Gd<Image>) -> Gd<Image> {
    let mut copy = Image::new_gd();
    copy.copy_from(image);
    copy
}

/// Three mantissas from the lowest bit up, and then the exponent that they share.
fn decode_rgb9e5(bits: u32) -> [f32; 3] {
    const MANTISSA_BITS: u32 = 9;
    const BIAS: u32 = 15;
    const F32_MANTISSA_BITS: u32 = 23;
    const F32_BIAS: u32 = 127;
    let exponent = bits >> (3 * MANTISSA_BITS);
    // A power of two, made from its bits since `exp2` is slow.
    let scale = f32::from_bits((exponent + F32_BIAS - BIAS - MANTISSA_BITS) << F32_MANTISSA_BITS);
    let mantissa = |channel: u32| bits >> (channel * MANTISSA_BITS) & ((1 << MANTISSA_BITS) - 1);
    [0, 1, 2].map(|channel| mantissa(channel) as f32 * scale)
}
