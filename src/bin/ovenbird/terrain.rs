//! `ovenbird terrain`: a planet as a folder of tiles.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use ovenbird::files::{
    self, Cause, ElevationReading, FileError, GlobePreview, HeightEncoding, Output, TileFolder,
    check_distinct, check_replaceable, encode_png,
};
use ovenbird::terrain::{
    Builder, HeightMap, NoiseProvider, Surface, TerrainError, WgslBuilder, bake_chunks, batch_len,
    check_tile_res,
};
use ovenbird::{Backend, Unwatched, Watcher};
use serde_json::json;

use crate::adapters::BackendArgs;
use crate::outcome::Outcome;
use crate::terminal;

const EXAMPLES: &str = "Examples:
  ovenbird terrain noise -o tiles --seed 7 --preview planet.png
  ovenbird terrain moon.tif -o tiles --radius 1737400 --depth 3";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, after_help = EXAMPLES)]
pub struct Args {
    /// `noise`, an equirectangular height map (TIFF, OpenEXR, PNG, .r16 or .raw), or a .wgsl file with a `height` function
    source: PathBuf,
    /// The folder to write tiles and manifest.json into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many times each of the 20 faces is split into four
    #[arg(long, default_value_t = 2)]
    depth: u32,
    /// The edge of a tile: 8 to 1024
    #[arg(long, default_value_t = 64)]
    tile_res: u32,
    /// The s in radius x (1 + h s) [default: 0.035 for noise, 0.03 for a map from 0 to 1, else 1]
    #[arg(long, value_name = "S")]
    height_scale: Option<f32>,
    /// Says that a height map's values are metres, on a planet of this radius
    #[arg(long, value_name = "METRES", conflicts_with = "height_scale")]
    radius: Option<f64>,
    /// A height map's stored value for missing data, which is filled from its rim
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    no_data: Option<f64>,
    /// How a height map's red, green and blue make metres
    #[arg(long, value_enum, ignore_case = true, value_name = "ENCODING")]
    height_encoding: Option<HeightEncoding>,
    /// Picks the planet of `noise`, and sets a WGSL parameter named `seed`
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// An equirectangular picture to colour a height map with
    #[arg(long, value_name = "FILE")]
    color_map: Option<PathBuf>,
    /// Sets a parameter that the WGSL declares with `override`; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parameter)]
    param: Vec<(String, f32)>,
    #[command(flatten)]
    backend: BackendArgs,
    /// Also write a lit picture of the globe
    #[arg(long, value_name = "OUT.png", value_parser = crate::paths::png_parser())]
    preview: Option<PathBuf>,
    /// Replace files that Ovenbird did not write
    #[arg(long)]
    force: bool,
}

fn parameter(text: &str) -> Result<(String, f32), &'static str> {
    let parsed = text
        .split_once('=')
        .and_then(|(name, value)| Some((name.trim().to_owned(), value.trim().parse().ok()?)));
    parsed.ok_or("expected a name and a number, such as amplitude=0.02")
}

pub fn run(args: Args) -> Outcome {
    let started = Instant::now();
    check_tile_res(args.tile_res)?;
    let inputs: Vec<&Path> = [&*args.source].into_iter().chain(args.color_map.as_deref()).collect();
    let folder = TileFolder::new(&args.output, args.depth, &inputs)?;
    let builder = args.builder()?;
    let chosen = args.backend.open_for_chunks(&builder, folder.chunk_count(), args.tile_res)?;
    folder.create()?;
    let preview = args.preview.as_ref().map(Output::new).transpose()?;
    args.preview.iter().try_for_each(|preview| folder.check_apart(preview))?;
    check_distinct(&inputs, &preview.iter().collect::<Vec<_>>())?;
    let _turn = folder.take_turn(|| {
        terminal::tell(format_args!(
            "Waiting for another run to finish with {}",
            args.output.display()
        ));
    });
    if !args.force {
        folder.check_replaceable()?;
        args.preview.iter().try_for_each(check_replaceable)?;
    }

    let mut globe = preview.as_ref().map(|_| GlobePreview::default());
    let warnings = terminal::with_progress("Baking", |watcher| {
        args.bake(&builder, &chosen.backend, &folder, globe.as_mut(), watcher)
    })?;
    args.print_warnings(&warnings);
    folder.write_manifest(&args.manifest_settings(&builder))?;
    if let Some((preview, globe)) = preview.zip(globe) {
        preview.write(&encode_png(globe.picture())?)?;
    }
    let count = folder.chunk_count();
    let seconds = started.elapsed().as_secs_f32();
    terminal::print(format_args!(
        "Baked {count} chunks into {} in {seconds:.2} s on {chosen}",
        args.output.display()
    ))
}

/// The number as the user would write it: 0.03, not the 0.029999999 that widening gives.
fn decimal(value: f32) -> serde_json::Value {
    value.to_string().parse::<f64>().ok().into()
}

/// What a bake's heights held that the user should hear of.
#[derive(Default)]
struct HeightWarnings {
    not_finite: usize,
    /// The first height at or below the planet's centre.
    sunk: Option<f32>,
}

