//! Times the library's bake at every size, stage by stage, and the rebake.
//!
//! `cargo bench --bench stages -- PANORAMA.hdr`

#[path = "../tests/common/probe.rs"]
mod probe;
mod timing;

use ovenbird::environment::*;
use ovenbird::files::read_source;
use ovenbird::{Gpu, RowScheduler, Threads};
use rayon::prelude::*;
use timing::*;

const SPREAD: u32 = 8;

fn main() -> Outcome {
    let [panorama] = &arguments()[..] else {
        println!("stages: give a panorama, as scripts/bench does");
        return Ok(());
    };
    let (source, gpu) = (read_source(panorama)?, Gpu::new()?);
    sizes(&source, &gpu)?;
    rebakes(&source, &gpu)
}

fn bake_ms(source: &HdrImage, settings: &Settings, scheduler: &dyn RowScheduler) -> f64 {
    median_ms(|| bake_payload(source, settings, scheduler).expect("the bake runs"))
}

fn sizes(source: &HdrImage, gpu: &Gpu) -> Outcome {
    table(
        "Sizes",
        "Size | Mips | Method | CPU | Preparing | Mip 0 | Convolving | Filling the bytes | WGSL | On a new device",
    );
    let tree = [(16, 3), (64, 5), (512, 1), (512, 2), (512, 8), (2048, 10)];
    let sampled = [(16, 3), (256, 7)];
    let cases = tree
        .map(|case| (case, Method::Tree))
        .into_iter()
        .chain(sampled.map(|case| (case, Method::Sampled)));
    for ((size, mips), method) in cases {
        let settings = Settings { size, mips: Some(mips), method, ..Settings::default() };
        let prepare = || CubeBake::new(source, &settings, &Threads).expect("the bake runs");
        let (bake, mut cubes) = (prepare(), prepare().blank_cubes());
        let [mirror, convolved] = [true, false].map(|is_mirror| {
            median_ms(|| {
                let rows = face_rows(&bake, &mut cubes).into_par_iter().with_max_len(1);
                rows.filter(|row| (row.cube() == 1) == is_mirror)
                    .for_each(|mut row| bake.compute_row(&mut row))
            })
        });
        let fill = median_ms(|| {
            cubes.iter_mut().for_each(|cube| {
                cube.texels_mut().par_chunks_mut(1 << 14).for_each(|part| part.fill([1.0; 4]))
            })
        });
        let new_device = Gpu::new()?;
        let cold = seconds(|| drop(bake_payload(source, &settings, &new_device))) * 1e3;
        println!(
            "| {size} | {mips} | {method:?} | {:.1} | {:.1} | {mirror:.1} | {convolved:.1} | {fill:.2} | {:.0} | {cold:.0} |",
            bake_ms(source, &settings, &Threads),
            median_ms(prepare),
            bake_ms(source, &settings, gpu),
        );
    }
    Ok(())
}

fn rebakes(panorama: &HdrImage, gpu: &Gpu) -> Outcome {
    table(
        "Rebaking",
        "Size | Ordinary bake: CPU | WGSL | Rebake | Recording it | Longest of 8 frames | `Rebaker::new`",
    );
    for size in [32, 128, 512] {
        let (cube, texture) =
            (resample_to_cube(panorama, size, &Threads)?, probe::probe(gpu, size, 6));
        probe::fill(gpu, &texture, cube.texels());
        let source =
            HdrImage::cube(size, cube.texels().iter().map(|&[r, g, b, _]| [r, g, b]).collect())?;
        let settings = Settings { size, ..Settings::default() };
        let new =
            |frames| Rebaker::new(gpu, &texture, &Rebake { settings, frames, ..Rebake::default() });
        let (mut whole, mut spread) = (new(1)?, new(SPREAD)?);
        let rebake = median_ms(|| probe::frame(gpu, &mut whole));
        let recording = median_ms(|| {
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            whole.record(&mut encoder);
            encoder.finish()
        });
        let mut longest_frame = |_| {
            (0..SPREAD).map(|_| seconds(|| _ = probe::frame(gpu, &mut spread))).fold(0.0, f64::max)
        };
        println!(
            "| {size} | {:.1} | {:.1} | {rebake:.2} | {recording:.2} | {:.2} | {:.1} |",
            bake_ms(&source, &settings, &Threads),
            bake_ms(&source, &settings, gpu),
            median((0..7).map(&mut longest_frame).collect()) * 1e3,
            median_ms(|| new(1)),
        );
    }
    Ok(())
}
