//! `ovenbird verify`: how far a bake is from the exact sums.

use std::path::PathBuf;

use ovenbird::environment::Settings;
use ovenbird::environment::reference::{Errors, Measure, Report};
use ovenbird::files::read_payload;

use crate::outcome::Outcome;
use crate::source::SourceArgs;
use crate::terminal::{print, with_progress};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// The source, as `env` takes it
    source: PathBuf,
    /// The ENVM file
    baked: PathBuf,
    /// The mean error allowed, in percent. p99 may be 4 times this, the maximum 12 times and mip 0's total light twice
    #[arg(long, value_name = "PERCENT", value_parser = percent, default_value_t = Errors::LIMITS.mean * 100.0)]
    threshold: f64,
    /// The clamp that the bake was given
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
    let payload = read_payload(&args.baked)?;
    let baked = payload.view();
    Settings { clamp: args.clamp, rotation_degrees: args.reading.rotate, ..Settings::default() }
        .check()?;
    let (image, _) = args.reading.source(&args.source).load(&args.reading.reading())?;
    let measure = Measure {
        texels: args.texels.into(),
        clamp: args.clamp,
        clamp_mip0: args.clamp_mip0,
        rotation_degrees: args.reading.rotate,
    };
    let report = with_progress("Summing", |watcher| measure.run(&image, &baked, watcher))?;

    // The threshold sets the limit of the mean error, and all the other limits scale with it.
    let scale = args.threshold / 100.0 / Errors::LIMITS.mean;
    print_table(&report, baked.mips()[0].size(), scale)?;
    if report.passes(scale) {
        Ok(())
    } else {
        Err(format!(
            "{}: its error against {} is above the threshold",
            args.baked.display(),
            args.source.display()
        )
        .into())
    }
}

/// Prints each level's errors, and under them the limits times `scale`.
fn print_table(report: &Report, mip0_size: u32, scale: f64) -> Outcome {
    let limits = Errors::LIMITS.scaled(scale);
    let mip0_limit = report.mip0_limit * scale;
    let columns = |errors: Errors| {
        [errors.mean, errors.p99, errors.max]
            .map(|error| format!("{:>9.3}%", error * 100.0))
            .concat()
    };
    print(format_args!(
        "{:<11}{:>5}{:>11}{:>10}{:>10}{:>10}",
        "level", "size", "roughness", "mean", "p99", "max"
    ))?;
    for level in &report.levels {
        print(format_args!(
            "{:<11}{:>5}{:>11.3}{}",
            level.name,
            level.size,
            level.roughness,
            columns(level.errors)
        ))?;
    }
    print(format_args!(
        "{:<11}{:>5}{:>11.3}{}",
        "mip 0",
        mip0_size,
        0.0,
        columns(report.mip0_texels)
    ))?;
    let worst = Errors::worst([report.worst(), report.mip0_texels]);
    print(format_args!("{:<27}{}", "worst", columns(worst)))?;
    print(format_args!("{:<27}{}", "limit", columns(limits)))?;
    print(format_args!(
        "mip 0, total light: {:.3}% (limit {:.3}%)",
        report.mip0 * 100.0,
        mip0_limit * 100.0
    ))
}
