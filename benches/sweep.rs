//! Times each feature at a tenth of its usual work, at the usual and at ten times that, on inputs that
//! nothing was tuned to. Time that grows faster than the work shows in the last column.
//!
//! `cargo bench --bench sweep`

#[allow(dead_code, reason = "the tests use the rest of it")]
#[path = "../tests/probes/scene.rs"]
mod scene;
mod timing;

use std::path::Path;

use ovenbird::environment::{HdrImage, Settings, sky};
use ovenbird::files::{Backdrop, Export, Target};
use ovenbird::glam::{DVec3, Vec3};
use ovenbird::probes::{ProbeGrid, ProbeVolume};
use ovenbird::terrain::*;
use ovenbird::{Threads, Unwatched};
use timing::*;

/// Each has about ten times the pixels of the one before.
const WIDTHS: [usize; 3] = [1000, 3160, 10_000];
/// A cube's edge is a power of two, so each of these has sixteen times the texels of the one before.
const SIZES: [usize; 3] = [64, 256, 1024];
const MOON: f64 = 1_737_400.0;

fn main() -> Outcome {
    table(
        "The sweep",
        "Feature | Through | Work | Small | Usual | Large | Growth against the work",
    );
    let folder = tempfile::tempdir()?;
    let original = sky(1000)?;
    let mut sources = Vec::new();
    for width in WIDTHS {
        let path = folder.path().join(format!("{width}.hdr"));
        write_resized(&original, width, &path)?;
        sources.push((ovenbird::files::read_source(&path)?, path));
    }
    exports(&sources[1].0, &sources[1].1, folder.path());
    pictures(&sources.iter().map(|(image, path)| (image, path.as_path())).collect::<Vec<_>>());
    batches(&original, folder.path())?;
    probes();
    ground();
    elevation(folder.path())?;
    Ok(())
}

/// Prints one row. `time` gives milliseconds, and the work goes as each amount to the power `power`.
fn row(title: &str, unit: &str, amounts: [usize; 3], power: i32, time: impl FnMut(usize) -> f64) {
    let [small, usual, large] = amounts.map(time);
    let growth = large / usual / (amounts[2] as f64 / amounts[1] as f64).powi(power);
    let amounts = amounts.map(|amount| amount.to_string()).join(", ");
    println!(
        "| {title} | {amounts} {unit} | {small:.1} | {usual:.1} | {large:.1} | {growth:.2}x |"
    );
}

/// The milliseconds of one call if it is long, and else the median of three.
fn ms<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut once = || drop(std::hint::black_box(work()));
    let first = seconds(&mut once);
    1e3 * if first > 0.5 { first } else { median_seconds(3, once) }
}

fn command_ms(options: &str, paths: &[&Path]) -> f64 {
    ms(|| run(ovenbird(options).args(paths)))
}

fn exports(image: &HdrImage, source: &Path, folder: &Path) {
    for target in [Target::Three, Target::ThreeCubeUv, Target::Babylon] {
        row(&format!("`{target}`, fitted | library"), "across", SIZES, 2, |size| {
            let settings = Settings { size: size as u32, ..Settings::default() };
            let export = Export { target, settings, ..Export::default() };
            ms(|| {
                let baked = export.bake(image, &Threads, &Unwatched).expect("the bake runs");
                baked.encode().expect("it encodes")[0].to_bytes().expect("it is written").len()
            })
        });
        row(&format!("`{target}`, fitted | command"), "across", SIZES, 2, |size| {
            let options = format!("env --backend cpu --target {target} --size {size} -o");
            command_ms(&options, &[&folder.join(format!("{target}{size}")), source])
        });
    }
    let baked = |size: usize| folder.join(format!("three{size}/{}_pmrem.ktx2", WIDTHS[1]));
    row("`verify` of a fitted file | command", "across", SIZES, 2, |size| {
        command_ms("verify --texels 50", &[source, &baked(size)])
    });
    row("`inspect` | command", "across", SIZES, 2, |size| command_ms("inspect", &[&baked(size)]));
    row("`--budget` | command", "kB", [50, 500, 5000], 1, |kilobytes| {
        let options = format!("env --backend cpu --target three --budget {kilobytes}k -o");
        command_ms(&options, &[&folder.join("budget"), source])
    });
}

fn pictures(sources: &[(&HdrImage, &Path)]) {
    let of_width = |width: usize| sources[WIDTHS.partition_point(|&other| other < width)];
    row("A blurred backdrop | library", "wide", WIDTHS, 2, |width| {
        let backdrop = Backdrop { blur: 0.3, width: None };
        ms(|| backdrop.draw(of_width(width).0, 0.0, &Threads).expect("it draws"))
    });
    row("The sun, a backdrop and a preview | command", "wide", WIDTHS, 2, |width| {
        let source = of_width(width).1;
        let options = "env --backend cpu --target bevy --extract-sun --preview --backdrop -o";
        command_ms(options, &[&source.with_extension("out"), source])
    });
}

