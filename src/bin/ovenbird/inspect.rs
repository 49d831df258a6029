use std::path::PathBuf;

use ovenbird::environment::{CubeView, prefilter_roughness};
use ovenbird::files::read_payload;
use serde_json::json;

use crate::Outcome;
use crate::terminal::print;

#[derive(clap::Args)]
pub struct Args {
    /// An ENVM file
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Level {
    name: String,
    size: u32,
    /// The irradiance has none.
    roughness: Option<f32>,
    min: f32,
    mean: f32,
    max: f32,
}

impl Level {
    fn of(name: String, cube: CubeView<'_>, roughness: Option<f32>) -> Self {
        let values = cube.texels().flat_map(|[r, g, b, _]| [r, g, b]);
        let (min, sum, max) = values.fold((f32::MAX, 0.0, 0f32), |(min, sum, max), value| {
            (min.min(value), sum + f64::from(value), max.max(value))
        });
        Self {
            name,
            size: cube.size(),
            roughness,
            min,
            mean: (sum / (3 * cube.texels().len()) as f64) as f32,
            max,
        }
    }
}

pub fn run(args: Args) -> Outcome {
    let payload = read_payload(&args.file)?;
    let baked = payload.view();
    let mips = baked.mips().len() as u32;
    let roughnesses =
        [None].into_iter().chain((0..mips).map(|mip| Some(prefilter_roughness(mip, mips))));
    let levels = baked
        .named_cubes()
        .zip(roughnesses)
        .map(|((name, cube), roughness)| Level::of(name, cube, roughness));

    if args.json {
        let levels = levels.map(|Level { name, size, roughness, min, mean, max }| {
            json!({"name": name, "size": size, "roughness": roughness, "min": min, "mean": mean, "max": max})
        });
        return print(json!({
            "container": "ENVM",
            "format": "RGBA32F",
            "bytes": payload.len(),
            "irradiance_face": baked.irradiance().size(),
            "prefilter_face": baked.mips()[0].size(),
            "prefilter_mips": mips,
            "levels": levels.collect::<Vec<_>>(),
        }));
    }
    print(format_args!(
        "{}: ENVM, RGBA32F, {} bytes, {mips} mips",
        args.file.display(),
        payload.len()
    ))?;
    print(format_args!(
        "{:<11}{:>5}{:>11}{:>13}{:>13}{:>13}",
        "level", "size", "roughness", "min", "mean", "max"
    ))?;
    for Level { name, size, roughness, min, mean, max } in levels {
        let roughness = roughness.map_or("-".into(), |roughness| format!("{roughness:.3}"));
        print(format_args!(
            "{name:<11}{size:>5}{roughness:>11}{min:>13.5}{mean:>13.5}{max:>13.5}"
        ))?;
    }
    Ok(())
}
