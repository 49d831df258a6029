//! `ovenbird selftest`

use ovenbird::selftest::{self, Check, Clock, Report, Timing};
use serde_json::{Value, json};

use crate::adapters::BackendArgs;
use crate::outcome::Outcome;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object in place of the tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    backend: BackendArgs,
}

pub fn run(args: Args) -> Outcome {
    if args.backend.is_cpu() {
        return Err(
            "selftest compares a GPU with the CPU, so it cannot go with --backend cpu".into()
        );
    }
    let report = selftest::run(|| args.backend.open_gpu())?;
    terminal::print(if args.json { to_json(&report).to_string() } else { to_text(&report) })?;
    match report.checks.iter().filter(|check| !check.passes()).count() {
        0 => Ok(()),
        failed => {
            let all = report.checks.len();
            Err(format!("{}: {failed} of {all} checks failed", report.adapter).into())
        }
    }
}

fn to_text(report: &Report) -> String {
    let mut lines = vec![format!("Adapter: {}", report.adapter)];
    if !report.is_hardware {
        lines.push("This is a software adapter: its times are the CPU's, not a GPU's.".into());
    }
    lines.push(format!("\n{:<34}{:<22}{:>9}{:>9}", "Against the CPU", "", "Error", "Limit"));
    for check @ Check { name, measure, error, limit, .. } in &report.checks {
        let verdict = if check.passes() { "ok" } else { "FAILED" };
        lines.push(format!("{name:<34}{measure:<22}{error:>9.6}{limit:>9}  {verdict}"));
    }
    lines.push(format!("\n{:<34}{:>10}", "Time", "ms"));
    for Timing { name, clock, time, .. } in &report.timings {
        let milliseconds = time.as_secs_f64() * 1e3;
        lines.push(format!("{name:<34}{milliseconds:>10.3}  {} time", clock_name(*clock)));
    }
    if report.passes() {
        lines.push(format!("\nAll {} checks passed.", report.checks.len()));
    }
    lines.join("\n")
}

fn to_json(report: &Report) -> Value {
    let checks = report.checks.iter().map(|check @ Check { name, measure, error, limit, .. }| {
        json!({"name": name, "measure": measure, "error": error, "limit": limit, "passed": check.passes()})
    });
    let timings = report.timings.iter().map(|Timing { name, clock, time, .. }| {
        json!({"name": name, "clock": clock_name(*clock), "seconds": time.as_secs_f64()})
    });
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "adapter": report.adapter,
        "hardware": report.is_hardware,
        "passed": report.passes(),
        "checks": checks.collect::<Value>(),
        "times": timings.collect::<Value>(),
    })
}

fn clock_name(clock: Clock) -> &'static str {
    match clock {
        Clock::Wall => "wall",
        Clock::Device => "device",
    }
}
