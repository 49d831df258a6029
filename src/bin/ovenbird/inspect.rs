//! `ovenbird inspect`: what a file holds.

use std::path::{Path, PathBuf};

use ovenbird::files::{Description, LevelSummary, describe};
use serde_json::{Map, Value, json};

use crate::outcome::Outcome;
use crate::terminal::print;

const EXAMPLES: &str = "Examples:
  ovenbird inspect park.hdr
  ovenbird inspect assets/park_specular.ktx2 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A source, or any file that `env` or `terrain` writes
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let description = describe(&args.file)?;
    if args.json {
        print(to_json(&description))?;
    } else {
        print_text(&args.file, &description)?;
    }
    match description.damaged_level() {
        None => Ok(()),
        Some(LevelSummary { name, not_finite, .. }) => Err(format!(
            "{}: the file is damaged: its {name} has {not_finite} values that are not finite",
            args.file.display()
        )
        .into()),
    }
}

fn mips(description: &Description) -> Vec<&LevelSummary> {
    description.levels.iter().filter(|level| level.name.starts_with("mip")).collect()
}

fn to_json(description: &Description) -> Value {
    let Description { container, format, layout, color_space, bytes, levels, notes } = description;
    let mips = mips(description);
    let irradiance = levels.iter().find(|level| level.name == "irradiance");
    let notes: Map<_, _> = notes.iter().map(|(key, text)| (key.clone(), json!(text))).collect();
    json!({
        "container": container,
        "format": format,
        "layout": layout.map(|layout| layout.to_string()),
        "color_space": color_space,
        "bytes": bytes,
        "irradiance_face": irradiance.map(|level| level.size.0),
        "prefilter_face": mips.first().map(|level| level.size.0),
        "prefilter_mips": mips.len(),
        "levels": levels.iter().map(level_json).collect::<Vec<_>>(),
        "notes": notes,
    })
}

fn print_text(file: &Path, description: &Description) -> Outcome {
    let Description { container, format, layout, color_space, bytes, levels, notes } = description;
    let layout = layout.map(|layout| layout.to_string());
    let mips = mips(description);

    let mut facts = vec![container.clone()];
    facts.extend([format, &layout, color_space].into_iter().flatten().cloned());
    facts.push(format!("{bytes} bytes"));
    facts.extend((mips.len() > 1).then(|| format!("{} mips", mips.len())));
    print(format_args!("{}: {}", file.display(), facts.join(", ")))?;
    for (key, text) in notes {
        // A note comes from the file, and must not be able to send codes to the terminal.
        print(format!("{key}: {text}").replace(char::is_control, " "))?;
    }
    if !levels.is_empty() {
        print(format_args!(
            "{:<11}{:>14}{:>11}{:>13}{:>13}{:>13}",
            "level", "size", "roughness", "min", "mean", "max"
        ))?;
    }
    for LevelSummary {
        name, size: (width, height), roughness, min, mean, max, not_finite, ..
    } in levels
    {
        let size = format!("{width} x {height}");
        let roughness = roughness.map_or("-".into(), |roughness| format!("{roughness:.3}"));
        let remark =
            if *not_finite > 0 { format!("  and {not_finite} not finite") } else { String::new() };
        print(format_args!(
            "{name:<11}{size:>14}{roughness:>11} {min:>12.5} {mean:>12.5} {max:>12.5}{remark}"
        ))?;
    }
    Ok(())
}

fn level_json(level: &LevelSummary) -> Value {
    let LevelSummary { name, size: (width, height), roughness, min, mean, max, not_finite, .. } =
        level;
    json!({
        "name": name, "size": width, "height": height, "roughness": roughness,
        "min": min, "mean": mean, "max": max, "not_finite": not_finite,
    })
}