fn batches(original: &HdrImage, folder: &Path) -> Outcome {
    const COUNTS: [usize; 3] = [10, 100, 1000];
    let first = folder.join("small.hdr");
    write_resized(original, 128, &first)?;
    let sources = |count: usize| folder.join(format!("batch{count}"));
    for count in COUNTS {
        std::fs::create_dir(sources(count))?;
        for index in 0..count {
            std::fs::copy(&first, sources(count).join(format!("{index}.hdr")))?;
        }
    }
    for (title, force) in [("A batch", " --force"), ("The same batch again", "")] {
        row(&format!("{title} | command"), "sources", COUNTS, 1, |count| {
            let options = format!("env --backend cpu --target gltf --size 16{force} -o");
            command_ms(&options, &[&sources(count).with_extension("out"), &sources(count)])
        });
    }
    Ok(())
}

fn probes() {
    const COUNTS: [usize; 3] = [20, 200, 2000];
    // A hall two probes high and five wide, and as long as the count needs.
    let captured = |count: usize| {
        let size = Vec3::new(2.0 * (count / 10 - 1) as f32, 2.0, 8.0);
        let mut hall = scene::Scene::room(size, 0.5);
        hall.blocks[3].glow = 1.0;
        let grid = ProbeGrid::new(size, 2.0).expect("the box is in range");
        let capture = |probe: usize| (probe, hall.capture(grid.position(probe)));
        (grid, (0..grid.count()).map(capture).collect::<Vec<_>>())
    };
    let halls = COUNTS.map(captured);
    let solve = |count: usize| {
        let (grid, captures) = &halls[COUNTS.partition_point(|&other| other < count)];
        ProbeVolume::dark(*grid).update(captures, 2, &Threads, &Unwatched).expect("it solves")
    };
    row("A volume's two bounces | library", "probes", COUNTS, 1, |count| ms(|| solve(count)));
    row("A volume's tetrahedra and tiles | library", "probes", COUNTS, 1, |count| {
        let volume = solve(count);
        ms(|| (volume.tetrahedra(&Threads, &Unwatched), volume.tiles()))
    });
}

/// Directions in a spiral, evenly over the sphere.
fn directions(count: usize) -> Vec<DVec3> {
    let golden_angle = std::f64::consts::PI * (3.0 - 5f64.sqrt());
    let direction = |index: usize| {
        let y = 1.0 - (2 * index + 1) as f64 / count as f64;
        let (sin, cos) = (golden_angle * index as f64).sin_cos();
        (DVec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt()).with_y(y)
    };
    (0..count).map(direction).collect()
}

fn ground() {
    const COUNTS: [usize; 3] = [1000, 10_000, 100_000];
    let noise = Builder::from(NoiseProvider::default());
    let query = |builder: &Builder, directions: &[DVec3]| {
        sample_ground(builder, directions, MOON, &Threads, &Unwatched).expect("the ground is there")
    };
    row("Ground queries | library", "places", COUNTS, 1, |count| {
        let directions = directions(count);
        ms(|| query(&noise, &directions))
    });
    row("Edits, each made and then queried | library", "edits", COUNTS, 1, |count| {
        let directions = directions(count);
        ms(|| {
            let mut edits = Edits::default();
            for &direction in &directions {
                let crater =
                    Edit { direction, radius: 5.0, hardness: 0.5, change: Change::Raise(-1.0) };
                edits.push(crater).expect("the edit is in range");
            }
            query(&noise.clone().with_edits(edits, MOON), &directions)
        })
    });
}

fn elevation(folder: &Path) -> Outcome {
    let map = |width: usize| folder.join(format!("{width}.r16"));
    for width in WIDTHS {
        let height = |index: usize| {
            let [x, y] = [index % width, index / width].map(|along| along as f32 / width as f32);
            (3e4 + 2e4 * (90.0 * x).sin() * (70.0 * y).cos()) as u16
        };
        let bytes = (0..width * width / 2).flat_map(|index| height(index).to_le_bytes());
        std::fs::write(map(width), bytes.collect::<Vec<_>>())?;
    }
    row("An elevation file, read | library", "wide", WIDTHS, 2, |width| {
        ms(|| ovenbird::files::read_height_map(map(width)).expect("it is read"))
    });
    row("An elevation file, to 20 tiles | command", "wide", WIDTHS, 2, |width| {
        command_ms("terrain --backend cpu --depth 0 -o", &[&folder.join("tiles"), &map(width)])
    });
    Ok(())
}
