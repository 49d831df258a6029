//! The `ovenbird` command: it parses, calls the library and prints.

mod adapters;
mod byte_count;
mod env;
mod hint;
mod inspect;
mod outcome;
mod paths;
mod report;
mod selftest;
mod signals;
mod source;
mod terminal;
mod terrain;
mod verify;

use std::process::ExitCode;

use clap::Parser;

use crate::outcome::{Outcome, Reported};

const EXAMPLES: &str = "Examples:
  ovenbird env park.hdr --target three -o public    Bake lighting, and print the lines that load it
  ovenbird terrain noise -o tiles                   Bake a planet from noise
  ovenbird env --help                               See a command's options, and more examples";

/// Bakes image-based lighting and planet terrain, on the GPU or the CPU
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
enum Command {
    /// Bake environments into irradiance and GGX mips, as ENVM or as an engine loads them
    Env(env::Args),
    /// Bake a planet into tiles of heights, normals and colours
    Terrain(terrain::Args),
    /// Measure a bake against a float64 sum over its source, and fail above a threshold
    Verify(verify::Args),
    /// Describe a source or a baked file
    Inspect(inspect::Args),
    /// List the GPU adapters, best first
    Adapters,
    /// Run every kernel on a GPU, compare it with the CPU, and time it
    Selftest(selftest::Args),
}

fn main() -> ExitCode {
    // Without this variable, as on most servers, Mesa's probe for a desktop prints "error:" lines.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
    match run(Command::parse_from(wild::args_os())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if !error.is::<Reported>() {
                terminal::tell(format_args!("error: {}", hint::with_hint(&*error)));
            }
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Outcome {
    signals::watch()?;
    match command {
        Command::Env(args) => env::run(args),
        Command::Terrain(args) => terrain::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Adapters => adapters::list(),
        Command::Selftest(args) => selftest::run(args),
    }
}
