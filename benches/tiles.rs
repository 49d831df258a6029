//! Times each builder at every tile size, through the library and the command.
//!
//! `cargo bench --bench tiles`

mod timing;

use ovenbird::files::{read_height_map, read_wgsl};
use ovenbird::terrain::*;
use ovenbird::{Gpu, RowScheduler, Threads, Unwatched};
use timing::*;

fn main() -> Outcome {
    let (gpu, folder) = (Gpu::new()?, tempfile::tempdir()?);
    let map = folder.path().join("map.png");
    let hills = |x, y| {
        image::Luma([(3e4 + 2e4 * (x as f32 * 0.031).sin() * (y as f32 * 0.047).cos()) as u16])
    };
    image::ImageBuffer::from_fn(4096, 2048, hills).save(&map)?;
    let wgsl = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/dunes.wgsl");
    let builders: [(_, &std::path::Path, Builder); 3] = [
        ("Noise", "noise".as_ref(), NoiseProvider::default().into()),
        ("Height map", &map, read_height_map(&map)?.into()),
        ("WGSL", wgsl.as_ref(), read_wgsl(wgsl)?.into()),
    ];

    table(
        "Builders",
        "Builder | `tile_res` | Chunks | Library: CPU | WGSL | Command | Writing alone",
    );
    for (name, source, builder) in builders {
        for (tile_res, depth) in [(8, 3), (64, 2), (1024, 0)] {
            let chunks: Vec<_> = ChunkId::all_at(depth).map(ChunkId::corners).collect();
            let bake = |scheduler: &dyn RowScheduler| {
                let bake = || {
                    bake_chunks(&builder, &chunks, tile_res, scheduler, &Unwatched)
                        .expect("the bake runs")
                };
                format!("{:.1}", median_ms(bake))
            };
            let (cpu, backend) =
                if builder.needs_gpu() { (String::new(), "gpu") } else { (bake(&Threads), "cpu") };
            let tiles = tempfile::tempdir()?;
            let mut command = ovenbird(&format!(
                "terrain --backend {backend} --tile-res {tile_res} --depth {depth} -o"
            ));
            command.arg(tiles.path()).arg(source);
            println!(
                "| {name} | {tile_res} | {} | {cpu} | {} | {:.0} | {:.0} |",
                chunks.len(),
                bake(&gpu),
                median_ms(|| run(&mut command)),
                write_floor(tiles.path())?.1,
            );
        }
    }
    Ok(())
}
