use std::path::PathBuf;
use std::time::Instant;

use ovenbird::environment::{Method, Settings, bake_payload_watched};
use ovenbird::files::{Output, check_distinct, encode_png, environment_preview};

use crate::adapters::BackendArgs;
use crate::source::SourceArgs;
use crate::{Outcome, terminal};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The ENVM file to write
    #[arg(short, long, value_name = "OUT.envm")]
    output: PathBuf,
    /// The edge of mip 0: a power of two from 16 to 2048
    #[arg(long, default_value_t = Settings::default().size)]
    size: u32,
    /// The edge of the irradiance cube: a power of two from 8 to 128
    #[arg(long, default_value_t = Settings::default().irradiance_size)]
    irradiance_size: u32,
    /// The length of the mip chain [default: down to 4 x 4]
    #[arg(long)]
    mips: Option<u32>,
    /// How to convolve
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    method: Method,
    /// GGX samples a texel, for `--method sampled`
    #[arg(long, default_value_t = Settings::default().samples)]
    samples: u32,
    /// Limit the luminance that reaches the rough mips; 0 keeps all the light
    #[arg(long, default_value_t = Settings::default().clamp)]
    clamp: f32,
    /// Clamp mip 0 too: for a reflection probe, not a backdrop
    #[arg(long)]
    clamp_mip0: bool,
    #[command(flatten)]
    backend: BackendArgs,
    /// Also write a picture of the sky, the mips and lit spheres
    #[arg(long, value_name = "OUT.png", value_parser = crate::png_path())]
    preview: Option<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let started = Instant::now();
    let Args { size, irradiance_size, mips, method, samples, clamp, clamp_mip0, .. } = args;
    let settings = Settings {
        size,
        irradiance_size,
        mips,
        method,
        samples,
        clamp,
        clamp_mip0,
        rotation_degrees: args.source.rotate,
    };
    settings.check()?;
    let extension = args.output.extension().unwrap_or_default();
    if ["ktx", "ktx2", "dds", "exr", "hdr", "png"]
        .iter()
        .any(|other| extension.eq_ignore_ascii_case(other))
    {
        return Err(format!(
            "{}: the output is an ENVM payload, so give it the extension .envm",
            args.output.display()
        )
        .into());
    }
    let output = Output::new(&args.output)?;
    let preview = args.preview.as_ref().map(Output::new).transpose()?;
    check_distinct(
        &args.source.files(),
        &[&output].into_iter().chain(&preview).collect::<Vec<_>>(),
    )?;

    // Loading a driver takes about as long as decoding.
    let (backend, image) = rayon::join(|| args.backend.open(false), || args.source.load());
    let (image, backend) = (image?, backend?);
    let payload = terminal::with_progress("Baking", |watcher| {
        bake_payload_watched(&image, &settings, backend.scheduler(), watcher)
    })?;
    // The payload goes last, so that a command which fails has not replaced it.
    if let Some(preview) = preview {
        preview.write(&encode_png(&environment_preview(&payload.view()))?)?;
    }
    output.write(&payload)?;
    terminal::print(format_args!(
        "Baked {} (size {size}, {} mips, irradiance {irradiance_size}) in {:.2} s on {backend}",
        args.output.display(),
        settings.mip_count(),
        started.elapsed().as_secs_f32(),
    ))
}
