//! Times sources of every size, each stage beside its floor, and measures peak memory.
//!
//! `cargo bench --bench sources -- PANORAMA.hdr`. It needs GNU `time`.

mod timing;

use std::path::Path;
use std::process::Command;

use ovenbird::environment::{HdrImage, Settings, bake_payload};
use ovenbird::files::read_source;
use ovenbird::{Gpu, RowScheduler, Threads};
use timing::*;

fn main() -> Outcome {
    let [panorama] = &arguments()[..] else {
        println!("sources: give a panorama, as scripts/bench does");
        return Ok(());
    };
    let (original, gpu, folder) = (read_source(panorama)?, Gpu::new()?, tempfile::tempdir()?);
    let bake = |source: &HdrImage, scheduler: &dyn RowScheduler| {
        median_ms(|| bake_payload(source, &Settings::default(), scheduler).expect("the bake runs"))
    };
    let command = |source: &Path, backend: &str| -> Outcome<(f64, f64)> {
        let (memory, mut command) = (folder.path().join("memory"), Command::new("time"));
        command.args(["--format=%M", "--output"]).arg(&memory).arg(ovenbird("").get_program());
        command.args(["env", "--backend", backend, "-o"]).arg(folder.path().join("out.envm"));
        command.arg(source);
        let ms = median_ms(|| run(&mut command));
        Ok((ms, std::fs::read_to_string(memory)?.trim().parse::<f64>()? * 1024.0 / 1e6))
    };
    let (small_bake, _) = command(panorama.as_ref(), "cpu")?;

    table(
        "Sources",
        "Width | File | `image` alone | Decode | Bake: CPU | WGSL | Command: CPU | Against decode + 1k | WGSL | Decoded MB | Peak: CPU | WGSL",
    );
    for width in [256, 1024, 4096, 16_384] {
        for extension in ["hdr", "exr"] {
            let path = folder.path().join("source").with_extension(extension);
            write_resized(&original, width, &path)?;
            let plain = median_ms(|| decode_plainly(&path).expect("the file is whole"));
            let decode = median_ms(|| read_source(&path).expect("the file is whole"));
            let source = read_source(&path)?;
            let [cpu, wgsl] = [bake(&source, &Threads), bake(&source, &gpu)];
            let decoded = size_of_val(source.pixels()) as f64 / 1e6;
            drop(source);
            let [(on_cpu, cpu_peak), (on_gpu, gpu_peak)] =
                [command(&path, "cpu")?, command(&path, "gpu")?];
            let ratio = on_cpu / (decode + small_bake);
            println!(
                "| {width} | {extension} | {plain:.1} | {decode:.1} | {cpu:.0} | {wgsl:.0} | {on_cpu:.0} | {ratio:.2}x | {on_gpu:.0} | {decoded:.0} | {cpu_peak:.0} | {gpu_peak:.0} |"
            );
        }
    }
    Ok(())
}

/// With the libraries that we use, and nothing of ours.
fn decode_plainly(path: &Path) -> Outcome<image::DynamicImage> {
    let mut reader = image::ImageReader::open(path)?;
    reader.no_limits();
    Ok(reader.decode()?)
}
