use std::path::{Path, PathBuf};
use std::time::Instant;

use ovenbird::files::{self, GlobePreview, Output, TileFolder, check_distinct, encode_png};
use ovenbird::terrain::{Builder, NoiseProvider, Surface, bake_chunks, batch_len, check_tile_res};
use ovenbird::{Backend, Unwatched, Watcher};
use serde_json::json;

use crate::adapters::BackendArgs;
use crate::{Outcome, terminal};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// `noise`, an equirectangular height map (PNG or EXR), or a .wgsl file with a `height` function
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
    /// The s in radius x (1 + h s) [default: 0.035 for noise, 0.03 for a PNG, else 1]
    #[arg(long, value_name = "S")]
    height_scale: Option<f32>,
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
    #[arg(long, value_name = "OUT.png", value_parser = crate::png_path())]
    preview: Option<PathBuf>,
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
    let backend = args.backend.open_for(builder.needs_gpu())?;
    folder.create()?;
    let preview = args.preview.as_ref().map(Output::new).transpose()?;
    args.preview.iter().try_for_each(|preview| folder.check_apart(preview))?;
    check_distinct(&inputs, &preview.iter().collect::<Vec<_>>())?;

    let mut globe = preview.as_ref().map(|_| GlobePreview::default());
    terminal::with_progress("Baking", |watcher| {
        bake(&builder, args.tile_res, &backend, &folder, globe.as_mut(), watcher)
    })?;
    folder.write_manifest(&json!({
        "source": args.source.to_string_lossy(),
        "color_map": args.color_map.as_deref().map(Path::to_string_lossy),
        "parameters": args.param.iter().map(|(name, value)| (name.clone(), decimal(*value))).collect::<serde_json::Map<_, _>>(),
        // Without one, a WGSL builder keeps its own.
        "seed": args.seed.or((!builder.needs_gpu()).then_some(0)),
        "depth": args.depth,
        "tile_res": args.tile_res,
        "height_scale": decimal(builder.height_scale()),
    }))?;
    if let Some((preview, globe)) = preview.zip(globe) {
        preview.write(&encode_png(globe.picture())?)?;
    }
    let (count, seconds) = (folder.chunk_count(), started.elapsed().as_secs_f32());
    terminal::print(format_args!(
        "Baked {count} chunks into {} in {seconds:.2} s on {backend}",
        args.output.display()
    ))
}

/// The number as the user would write it: 0.03, not the 0.029999999 that widening gives.
fn decimal(value: f32) -> serde_json::Value {
    value.to_string().parse::<f64>().ok().into()
}

impl Args {
    fn builder(&self) -> Outcome<Builder> {
        let is_noise = self.source == Path::new("noise");
        let is_wgsl =
            self.source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl"));
        if self.color_map.is_some() && (is_noise || is_wgsl) {
            return Err("--color-map goes only with a height map".into());
        }
        if !self.param.is_empty() && !is_wgsl {
            return Err("--param goes only with a .wgsl file".into());
        }
        let in_source =
            |error: &dyn std::fmt::Display| format!("{}: {error}", self.source.display());

        let builder: Builder = if is_noise {
            NoiseProvider { seed: self.seed.unwrap_or_default(), ..NoiseProvider::default() }.into()
        } else if is_wgsl {
            let wgsl = files::read_wgsl(&self.source)?;
            let seed = self
                .seed
                .filter(|_| wgsl.parameters().any(|(name, _)| name == "seed"))
                .map(|seed| ("seed", seed as f32));
            let mut values = seed
                .into_iter()
                .chain(self.param.iter().map(|(name, value)| (name.as_str(), *value)));
            values
                .try_fold(wgsl, |wgsl, (name, value)| wgsl.with_parameter(name, value))
                .map_err(|error| in_source(&error))?
                .into()
        } else {
            let map = files::read_height_map(&self.source)?;
            if map.replaced() > 0 {
                terminal::tell(format_args!(
                    "warning: {}",
                    in_source(&format_args!(
                        "{} voids were filled from their rims",
                        map.replaced()
                    ))
                ));
            }
            match &self.color_map {
                Some(colors) => map.with_colors(files::read_color_map(colors)?).into(),
                None => map.into(),
            }
        };
        let builder = match self.height_scale {
            Some(height_scale) => builder.with_height_scale(height_scale),
            None => builder,
        };
        builder.check().map_err(|error| in_source(&error))?;
        Ok(builder)
    }
}

/// Batch by batch, so that memory does not grow with the number of chunks.
fn bake(
    builder: &Builder,
    tile_res: u32,
    backend: &Backend,
    folder: &TileFolder,
    mut globe: Option<&mut GlobePreview>,
    watcher: &dyn Watcher,
) -> Outcome {
    let batch_len = batch_len(tile_res).max(rayon::current_num_threads());
    let (mut remaining, mut has_warned) = (folder.chunks(), false);
    for done in (0..folder.chunk_count()).step_by(batch_len) {
        let _ = watcher.advanced(done as f32 / folder.chunk_count() as f32);
        let ids: Vec<_> = remaining.by_ref().take(batch_len).collect();
        let corners: Vec<_> = ids.iter().map(|id| id.corners()).collect();
        let surfaces = bake_chunks(builder, &corners, tile_res, backend.scheduler(), &Unwatched)?;
        if done == 0 {
            folder.retire_manifest()?;
        }
        folder.write(&ids, &surfaces)?;
        let is_sunk = |height: &f32| height * builder.height_scale() <= -1.0;
        if let Some(height) =
            surfaces.iter().flat_map(Surface::heights).find(|height| !has_warned && is_sunk(height))
        {
            has_warned = true;
            terminal::tell(format_args!(
                "warning: a height of {height} is below the planet's centre; for a map in metres, give --height-scale 1 / radius"
            ));
        }
        if let Some(globe) = &mut globe {
            ids.iter().zip(&surfaces).for_each(|(&id, surface)| globe.draw(id, surface));
        }
    }
    Ok(())
}
