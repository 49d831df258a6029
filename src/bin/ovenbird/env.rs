//! `ovenbird env`

use std::path::PathBuf;
use std::sync::OnceLock;

use ovenbird::Cost;
use ovenbird::environment::{Method, Settings};
use ovenbird::files::{
    Backdrop, Batch, Destination, Export, FileError, Listing, Source, Target, TexelFormat, Update,
};

use crate::adapters::BackendArgs;
use crate::outcome::Outcome;
use crate::report::Report;
use crate::source::SourceArgs;
use crate::terminal;

const EXAMPLES: &str = "Examples:
  Bake for an engine, and print the lines that load it:
    ovenbird env park.hdr --target bevy -o assets
  Fit a web page's lighting into 500 kB, with a blurred background:
    ovenbird env park.hdr --target three --budget 500k --backdrop-blur 0.3 -o public
  Bake a folder, and skip what is up to date:
    ovenbird env panoramas --target babylon --preview -o public
  Try it with no file of your own:
    ovenbird env sky -o sky.envm --preview sky.png";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, after_help = EXAMPLES)]
pub struct Args {
    /// Panoramas or cubes (Radiance, OpenEXR, TIFF, DDS, KTX, WebP, PNG, JPEG), folders of them, a folder of six faces, or the built-in `sky` or `stars`
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// A .envm, .ktx2, .dds or .exr file, or a folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write what this engine loads [default: by the extension of OUT]
    #[arg(long, value_enum, ignore_case = true)]
    target: Option<Target>,
    /// How texels are stored [default: the target's own]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<TexelFormat>,
    /// Compress KTX2, at a level up to 22; 0 turns it off
    #[arg(long, value_name = "LEVEL", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    zstd: Option<u8>,
    /// The most bytes for a bake, such as 500k; picks the size and format that look best within it
    #[arg(long, value_name = "BYTES", value_parser = crate::byte_count::parse)]
    budget: Option<u64>,
    /// Keep each texel the exact integral, and do not fit the mips to the engine's sampler
    #[arg(long)]
    exact: bool,
    /// Also write nine spherical-harmonic coefficients, as NAME_sh.json
    #[arg(long)]
    sh: bool,
    /// Also write a picture of the sky, the mips and lit spheres [default name: NAME_preview.png]
    #[arg(long, value_name = "OUT.png", value_parser = crate::paths::png_parser())]
    preview: Option<Option<PathBuf>>,
    /// Also write the sky as a tone-mapped panorama, NAME_backdrop.jpg
    #[arg(long)]
    backdrop: bool,
    /// Blur the backdrop, from 0 to 1; 0.3 suits a page's background
    #[arg(long, value_name = "ROUGHNESS")]
    backdrop_blur: Option<f32>,
    /// The backdrop's width [default: the source's, up to 2048]
    #[arg(long, value_name = "PIXELS")]
    backdrop_width: Option<u32>,
    /// Bake sources whose files are up to date, and replace files that Ovenbird did not write
    #[arg(long)]
    force: bool,
    /// Print a line of JSON for each source, with the time of each stage
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    backend: BackendArgs,
    #[command(flatten)]
    reading: SourceArgs,
    #[command(flatten)]
    bake: BakeArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Bake")]
struct BakeArgs {
    /// The edge of mip 0: a power of two from 16 to 2048 [default: 512, or less for an engine if the source is small]
    #[arg(long)]
    size: Option<u32>,
    /// The edge of the irradiance cube: a power of two from 8 to 128
    #[arg(long, default_value_t = Settings::default().irradiance_size)]
    irradiance_size: u32,
    /// The length of the mip chain [default: down to 8 x 8, or the target's own]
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
}

pub fn run(args: Args) -> Outcome {
    let BakeArgs { size, irradiance_size, mips, method, samples, clamp, clamp_mip0 } = args.bake;
    let rotation_degrees = args.reading.rotate;
    let settings = Settings {
        size: size.unwrap_or(Settings::default().size),
        irradiance_size,
        mips,
        method,
        samples,
        clamp,
        clamp_mip0,
        rotation_degrees,
        ..Settings::default()
    };
    args.check_backdrop()?;
    let (target, destination) = args.destination()?;
    let batch = Batch {
        reading: args.reading.reading(),
        export: Export {
            target,
            settings,
            format: args.format,
            zstd: args.zstd,
            exact: args.exact,
            size_follows_source: size.is_none() && (target.is_engine() || args.budget.is_some()),
            budget: args.budget,
        },
        harmonics: args.sh,
        preview: args.preview.clone().flatten(),
        previews: args.preview == Some(None),
        backdrop: args.backdrop(),
        force: args.force,
    };
    args.backend.check()?;
    let mut report = Report::new(&batch, args.json);
    let (sources, unlisted) = args.sources()?;
    unlisted.iter().for_each(|error| report.failed(&error.path, error));
    // The batch opens the back end while it decodes the first source, and before it reports any.
    let chosen = OnceLock::new();
    let open = || {
        let cost = settings.estimated_cost().saturating_mul(sources.len() as Cost);
        let opened = args.backend.open_for(cost)?;
        Ok(chosen.get_or_init(|| opened).backend.clone())
    };
    let mut tell = |source: &Source, update: Update<'_>| match update {
        Update::Current(record) => report.current(source, record),
        Update::Baked(_, outcome) => match *outcome {
            Ok(record) => report.baked(source, chosen.wait(), &record),
            Err(error) => report.failed(source.path(), &error),
        },
    };
    terminal::with_progress("Baking", |watcher| match &destination {
        Destination::Folder(folder) if args.is_batch() => {
            batch.update(&sources, folder, open, watcher, tell)
        }
        _ => batch.run(&sources, &destination, open, watcher, |source, backend, outcome| {
            tell(source, Update::Baked(backend, outcome.into()))
        }),
    })?;
    report.finish()
}

