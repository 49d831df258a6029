//! Counts, from the shaders themselves, each dispatch's invocations, its longest chain of dependent
//! work and its total work, in estimated instructions. The figures are the same on any adapter.
//!
//! `cargo bench --features count --bench chains -- [PANORAMA.hdr] [WORD...]`
//!
//! Words pick the cases whose titles hold them all, as `Hardware rebake 128` does. The word `each`
//! lists every dispatch. `cargo test` in place of `cargo bench` gives the same figures.

mod cases;
mod timing;

use cases::{cases, is_picked};
use ovenbird::Gpu;
use ovenbird::environment::sky;
use ovenbird::gpu::{Counter, DispatchCount, Tuning};
use timing::*;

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
            if !is_picked(&title, &words) {
                continue;
            }
            let mut frame = case.prepare(counter.gpu(), &panorama)?;
            let frames = (0..case.frames()).map(|_| frame().and_then(|()| Ok(counter.take()?)));
            let frames: Vec<_> = frames.collect::<Outcome<_>>()?;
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
