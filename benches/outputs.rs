//! Times each target and texel format through the command, and a batch.
//!
//! `cargo bench --bench outputs -- PANORAMA.hdr`. The batch is that panorama's folder.

mod timing;

use std::path::Path;
use std::process::Command;

use ovenbird::files::{CubeFile, Source, read_source};
use ovenbird::glam::Vec4;
use serde_json::Value;
use timing::*;

fn main() -> Outcome {
    let [panorama] = &arguments()[..] else {
        println!("outputs: give a panorama, as scripts/bench does");
        return Ok(());
    };
    targets(panorama.as_ref())?;
    fits(panorama.as_ref())?;
    blocks(panorama.as_ref())?;
    batch(Path::new(panorama).parent().ok_or("the panorama has no folder")?)
}

fn targets(panorama: &Path) -> Outcome {
    table(
        "Targets",
        "`--target` | Command | Against ENVM | Bake | Encode | Write | Writing alone | MB | Format's error, worst mip",
    );
    let mut envm = None;
    let engines =
        ["envm", "bevy", "three", "three-cubeuv", "babylon", "filament", "gltf", "godot", "exr"];
    for target in engines.into_iter().chain(["gltf --format bc6h"]) {
        let folder = tempfile::tempdir()?;
        let mut command =
            ovenbird(&format!("env --backend cpu --size 512 --json --target {target} -o"));
        command.arg(folder.path()).arg(panorama);
        let mut records = Vec::new();
        let whole = median_ms(|| records.push(run(&mut command)));
        let records = records
            .iter()
            .map(|line| serde_json::from_str(line))
            .collect::<Result<Vec<Value>, _>>()?;
        let [bake, encode, write] = ["bake", "encode", "write"].map(|stage| {
            median(records.iter().filter_map(|record| record["seconds"][stage].as_f64()).collect())
                * 1e3
        });
        let (bytes, floor) = write_floor(folder.path())?;
        println!(
            "| `{target}` | {whole:.0} | {:.2}x | {bake:.0} | {encode:.1} | {write:.1} | {floor:.1} | {:.1} | {} |",
            whole / *envm.get_or_insert(whole),
            bytes as f64 / 1e6,
            format_error(panorama, &records[0])?,
        );
    }
    Ok(())
}

/// The mean error of a chain against the same in 32-bit floats, where the target has those too.
fn format_error(panorama: &Path, record: &Value) -> Outcome<String> {
    let chain = |record: &Value| -> Outcome<_> {
        Ok(CubeFile::from_bytes(&std::fs::read(record["files"][0].as_str().ok_or("no file")?)?)?
            .levels)
    };
    let (folder, target) = (tempfile::tempdir()?, record["target"].as_str().ok_or("no target")?);
    if record["format"] == "rgba32f" || ["filament", "babylon"].contains(&target) {
        return Ok(String::new());
    }
    let mut exact = ovenbird(&format!(
        "env --backend cpu --size 512 --json --format rgba32f --target {target} -o"
    ));
    let exact = chain(&serde_json::from_str(&run(exact.arg(folder.path()).arg(panorama)))?)?;
    let errors = chain(record)?.into_iter().zip(exact).map(|(got, exact)| {
        let error = |(&got, &exact): (&[f32; 4], &[f32; 4])| {
            let [got, exact] = [got, exact].map(|texel| Vec4::from(texel).truncate());
            f64::from((got - exact).abs().element_sum() / exact.element_sum().max(1e-6))
        };
        got.texels().iter().zip(exact.texels()).map(error).sum::<f64>() / got.texels().len() as f64
    });
    Ok(format!("{:.2}%", errors.fold(0.0, f64::max) * 100.0))
}

/// The whole command, with and without the fit.
fn fits(panorama: &Path) -> Outcome {
    table("Fitting", "`--target` | Size | Exact | Fitted | Ratio");
    let folder = tempfile::tempdir()?;
    for target in ["bevy", "three", "three-cubeuv", "babylon"] {
        for size in [64, 256, 512, 2048] {
            let [exact, fitted] = ["--exact -o", "-o"].map(|options| {
                let mut command = ovenbird(&format!(
                    "env --backend cpu --target {target} --size {size} {options}"
                ));
                command.arg(folder.path()).arg(panorama);
                median_seconds(if size > 512 { 1 } else { 5 }, || drop(run(&mut command))) * 1e3
            });
            println!("| `{target}` | {size} | {exact:.0} | {fitted:.0} | {:.1}x |", fitted / exact);
        }
    }
    Ok(())
}

/// One mip of 256 in each block format, beside Basis Universal's command on the same texels.
fn blocks(panorama: &Path) -> Outcome {
    table("Block formats", "Encoder | One core | All cores");
    let folder = tempfile::tempdir()?;
    let row = |name: &str, mut one: Command, mut all: Command| {
        let [one, all] = [&mut one, &mut all]
            .map(|command| median_seconds(3, || drop(run(command.current_dir(&folder)))));
        println!("| {name} | {one:.2} s | {all:.2} s |");
    };
    let ours = |options: &str| {
        let mut command = ovenbird(&format!(
            "env --backend cpu --size 256 --mips 1 --irradiance-size 8 {options}"
        ));
        command.arg(panorama);
        command
    };
    for format in ["bc6h", "uastc"] {
        let options = format!("--format {format} -o out.ktx2");
        let mut one = ours(&options);
        one.env("RAYON_NUM_THREADS", "1");
        row(&format!("`--format {format}`"), one, ours(&options));
    }
    let Some(basisu) = std::env::var_os("BASISU") else { return Ok(()) };
    run(ours("-o strip.exr").current_dir(&folder));
    let strip = read_source(folder.path().join("strip.exr"))?;
    let pixels = strip.pixels().as_flattened().to_vec();
    let picture =
        image::Rgb32FImage::from_raw(strip.width(), strip.height(), pixels).ok_or("no strip")?;
    picture.save(folder.path().join("plain.exr"))?;
    let theirs = |options: &[&str]| {
        let mut command = Command::new(&basisu);
        command.args(["-hdr_4x4", "-ktx2_no_zstandard", "plain.exr"]).args(options);
        command
    };
    row("`basisu -hdr_4x4`", theirs(&["-no_multithreading"]), theirs(&[]));
    Ok(())
}

fn batch(panoramas: &Path) -> Outcome {
    table("Batches", "Sources | Back end | One at a time | As a batch | Again, unchanged");
    let (sources, folder) = (Source::all_at(panoramas)?, tempfile::tempdir()?);
    for backend in ["cpu", "gpu"] {
        let bake = |source: &Path, options: &str| {
            run(ovenbird(&format!("env --target envm --backend {backend} {options}"))
                .arg(folder.path())
                .arg(source))
        };
        let singly =
            median_ms(|| sources.iter().for_each(|source| drop(bake(source.path(), "-o"))));
        println!(
            "| {} | {backend} | {singly:.0} | {:.0} | {:.1} |",
            sources.len(),
            median_ms(|| bake(panoramas, "--force -o")),
            median_ms(|| bake(panoramas, "-o"))
        );
    }
    Ok(())
}
