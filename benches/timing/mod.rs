//! What the benchmarks share.
#![allow(dead_code)]

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage, f16};
use ovenbird::environment::HdrImage;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The benchmark's own arguments.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median wall time of `runs` calls.
pub fn median_seconds(runs: usize, mut work: impl FnMut()) -> f64 {
    median((0..runs).map(|_| seconds(&mut work)).collect())
}

/// The same in milliseconds, with as many calls as fit in about two seconds. A call that takes
/// over five seconds is made once, since warming up and noise are small beside it.
pub fn median_ms<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut once = || drop(std::hint::black_box(work()));
    let first = seconds(&mut once);
    let runs = ((2.0 / first) as usize).clamp(3, 15);
    1e3 * if first > 5.0 { first } else { median_seconds(runs, once) }
}

/// The command, with options that are split at spaces.
pub fn ovenbird(options: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ovenbird"));
    command.args(options.split(' '));
    command
}

/// Returns what it printed.
pub fn run(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The bytes in a folder's files, and the milliseconds that writing them again plainly takes.
pub fn write_floor(folder: &Path) -> Outcome<(usize, f64)> {
    let files = std::fs::read_dir(folder)?.map(|entry| std::fs::read(entry?.path()));
    let (files, copies) = (files.collect::<Result<Vec<_>, _>>()?, tempfile::tempdir()?);
    let ms = median_ms(|| {
        for (index, bytes) in files.iter().enumerate() {
            std::fs::write(copies.path().join(index.to_string()), bytes)
                .expect("the disk has room");
        }
    });
    Ok((files.iter().map(Vec::len).sum(), ms))
}

/// Starts a Markdown table.
pub fn table(title: &str, columns: &str) {
    println!("\n### {title}\n\n| {columns} |\n{}|", "|---".repeat(columns.split(" | ").count()));
}

/// A pixel of `original` at another width: the nearest, with some grain, so that a file of them
/// compresses as a photograph does.
pub fn resized_pixel(original: &HdrImage, width: usize, x: usize, y: usize) -> [f32; 3] {
    let row = y * original.height() as usize / (width / 2);
    let column = x * original.width() as usize / width;
    let grain = ((x * x + y * 7919) as u32).wrapping_mul(0x9e37_79b9) as f32 / u32::MAX as f32;
    original.pixels()[row * original.width() as usize + column]
        .map(|value| value * (0.95 + 0.1 * grain))
}

/// Writes `original` at another width, as Radiance or as OpenEXR by the extension of `path`.
pub fn write_resized(original: &HdrImage, width: usize, path: &Path) -> Outcome {
    let height = width / 2;
    let pixel = |x, y| resized_pixel(original, width, x, y);
    if path.extension().is_some_and(|extension| extension == "hdr") {
        let pixels = image::Rgb32FImage::from_fn(width as u32, height as u32, |x, y| {
            image::Rgb(pixel(x as usize, y as usize))
        });
        return Ok(pixels.save(path)?);
    }
    let halves = SpecificChannels::rgb(|Vec2(x, y)| {
        let [r, g, b] = pixel(x, y).map(|value| f16::from_f32(value).min(f16::MAX));
        (r, g, b)
    });
    let image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, halves);
    Ok(image.write().to_file(path)?)
}
