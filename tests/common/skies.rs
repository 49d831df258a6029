//! Generated sources that are hard to bake.

use ovenbird::environment::{HdrImage, panorama_direction, texel_direction};
use ovenbird::glam::{Vec3, vec3};
use proptest::prelude::*;

/// A share of a width or a height that is often at either end, where poles, seams and edges are.
pub fn any_place() -> impl Strategy<Value = f32> {
    prop_oneof![Just(0.0), Just(0.999_99), 0f32..0.02, 0f32..1.0]
}

pub fn panorama(width: u32, radiance: impl Fn(Vec3) -> Vec3) -> HdrImage {
    let height = width / 2;
    let direction = |i: u32| {
        panorama_direction(
            ((i % width) as f32 + 0.5) / width as f32,
            ((i / width) as f32 + 0.5) / height as f32,
        )
    };
    HdrImage::panorama(
        width,
        height,
        (0..width * height).map(|i| radiance(direction(i)).to_array()).collect(),
    )
    .unwrap()
}

pub fn cube(size: u32, radiance: impl Fn(Vec3) -> Vec3) -> HdrImage {
    let pixels =
        (0..6 * (size * size) as usize).map(|i| radiance(texel_direction(size, i)).to_array());
    HdrImage::cube(size, pixels.collect()).unwrap()
}

pub fn dusk(direction: Vec3) -> Vec3 {
    vec3(0.06, 0.08, 0.1) * (1.1 + 0.9 * direction.y)
}

pub fn disc(direction: Vec3, centre: Vec3, degrees: f32) -> f32 {
    f32::from(direction.distance(centre.normalize()) < degrees.to_radians() / 2.0)
}

pub fn sun_at(centre: Vec3) -> impl Fn(Vec3) -> Vec3 {
    move |direction| dusk(direction) + 300_000.0 * disc(direction, centre, 0.5)
}

pub fn lamps(direction: Vec3) -> Vec3 {
    let lamp = |x, y, z, degrees| disc(direction, vec3(x, y, z), degrees);
    let apart = vec3(lamp(1.0, 0.2, 0.3, 1.0), 0.0, lamp(1.0, 0.2, 0.33, 1.0)) * 5000.0;
    let touching = Vec3::Y * 9e4 * lamp(-1.0, 0.5, 0.3, 0.6)
        + vec3(3e4, 0.0, 2e4) * lamp(-1.0, 0.51, 0.305, 0.6);
    dusk(direction) + apart + touching
}

pub fn strip_light(direction: Vec3) -> Vec3 {
    let on_strip =
        (direction.dot(vec3(0.3, 1.0, 0.2).normalize()) - 0.3).abs() < 0.005 && direction.x > 0.2;
    dusk(direction) + vec3(2000.0, 1800.0, 1000.0) * f32::from(on_strip)
}

/// A panorama as the bytes of a Radiance file.
#[cfg(feature = "files")]
pub fn radiance_bytes(image: &HdrImage) -> Vec<u8> {
    let (mut bytes, pixels) =
        (Vec::new(), image.pixels().iter().map(|&pixel| image::Rgb(pixel)).collect::<Vec<_>>());
    image::codecs::hdr::HdrEncoder::new(&mut bytes)
        .encode(&pixels, image.width() as usize, image.height() as usize)
        .unwrap();
    bytes
}
