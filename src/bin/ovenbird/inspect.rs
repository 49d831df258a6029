use std::path::PathBuf;

use ovenbird::files::{Description, LevelSummary, describe};
use serde_json::{Map, Value, json};

use crate::Outcome;
use crate::terminal::print;

#[derive(clap::Args)]
pub struct Args {
    /// A source, or any file that `env` or `terrain` writes
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let description = describe(&args.file)?;
    show(&args, &description)?;
    match description.damaged_level() {
        None => Ok(()),
        Some(LevelSummary { name, not_finite, .. }) => Err(format!(
            "{}: the file is damaged: its {name} has {not_finite} values that are not finite",
            args.file.display()
        )
        .into()),
    }
}

fn show(args: &Args, description: &Description) -> Outcome {
    let Description { container, format, color_space, bytes, levels, notes, .. } = description;
    let layout = description.layout.map(|layout| layout.to_string());
    let mips: Vec<_> = levels.iter().filter(|level| level.name.starts_with("mip")).collect();
    if args.json {
        let irradiance = levels.iter().find(|level| level.name == "irradiance");
        return print(json!({
            "container": container,
            "format": format,
            "layout": layout,
            "color_space": color_space,
            "bytes": bytes,
            "irradiance_face": irradiance.map(|level| level.size.0),
            "prefilter_face": mips.first().map(|level| level.size.0),
            "prefilter_mips": mips.len(),
            "levels": levels.iter().map(level_json).collect::<Vec<_>>(),
            "notes": notes.iter().map(|(key, text)| (key.clone(), json!(text))).collect::<Map<_, _>>(),
        }));
    }

    let mut facts = vec![container.clone()];
    facts.extend([format, &layout, color_space].into_iter().flatten().cloned());
    facts.push(format!("{bytes} bytes"));
    facts.extend((mips.len() > 1).then(|| format!("{} mips", mips.len())));
    print(format_args!("{}: {}", args.file.display(), facts.join(", ")))?;
    for (key, text) in notes {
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
        let odd =
            if *not_finite > 0 { format!("  and {not_finite} not finite") } else { String::new() };
        print(format_args!(
            "{name:<11}{size:>14}{roughness:>11} {min:>12.5} {mean:>12.5} {max:>12.5}{odd}"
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
