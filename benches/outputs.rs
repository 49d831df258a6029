//! Times each target and texel format through the command, and a batch.
//!
//! `cargo bench --bench outputs -- PANORAMA.hdr`. The batch is that panorama's folder.

mod timing;

use std::path::Path;

use ovenbird::files::{CubeFile, Source};
use ovenbird::glam::Vec4;
use serde_json::Value;
use timing::*;

fn main() -> Outcome {
    let [panorama] = &arguments()[..] else {
        println!("outputs: give a panorama, as scripts/bench does");
        return Ok(());
    };
    targets(panorama.as_ref())?;
    batch(Path::new(panorama).parent().ok_or("the panorama has no folder")?)
}

fn targets(panorama: &Path) -> Outcome {
    table(
        "Targets",
        "`--target` | Command | Against ENVM | Bake | Encode | Write | Writing alone | MB | Format's error, worst mip",
    );
    let mut envm = None;
    let engines = ["envm", "bevy", "three", "filament", "gltf", "godot", "exr"];
    for target in engines.into_iter().chain(["gltf --format bc6h"]) {
        let folder = tempfile::tempdir()?;
        let mut command = ovenbird(&format!("env --backend cpu --json --target {target} -o"));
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
    if record["format"] == "rgba32f" || target == "filament" {
        return Ok(String::new());
    }
    let mut exact =
        ovenbird(&format!("env --backend cpu --json --format rgba32f --target {target} -o"));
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

fn batch(panoramas: &Path) -> Outcome {
    table("Batches", "Sources | Back end | One at a time | As a batch");
    let (sources, folder) = (Source::all_at(panoramas)?, tempfile::tempdir()?);
    for backend in ["cpu", "gpu"] {
        let bake = |source: &Path| {
            run(ovenbird(&format!("env --target envm --backend {backend} -o"))
                .arg(folder.path())
                .arg(source))
        };
        let singly = median_ms(|| sources.iter().for_each(|source| drop(bake(source.path()))));
        println!(
            "| {} | {backend} | {singly:.0} | {:.0} |",
            sources.len(),
            median_ms(|| bake(panoramas))
        );
    }
    Ok(())
}
