//! Bakes a cube map made in code, as a reflection probe would be, on this thread alone.
//!
//! `cargo run --example bake_cube OUT.envm`

use ovenbird::environment::{HdrImage, Settings, bake_payload, texel_direction};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const SIZE: u32 = 64;
    let radiance = |index| {
        let direction = texel_direction(SIZE, index);
        (1.5 + direction + if direction.element_sum() > 1.72 { 900.0 } else { 0.0 }).to_array()
    };
    let source = HdrImage::cube(SIZE, (0..6 * SIZE.pow(2) as usize).map(radiance).collect())?;
    let payload =
        bake_payload(&source, &Settings { size: SIZE, ..Settings::default() }, &ovenbird::Serial)?;
    Ok(std::fs::write(std::env::args().nth(1).ok_or("give the file to write")?, payload)?)
}