impl Args {
    fn is_batch(&self) -> bool {
        self.sources.len() > 1 || self.reading.source(&self.sources[0]).is_folder()
    }

    /// A number after `--backdrop` would be taken for a source.
    fn check_backdrop(&self) -> Outcome {
        let missing = self.sources.iter().filter(|path| self.backdrop && !path.exists());
        match missing.filter_map(|path| path.to_str()?.parse::<f32>().ok()).next() {
            Some(blur) => {
                Err(format!("--backdrop takes no value; to blur it, give --backdrop-blur {blur}")
                    .into())
            }
            None => Ok(()),
        }
    }

    fn backdrop(&self) -> Option<Backdrop> {
        let is_wanted =
            self.backdrop || self.backdrop_blur.is_some() || self.backdrop_width.is_some();
        is_wanted.then(|| Backdrop {
            blur: self.backdrop_blur.unwrap_or(0.0),
            width: self.backdrop_width,
        })
    }

    /// The sources, and the errors of the folders or sets of faces that gave none.
    fn sources(&self) -> Outcome<(Vec<Source>, Vec<FileError>)> {
        match &self.sources[..] {
            _ if self.reading.faces.is_empty() => {}
            [first] => return Ok((vec![self.reading.source(first)], Vec::new())),
            several => {
                return Err(format!("--faces goes with one source, not {}", several.len()).into());
            }
        }
        let mut sources = Vec::new();
        let mut errors = Vec::new();
        for path in &self.sources {
            match Listing::of(path) {
                Ok(listing) => {
                    for skipped in listing.skipped {
                        terminal::tell(format_args!("warning: skipped {skipped}"));
                    }
                    sources.extend(listing.sources);
                    errors.extend(listing.incomplete);
                }
                Err(error) => errors.push(error),
            }
        }
        Ok((sources, errors))
    }

    fn destination(&self) -> Outcome<(Target, Destination)> {
        let path = self.output.clone();
        let shown = self.output.display();
        let is_folder = self.is_batch() || crate::paths::names_folder(&path);
        let extension = path.extension().unwrap_or_default();
        let is_unwritten =
            ["ktx", "env", "hdr", "png", "jpg", "jpeg", "tif", "tiff", "webp", "json"]
                .iter()
                .any(|other| extension.eq_ignore_ascii_case(other));
        match (self.target, Target::of_extension(&path).filter(|_| !path.is_dir())) {
            (Some(target), Some(named)) if target != named => {
                Err(format!("{shown}: --target {target} names its own files, so give -o a folder").into())
            }
            (_, Some(named)) => Ok((named, Destination::File(path))),
            (Some(target), None) if is_unwritten && target.is_engine() && !path.is_dir() => {
                Err(format!("{shown}: --target {target} names its own files, so give -o a folder").into())
            }
            _ if is_unwritten && !path.is_dir() => Err(format!(
                "{shown}: an output file is .envm, .ktx2, .dds or .exr; for an engine's own files, give --target and a folder"
            ).into()),
            (None, None) if self.budget.is_some() => {
                Err("--budget needs to know who the files are for: give --target, or an -o that ends in .ktx2 or .dds".into())
            }
            (None, None) if !is_folder => Ok((Target::Envm, Destination::File(path))),
            (target, None) => Ok((target.unwrap_or_default(), Destination::Folder(path))),
        }
    }
}
