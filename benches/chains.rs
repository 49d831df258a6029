//! Counts, from the shaders themselves, each dispatch's invocations, its longest chain of dependent
//! work and its total work, in estimated instructions. The figures are the same on any adapter.
//!
//! `cargo bench --features count --bench chains -- [PANORAMA.hdr] [WORD...]`
//!
//! Words pick the cases whose titles hold them all, as `Hardware rebake 128` does. The word `each`
//! lists every dispatch. `cargo test` in place of `cargo bench` gives the same figures.

#[path = "../tests/common/probe.rs"]
mod probe;
mod timing;

use ovenbird::environment::*;
use ovenbird::gpu::{Counter, DispatchCount, Tuning};
use ovenbird::terrain::{Builder, ChunkId, HeightMap, NoiseProvider, bake_chunks};
use ovenbird::{Gpu, Threads, Unwatched};
use timing::*;

const SIZES: [u32; 2] = [128, 512];
const SPREAD_FRAMES: u32 = 8;
const CHUNKS: usize = 64;
const TILE_RES: u32 = 64;

enum Case {
    Bake(Settings),
    Rebake(Rebake),
    Chunks(Builder),
}

fn main() -> Outcome {
    let (paths, mut words): (Vec<_>, Vec<_>) =
        arguments().into_iter().partition(|argument| argument.contains('.'));
    let lists_each = words.extract_if(.., |word| word == "each").count() > 0;
    let panorama = match paths.first() {
        Some(path) => ovenbird::files::read_source(path)?,
        None => sky(1024)?,
    };
    let gpu = Gpu::new()?;
    let mut summary = Vec::new();
    for tuning in [Tuning::Hardware, Tuning::Software] {
        let counter = Counter::new(&gpu.clone().with_tuning(tuning));
        for (name, case) in cases()? {
            let title = format!("{tuning:?}: {name}");
            if !words.iter().all(|word| title.split([' ', ':', ',']).any(|part| part == word)) {
                continue;
            }
            let frames = case.run(&counter, &panorama)?;
            let dispatches = frames.concat();
            print_shaders(&title, &dispatches, lists_each);
            if frames.len() > 1 {
                print_frames(&title, &frames);
            }
            summary.push(row(&title, &dispatches));
        }
    }
    table("Sums", &format!("Case | {COLUMNS}"));
    summary.iter().for_each(|row| println!("{row}"));
    Ok(())
}

fn cases() -> Outcome<Vec<(String, Case)>> {
    let mut cases = Vec::new();
    for size in SIZES {
        let settings = Settings { size, ..Settings::default() };
        let whole = Rebake { settings, ..Rebake::default() };
        let turned = Rebake { settings: Settings { rotation_degrees: 30.0, ..settings }, ..whole };
        let spread = Rebake { frames: SPREAD_FRAMES, ..whole };
        cases.extend([
            (format!("bake at {size}"), Case::Bake(settings)),
            (format!("rebake at {size}, whole"), Case::Rebake(whole)),
            (format!("rebake at {size}, turned by 30°"), Case::Rebake(turned)),
            (format!("rebake at {size}, spread over {SPREAD_FRAMES} frames"), Case::Rebake(spread)),
        ]);
    }
    let hills = (0..1024 * 512).map(|pixel| (pixel as f32 * 0.1).sin().abs()).collect();
    let builders: [(_, Builder); 2] = [
        ("noise", NoiseProvider::default().into()),
        ("height-map", HeightMap::normalised(1024, 512, hills)?.into()),
    ];
    cases.extend(builders.map(|(name, builder)| {
        (format!("{CHUNKS} {name} chunks of {TILE_RES}"), Case::Chunks(builder))
    }));
    Ok(cases)
}

impl Case {
    /// The dispatches of each frame. Only a rebake can have more than one.
    fn run(&self, counter: &Counter, panorama: &HdrImage) -> Outcome<Vec<Vec<DispatchCount>>> {
        let gpu = counter.gpu();
        match self {
            Self::Bake(settings) => drop(bake_payload(panorama, settings, gpu)?),
            Self::Chunks(builder) => {
                let chunks: Vec<_> =
                    ChunkId::all_at(4).take(CHUNKS).map(ChunkId::corners).collect();
                bake_chunks(builder, &chunks, TILE_RES, gpu, &Unwatched)?;
            }
            Self::Rebake(rebake) => {
                let size = rebake.settings.size;
                let source = probe::probe(gpu, size, 6);
                probe::fill(gpu, &source, resample_to_cube(panorama, size, &Threads)?.texels());
                let mut rebaker = Rebaker::new(gpu, &source, rebake)?;
                let frames = (0..rebake.frames).map(|_| {
                    probe::frame(gpu, &mut rebaker);
                    Ok(counter.take()?)
                });
                return frames.collect();
            }
        }
        Ok(vec![counter.take()?])
    }
}

const COLUMNS: &str = "Dispatches | Invocations | Chain | Work, millions";

/// Dispatches run one after another, so their chains add up.
fn chain(dispatches: &[DispatchCount]) -> u64 {
    dispatches.iter().map(|dispatch| dispatch.chain).sum()
}

fn work(dispatches: &[DispatchCount]) -> u64 {
    dispatches.iter().map(|dispatch| dispatch.work).sum()
}

fn row(name: &str, dispatches: &[DispatchCount]) -> String {
    let invocations: u64 = dispatches.iter().map(|dispatch| dispatch.invocations).sum();
    let millions = work(dispatches) as f64 / 1e6;
    format!(
        "| {name} | {} | {invocations} | {} | {millions:.1} |",
        dispatches.len(),
        chain(dispatches)
    )
}

fn print_shaders(title: &str, dispatches: &[DispatchCount], lists_each: bool) {
    table(title, &format!("Shader | {COLUMNS}"));
    let mut listed = dispatches.to_vec();
    if !lists_each {
        listed.sort_by_key(|dispatch| {
            dispatches.iter().position(|first| first.label == dispatch.label)
        });
    }
    for group in listed.chunk_by(|a, b| !lists_each && a.label == b.label) {
        println!("{}", row(&group[0].label, group));
    }
    println!("{}", row("All", dispatches));
}

fn print_frames(title: &str, frames: &[Vec<DispatchCount>]) {
    table(
        &format!("{title}, by frame"),
        &format!("Frame | {COLUMNS} | Share of chain | Share of work"),
    );
    let all = frames.concat();
    for (index, frame) in frames.iter().enumerate() {
        let percent =
            |sum: fn(&[DispatchCount]) -> u64| 100.0 * sum(frame) as f64 / sum(&all) as f64;
        println!(
            "{} {:.1}% | {:.1}% |",
            row(&index.to_string(), frame),
            percent(chain),
            percent(work)
        );
    }
}