impl Args {
    fn builder(&self) -> Outcome<Builder> {
        let is_noise = self.source == Path::new("noise");
        let is_wgsl =
            self.source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl"));
        if let Some(option) = self.map_option().filter(|_| is_noise || is_wgsl) {
            return Err(format!("{option} goes only with a height map").into());
        }
        if !self.param.is_empty() && !is_wgsl {
            return Err("--param goes only with a .wgsl file".into());
        }

        let mut voids = 0;
        let mut builder: Builder = if is_noise {
            NoiseProvider { seed: self.seed.unwrap_or_default(), ..NoiseProvider::default() }.into()
        } else if is_wgsl {
            self.wgsl()?.into()
        } else {
            let map = self.height_map()?;
            voids = map.replaced();
            map.into()
        };
        if let Some(height_scale) = self.height_scale {
            builder = builder.with_height_scale(height_scale);
        }
        builder.check().map_err(|error| self.in_source(error))?;
        if voids > 0 {
            self.warn(format_args!("{voids} voids were filled from their rims"));
        }
        Ok(builder)
    }

    /// An option that was given, and that only a height map has a use for.
    fn map_option(&self) -> Option<&'static str> {
        let options = [
            ("--color-map", self.color_map.is_some()),
            ("--radius", self.radius.is_some()),
            ("--no-data", self.no_data.is_some()),
            ("--height-encoding", self.height_encoding.is_some()),
        ];
        options.into_iter().find_map(|(option, is_given)| is_given.then_some(option))
    }

    fn wgsl(&self) -> Result<WgslBuilder, FileError> {
        let wgsl = files::read_wgsl(&self.source)?;
        let seed = self
            .seed
            .filter(|_| wgsl.parameters().any(|(name, _)| name == "seed"))
            .map(|seed| ("seed", seed as f32));
        let mut values =
            seed.into_iter().chain(self.param.iter().map(|(name, value)| (name.as_str(), *value)));
        values
            .try_fold(wgsl, |wgsl, (name, value)| wgsl.with_parameter(name, value))
            .map_err(|error| self.in_source(error.into()))
    }

    fn height_map(&self) -> Result<HeightMap, FileError> {
        let reading = ElevationReading {
            encoding: self.height_encoding,
            no_data: self.no_data,
            radius: self.radius,
        };
        let map = reading.read(&self.source)?;
        Ok(match &self.color_map {
            Some(colors) => map.with_colors(files::read_color_map(colors)?),
            None => map,
        })
    }

    /// Batch by batch, so that memory does not grow with the number of chunks.
    fn bake(
        &self,
        builder: &Builder,
        backend: &Backend,
        folder: &TileFolder,
        mut globe: Option<&mut GlobePreview>,
        watcher: &dyn Watcher,
    ) -> Result<HeightWarnings, FileError> {
        let batch_len = batch_len(self.tile_res).max(rayon::current_num_threads());
        let mut remaining = folder.chunks();
        let mut warnings = HeightWarnings::default();
        for done in (0..folder.chunk_count()).step_by(batch_len) {
            let _ = watcher.advanced(done as f32 / folder.chunk_count() as f32);
            let ids: Vec<_> = remaining.by_ref().take(batch_len).collect();
            let corners: Vec<_> = ids.iter().map(|id| id.corners()).collect();
            let surfaces =
                bake_chunks(builder, &corners, self.tile_res, backend.scheduler(), &Unwatched)
                    .map_err(|error| self.in_source(error))?;
            if done == 0 {
                folder.retire_manifest()?;
            }
            folder.write(&ids, &surfaces)?;

            warnings.not_finite += surfaces.iter().map(Surface::replaced).sum::<usize>();
            let mut heights = surfaces.iter().flat_map(Surface::heights).copied();
            let is_sunk = |height: &f32| height * builder.height_scale() <= -1.0;
            warnings.sunk = warnings.sunk.or_else(|| heights.find(is_sunk));
            if let Some(globe) = &mut globe {
                ids.iter().zip(&surfaces).for_each(|(&id, surface)| globe.draw(id, surface));
            }
        }
        Ok(warnings)
    }

    fn print_warnings(&self, warnings: &HeightWarnings) {
        if warnings.not_finite > 0 {
            self.warn(format_args!(
                "{} heights are not finite, and count as 0",
                warnings.not_finite
            ));
        }
        if let Some(height) = warnings.sunk {
            self.warn(format_args!(
                "a height of {height} is below the planet's centre; see --height-scale and --radius"
            ));
        }
    }

    /// The settings that the manifest records, so that the bake can be repeated.
    fn manifest_settings(&self, builder: &Builder) -> serde_json::Value {
        let parameters: serde_json::Map<_, _> =
            self.param.iter().map(|(name, value)| (name.clone(), decimal(*value))).collect();
        let encoding = self.height_encoding.and_then(|encoding| encoding.to_possible_value());
        json!({
            "source": self.source.to_string_lossy(),
            "color_map": self.color_map.as_deref().map(Path::to_string_lossy),
            "parameters": parameters,
            // Without one, a WGSL builder keeps its own.
            "seed": self.seed.or((!builder.needs_gpu()).then_some(0)),
            "depth": self.depth,
            "tile_res": self.tile_res,
            "height_scale": decimal(builder.height_scale()),
            "radius": self.radius,
            "no_data": self.no_data,
            "height_encoding": encoding.as_ref().map(PossibleValue::get_name),
        })
    }

    /// Names the source in an error of its builder.
    fn in_source(&self, error: TerrainError) -> FileError {
        FileError { path: self.source.clone(), cause: Cause::Terrain(error) }
    }

    fn warn(&self, message: std::fmt::Arguments<'_>) {
        terminal::tell(format_args!("warning: {}: {message}", self.source.display()));
    }
}
