//! `ovenbird verify`: how far a bake is from the exact sums.

use std::path::PathBuf;

use ovenbird::environment::Settings;
use ovenbird::environment::reference::{Errors, Measure};
use ovenbird::files::{BakedFile, Target, Verdict};

use crate::outcome::Outcome;
use crate::source::SourceArgs;
use crate::terminal::{print, with_progress};

const EXAMPLES: &str = "Examples:
  ovenbird verify park.hdr public/park_pmrem.ktx2
  ovenbird verify park.hdr park.envm --rotate 90";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, after_help = EXAMPLES)]
pub struct Args {
    /// The source, as `env` takes it
    source: PathBuf,
    /// Any cube file that `env` wrote
    baked: PathBuf,
    /// The target of a file that does not record its own
    #[arg(long, value_enum, ignore_case = true)]
    target: Option<Target>,
    /// The mean error allowed, in percent. p99 may be 4 times this, the maximum 12 times and mip 0's total light twice. A lossy or fitted file's limits are higher, and scale alike
    #[arg(long, value_name = "PERCENT", value_parser = percent, default_value_t = Errors::LIMITS.mean * 100.0)]
    threshold: f64,
    /// The clamp that the bake was given. Only ENVM needs to be told this, or the options of its source
    #[arg(long, default_value_t = 0.0)]
    clamp: f32,
    /// The bake clamped mip 0 too
    #[arg(long)]
    clamp_mip0: bool,
    /// Texels judged in each level
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..), default_value_t = Measure::default().texels as u16)]
    texels: u16,
    #[command(flatten)]
    reading: SourceArgs,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or("expected a percentage of at least 0, such as 0.25")
}

pub fn run(args: Args) -> Outcome {
    let mut file = BakedFile::read(&args.baked, args.target)?;
    let recipe = &mut file.recipe;
    recipe.reading = args.reading.over(recipe.reading);
    recipe.clamp_mip0 |= args.clamp_mip0;
    for (recorded, given) in
        [(&mut recipe.clamp, args.clamp), (&mut recipe.rotation_degrees, args.reading.rotate)]
    {
        if given != 0.0 {
            *recorded = given;
        }
    }
    Settings {
        clamp: recipe.clamp,
        rotation_degrees: recipe.rotation_degrees,
        ..Settings::default()
    }
    .check()?;
    let (image, _) = args.reading.source(&args.source).load(&recipe.reading)?;

    // The threshold sets the limit of the mean error, and all the other limits scale with it.
    let scale = args.threshold / 100.0 / Errors::LIMITS.mean;
    let verdict = with_progress("Summing", |watcher| {
        file.verify(&image, args.texels.into(), scale, watcher)
    })?;
    print_texels(&verdict)?;
    print_totals(&verdict)?;
    if file.recipe.is_fitted {
        print(
            "The mips are fitted to the engine's sampler, so their texels are not meant to be exact. The error on screen is what counts.",
        )?;
    }
    if verdict.spread_texels > 0 {
        print(format_args!(
            "{} texels were too bright for the format, so the errors round those lights are large.",
            verdict.spread_texels
        ))?;
    }
    if verdict.passes() {
        return print("Passed.");
    }
    let [baked, source] = [args.baked.display(), args.source.display()];
    Err(format!("{baked}: its error against {source} is above the threshold").into())
}

/// Each level's errors at its texels, and under them the highest limits.
fn print_texels(verdict: &Verdict) -> Outcome {
    let columns = |errors: Errors| {
        [errors.mean, errors.p99, errors.max]
            .map(|error| format!("{:>9.3}%", error * 100.0))
            .concat()
    };
    print(format_args!(
        "{:<11}{:>5}{:>11}{:>10}{:>10}{:>10}",
        "level", "size", "roughness", "mean", "p99", "max"
    ))?;
    for level in &verdict.levels {
        let remark = match level.strays {
            _ if level.passes() => String::new(),
            0 => "  over its limit".into(),
            strays => format!("  over its limit; {strays} texels are far from a new bake's"),
        };
        print(format_args!(
            "{:<11}{:>5}{:>11.3}{}{remark}",
            level.name,
            level.size,
            level.roughness,
            columns(level.errors)
        ))?;
    }
    let levels = verdict.levels.iter();
    print(format_args!(
        "{:<27}{}",
        "worst",
        columns(Errors::worst(levels.clone().map(|level| level.errors)))
    ))?;
    print(format_args!(
        "{:<27}{}",
        "limit",
        columns(Errors::worst(levels.map(|level| level.limits)))
    ))
}

fn print_totals(verdict: &Verdict) -> Outcome {
    if let Some((error, limit)) = verdict.light {
        print(format_args!(
            "mip 0, total light: {:.3}% (limit {:.3}%)",
            error * 100.0,
            limit * 100.0
        ))?;
    }
    let Some(shown) = &verdict.shown else { return Ok(()) };
    let limit = verdict.shown_limit.map(|limit| format!(" (limit {:.2}%)", limit * 100.0));
    print(format_args!(
        "on screen, roughness 0.1 to 1: mean {:.2}%{}, p99 {:.1}%",
        shown.overall.mean * 100.0,
        limit.unwrap_or_default(),
        shown.overall.p99 * 100.0
    ))?;
    shown.by_roughness.last().map_or(Ok(()), |(_, error)| {
        print(format_args!(
            "on screen, roughness 1: mean {:.2}%, p99 {:.1}%",
            error.mean * 100.0,
            error.p99 * 100.0
        ))
    })
}
