//! Times the command beside cmgen, whole process, and measures both against the float64 sum.
//!
//! `cargo bench --bench lighting -- PANORAMA.hdr [SIZE...]`. With `--library BACKEND SIZE` in place of
//! the sizes, it prints only the seconds of a bake through the library.

mod timing;

use std::path::Path;
use std::process::Command;

use ovenbird::environment::reference::{Errors, Measure, Screen};
use ovenbird::environment::{Convention, Cube, HdrImage, RoughnessCurve, Settings, bake_payload};
use ovenbird::files::{read_payload, read_source};
use ovenbird::{Backend, BackendChoice, Unwatched};
use timing::*;

const DIRECTIONS: usize = 600;

fn main() -> Outcome {
    let arguments = arguments();
    let Some((panorama, sizes)) = arguments.split_first() else {
        println!("lighting: give a panorama, as scripts/bench does");
        return Ok(());
    };
    let source = read_source(panorama)?;
    if let [flag, backend, size] = sizes
        && flag == "--library"
    {
        let backend = Backend::open(clap::ValueEnum::from_str(backend, true)?)?;
        println!("{}", library_seconds(&source, size.parse()?, &backend));
        return Ok(());
    }
    let sizes = if sizes.is_empty() {
        vec![64, 128, 256, 512, 1024]
    } else {
        sizes.iter().map(|size| size.parse()).collect::<Result<_, _>>()?
    };
    let backends = [Backend::Cpu, Backend::open(BackendChoice::Gpu)?];
    println!("{}; {}", backends[0], backends[1]);
    table(
        "Against cmgen",
        "Size | Baker | Time | Against cmgen | Mean error | p99 | Max | On screen",
    );
    let screen =
        Screen::new(&Measure::default(), &source, Convention::ENVM, DIRECTIONS, &Unwatched)?;
    for size in sizes {
        let folder = tempfile::tempdir()?;
        let (peer_seconds, peer_errors) = cmgen(panorama, &source, size, folder.path())?;
        let row = |baker: &str, seconds: f64, (Errors { mean, p99, max }, shown)| {
            let errors = [mean, p99, max, shown]
                .map(|error: f64| format!("{:.2}%", error * 100.0))
                .join(" | ");
            println!(
                "| {size} | {baker} | {seconds:.3} s | {:.1}x | {errors} |",
                peer_seconds / seconds
            );
        };
        row("cmgen", peer_seconds, peer_errors);

        let errors_of = |payload: &ovenbird::environment::Payload| -> Outcome<_> {
            let baked = payload.view();
            Ok((
                Measure::default().run(&source, &baked, &Unwatched)?.worst(),
                screen.errors(&baked).overall.mean,
            ))
        };
        let baked = folder.path().join("out.envm");
        let ours = |options: &str, runs, cached: bool| -> Outcome {
            let mut command = ovenbird(&format!("env --size {size} {options} -o"));
            command.arg(&baked).arg(panorama);
            let mut fresh_caches = (0..)
                .map(|run| folder.path().join(format!("cache {run}")))
                .take(if cached { 0 } else { runs });
            let seconds = median_seconds(runs, || {
                run(command.envs(fresh_caches.next().map(|cache| ("MESA_SHADER_CACHE_DIR", cache))));
            });
            row(
                &format!("`{options}`{}", if cached { "" } else { ", first run" }),
                seconds,
                errors_of(&read_payload(&baked)?)?,
            );
            Ok(())
        };
        ours("--backend cpu", 41, true)?;
        ours("--backend gpu", 9, true)?;
        if size == Settings::default().size {
            ours("--backend gpu", 5, false)?;
            ours("--backend auto", 41, true)?;
            ours("--backend cpu --method sampled", 3, true)?;
            for (name, backend) in ["cpu", "gpu"].into_iter().zip(&backends) {
                let bake = || bake_payload(&source, &Settings::default(), backend.scheduler());
                let seconds = library_seconds(&source, size, backend);
                row(&format!("library, {name}, no files"), seconds, errors_of(&bake()?)?);
            }
        }
    }
    Ok(())
}

fn library_seconds(source: &HdrImage, size: u32, backend: &Backend) -> f64 {
    let settings = Settings { size, ..Settings::default() };
    median_ms(|| bake_payload(source, &settings, backend.scheduler()).expect("the bake runs")) / 1e3
}

/// cmgen's time for a chain and an irradiance cube, the errors of its worst rough mip, and its error on screen.
fn cmgen(
    panorama: &str,
    source: &HdrImage,
    size: u32,
    folder: &Path,
) -> Outcome<(f64, (Errors, f64))> {
    let seconds = median_seconds(1, || {
        for (size, output) in [(size, "--ibl-ld=out"), (32, "--ibl-irradiance=out")] {
            let mut command = Command::new("cmgen");
            run(command
                .args(["-q", "-s", &size.to_string(), "-f", "psd", "-c", "32", output, panorama])
                .current_dir(folder));
        }
    });
    let files = folder.join("out").join(Path::new(panorama).file_stem().ok_or("no file name")?);
    let count = (0..).take_while(|mip| files.join(format!("m{mip}_px.psd")).exists()).count();
    let mips =
        (0..count).map(|mip| cmgen_mip(&files, mip, size >> mip)).collect::<Outcome<Vec<_>>>()?;
    let roughness = |mip: usize| 1.0 - (1.0 - mip as f32 / (count - 1) as f32).sqrt();
    let levels: Vec<_> =
        (1..).zip(&mips[1..]).map(|(mip, cube)| (cube.view(), roughness(mip))).collect();
    // Its panorama has +Z at the centre.
    let measure = Measure { rotation_degrees: -90.0, ..Measure::default() };
    let errors = Errors::worst(measure.rough_mips(source, &levels)?);
    let shown = Screen::new(&measure, source, Convention::ENVM, DIRECTIONS, &Unwatched)?.errors_by(
        |direction, roughness| {
            let level = RoughnessCurve::Quadratic.along(roughness) * (count - 1) as f32;
            let read = |mip: f32| mips[mip as usize].view().sample(direction);
            read(level.floor()).lerp(read(level.ceil()), level.fract())
        },
    );
    Ok((seconds, (errors, shown.overall.mean)))
}

/// Each face is a PSD file that ends with its R, G and B planes as big-endian floats.
fn cmgen_mip(files: &Path, mip: usize, size: u32) -> Outcome<Cube> {
    let (mut cube, area) = (Cube::new(size), (size * size) as usize);
    for (face, texels) in
        ["px", "nx", "py", "ny", "pz", "nz"].into_iter().zip(cube.texels_mut().chunks_mut(area))
    {
        let bytes = std::fs::read(files.join(format!("m{mip}_{face}.psd")))?;
        for (index, value) in bytes[bytes.len() - 12 * area..].as_chunks().0.iter().enumerate() {
            texels[index % area][index / area] = f32::from_be_bytes(*value);
        }
    }
    Ok(cube)
}
