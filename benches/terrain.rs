//! Times normals beside a plain scalar loop, and noise beside `fastnoise-lite`.
//!
//! `cargo bench --bench terrain`

mod timing;

use std::hint::black_box;
use std::time::Instant;

use fastnoise_lite::{FastNoiseLite, FractalType};
use ovenbird::glam::Vec3;
use ovenbird::terrain::*;
use ovenbird::{Baker, Gpu, RowScheduler, Serial, Threads, Unwatched};
use timing::*;

fn main() -> Outcome {
    let gpu = Gpu::new()?;
    let noise = NoiseProvider::default();
    let builder = Builder::from(noise);
    let mut peer = FastNoiseLite::new();
    peer.set_fractal_type(Some(FractalType::FBm));
    peer.set_fractal_octaves(Some(noise.octaves as i32));
    peer.set_frequency(Some(noise.frequency));

    table(
        "Chunks",
        "`tile_res` | Batch | Normals: scalar | CPU | Ratio | WGSL | Noise: fastnoise-lite | CPU | Ratio | WGSL",
    );
    for (n, batch) in [32, 256].into_iter().flat_map(|n| [1, 10, 100, 1000].map(|batch| (n, batch)))
    {
        let chunks: Vec<_> = ChunkId::all_at(4).take(batch).map(ChunkId::corners).collect();
        let texels = batch * (n * n) as usize;
        let time = |work: &mut dyn FnMut()| {
            median_seconds((3_000_000 / texels).clamp(1, 101), work) * 1e9 / texels as f64
        };
        let bake = |scheduler: &dyn RowScheduler| {
            bake_chunks(&builder, &chunks, n, scheduler, &Unwatched).expect("the bake runs")
        };
        let surfaces = bake(&Threads);
        let jobs: Vec<_> = chunks
            .iter()
            .zip(&surfaces)
            .map(|(&corners, s)| NormalJob { corners, heights: s.heights(), supplied: None })
            .collect();
        let pack = |scheduler: &dyn RowScheduler| {
            pack_normals_batch(&jobs, n, 1.0, scheduler).expect("the bake runs")
        };
        let (ours, plain) =
            (pack(&gpu)[0][n as usize + 1], scalar_normals(&jobs[0], n as usize)[n as usize + 1]);
        assert!(
            ours.iter().zip(plain).all(|(a, b)| a.abs_diff(b) <= 1),
            "the baseline does the same job"
        );

        let normals = [
            time(&mut || {
                drop(black_box(
                    jobs.iter().map(|job| scalar_normals(job, n as usize)).collect::<Vec<_>>(),
                ))
            }),
            time(&mut || drop(black_box(pack(&Serial)))),
            time(&mut || drop(pack(&gpu))),
        ];
        let heights = |corners| {
            chunk_dirs(corners, n).map(|dirs| {
                dirs.iter().map(|d| peer.get_noise_3d(d.x, d.y, d.z)).collect::<Vec<_>>()
            })
        };
        let noises = [
            time(&mut || drop(black_box(chunks.iter().map(heights).collect::<Vec<_>>()))),
            time(&mut || drop(black_box(bake(&Serial)))),
            time(&mut || drop(bake(&gpu))),
        ];
        let columns = |[baseline, cpu, wgsl]: [f64; 3]| {
            format!("{baseline:.1} | {cpu:.2} | {:.1}x | {wgsl:.1}", baseline / cpu)
        };
        println!("| {n} | {batch} | {} | {} |", columns(normals), columns(noises));
    }

    let (baker, queue) = (Baker::with_backend(ovenbird::Backend::Gpu(gpu))?, SubmitQueue::new());
    let inbox = queue.open(256, 1000)?;
    let requests: Vec<_> =
        ChunkId::all_at(1).filter_map(|id| Request::new(inbox.tag(), id)).collect();
    let mut waits = Vec::new();
    for _ in 0..200 {
        let (requests, started) = (requests.clone(), Instant::now());
        drop(baker.bake_chunks(&builder, requests, 256, queue.clone())?);
        waits.push(started.elapsed());
    }
    waits.sort();
    println!(
        "\nSubmitting a job to a busy device: median {:.1?}, p99 {:.1?}.",
        waits[100], waits[197]
    );
    Ok(())
}

/// The construction as one would first write it, over the triangle only.
fn scalar_normals(job: &NormalJob<'_>, n: usize) -> Vec<Rgba8> {
    let [a, b, c] = job.corners.at_radius(1.0);
    let (corner, edges) = (a.as_vec3(), [b - a, c - a].map(|edge| edge.as_vec3() / n as f32));
    let mut packed = vec![[0; 4]; n * n];
    for y in 0..n {
        for x in 0..n - y {
            let at = y * n + x;
            let point = corner + edges[0] * (x as f32 + 0.5) + edges[1] * (y as f32 + 0.5);
            let direction = point.normalize();
            let tangent = |edge: Vec3, along: usize, len: usize, stride: usize| {
                let h = job.heights;
                let rise = match along {
                    _ if len < 3 => 0.0,
                    0 => (4.0 * h[at + stride] - 3.0 * h[at] - h[at + 2 * stride]) / 2.0,
                    _ if along == len - 1 => {
                        (3.0 * h[at] - 4.0 * h[at - stride] + h[at - 2 * stride]) / 2.0
                    }
                    _ => (h[at + stride] - h[at - stride]) / 2.0,
                };
                edge.reject_from_normalized(direction) * (1.0 + h[at]) / point.length()
                    + direction * rise
            };
            let normal =
                tangent(edges[0], x, n - y, 1).cross(tangent(edges[1], y, n - x, n)).normalize();
            packed[at] = normal.extend(1.0).to_array().map(|c| (c * 127.5 + 128.0) as u8);
        }
    }
    packed
}
