//! Chunks from each kind of builder, and normals.

use glam::{Vec3, vec3};

use super::compare;
use super::report::{Clock, Report, SelfTestError};
use super::timing::median_wall_time;
use crate::gpu::Gpu;
use crate::schedule::{RowScheduler, Threads, Unwatched};
use crate::terrain::{
    Builder, ChunkId, ColorMap, Corners, HeightMap, NoiseProvider, NormalJob, Rgba8, Surface,
    TerrainError, WgslBuilder, bake_chunks, chunk_dirs, pack_normals_batch,
};

// The command's default tiles, over a whole planet of 80 chunks.
const TILE_RES: u32 = 64;
const DEPTH: u8 = 1;

const NORMALS: &str = "normal, steps of 255";

/// A user's WGSL has no CPU form, so its height is the simplest that has a slope: `TILT · dir`.
const TILT: Vec3 = vec3(0.3, -0.2, 0.4);

pub(super) fn test(gpu: &Gpu, report: &mut Report) -> Result<(), SelfTestError> {
    let chunks: Vec<_> = ChunkId::all_at(DEPTH).map(ChunkId::corners).collect();
    test_builder(gpu, "noise", &NoiseProvider::default().into(), &chunks, report)?;
    test_builder(gpu, "height-map", &rolling_map()?.into(), &chunks, report)?;
    test_wgsl(gpu, &chunks, report)?;
    test_normals(gpu, &chunks, report)
}

fn test_builder(
    gpu: &Gpu,
    kind: &str,
    builder: &Builder,
    chunks: &[Corners],
    report: &mut Report,
) -> Result<(), SelfTestError> {
    let name = format!("{kind} chunks");
    let got = bake_and_time(gpu, &name, builder, chunks, report)?;
    let expected = bake_chunks(builder, chunks, TILE_RES, &Threads, &Unwatched)?;
    let colors =
        |surfaces| [join(surfaces, Surface::colors), join(surfaces, Surface::srgb_colors)].concat();
    report.checks.extend([
        compare::heights(&name, &join(&got, Surface::heights), &join(&expected, Surface::heights)),
        compare::bytes(&name, "colour, steps of 255", &colors(&got), &colors(&expected)),
        compare::bytes(&name, NORMALS, &join(&got, normals), &join(&expected, normals)),
    ]);
    Ok(())
}

fn test_wgsl(gpu: &Gpu, chunks: &[Corners], report: &mut Report) -> Result<(), SelfTestError> {
    let name = "WGSL chunks";
    let Vec3 { x, y, z } = TILT;
    let code = format!("fn height(dir: vec3f) -> f32 {{ return dot(dir, vec3({x}, {y}, {z})); }}");
    let got = bake_and_time(gpu, name, &WgslBuilder::new(&code)?.into(), chunks, report)?;
    let tilted = Tilted::over(chunks)?;
    let expected_normals = tilted.pack(chunks, true, &Threads)?;
    report.checks.extend([
        compare::heights(name, &join(&got, Surface::heights), &tilted.heights),
        compare::bytes(name, NORMALS, &join(&got, normals), &expected_normals),
    ]);
    Ok(())
}

fn test_normals(gpu: &Gpu, chunks: &[Corners], report: &mut Report) -> Result<(), SelfTestError> {
    let tilted = Tilted::over(chunks)?;
    for (name, is_supplied) in [("normals from heights", false), ("supplied normals", true)] {
        let got = tilted.pack(chunks, is_supplied, gpu)?;
        let expected = tilted.pack(chunks, is_supplied, &Threads)?;
        report.checks.push(compare::bytes(name, NORMALS, &got, &expected));
    }
    Ok(())
}

fn bake_and_time(
    gpu: &Gpu,
    name: &str,
    builder: &Builder,
    chunks: &[Corners],
    report: &mut Report,
) -> Result<Vec<Surface>, TerrainError> {
    let bake = || bake_chunks(builder, chunks, TILE_RES, gpu, &Unwatched);
    // The first bake compiles, so it is not timed.
    let surfaces = bake()?;
    let name = format!("{} {name} of {TILE_RES} x {TILE_RES}", chunks.len());
    report.add_time(&name, Clock::Wall, median_wall_time(bake)?);
    Ok(surfaces)
}

/// The ground of height `TILT · dir`, chunk after chunk.
struct Tilted {
    heights: Vec<f32>,
    normals: Vec<Vec3>,
}

impl Tilted {
    fn over(chunks: &[Corners]) -> Result<Self, TerrainError> {
        let directions = chunks.iter().map(|corners| chunk_dirs(corners, TILE_RES));
        let directions = directions.collect::<Result<Vec<_>, _>>()?.concat();
        // The ground (1 + h) d has its normal along (1 + h) d - ∇h, with the gradient along the sphere.
        let normal = |&d: &Vec3| d * (1.0 + TILT.dot(d)) - TILT.reject_from_normalized(d);
        Ok(Self {
            heights: directions.iter().map(|&d| TILT.dot(d)).collect(),
            normals: directions.iter().map(normal).collect(),
        })
    }

    /// Packs the exact normals if `is_supplied`, and else the differences of the heights.
    fn pack(
        &self,
        chunks: &[Corners],
        is_supplied: bool,
        scheduler: &dyn RowScheduler,
    ) -> Result<Vec<Rgba8>, TerrainError> {
        let texels = TILE_RES.pow(2) as usize;
        let arrays = self.heights.chunks(texels).zip(self.normals.chunks(texels));
        let jobs = chunks.iter().zip(arrays).map(|(&corners, (heights, normals))| NormalJob {
            corners,
            heights,
            supplied: is_supplied.then_some(normals),
        });
        Ok(pack_normals_batch(&jobs.collect::<Vec<_>>(), TILE_RES, 1.0, scheduler)?.concat())
    }
}

/// Smooth hills and colours, which meet at the date line and are level at the poles.
fn rolling_map() -> Result<HeightMap, TerrainError> {
    const WIDTH: u32 = 512;
    const HEIGHT: u32 = WIDTH / 2;
    let angle = |pixel: u32| (pixel as f32 + 0.5) * std::f32::consts::TAU / WIDTH as f32;
    let hill = |i| 0.5 + 0.5 * (5.0 * angle(i % WIDTH)).sin() * angle(i / WIDTH).sin().powi(4);
    let heights: Vec<_> = (0..WIDTH * HEIGHT).map(hill).collect();
    let color = |&height: &f32| [height, 1.0 - height, 0.5, 1.0].map(|value| (value * 255.0) as u8);
    let colors = ColorMap::new(WIDTH, HEIGHT, heights.iter().map(color).collect())?;
    Ok(HeightMap::normalised(WIDTH, HEIGHT, heights)?.with_colors(colors))
}

/// One array of each surface, end to end.
fn join<T: Copy>(surfaces: &[Surface], array: fn(&Surface) -> &[T]) -> Vec<T> {
    surfaces.iter().flat_map(array).copied().collect()
}

fn normals(surface: &Surface) -> &[Rgba8] {
    surface.normals().expect("a builder makes normals")
}
