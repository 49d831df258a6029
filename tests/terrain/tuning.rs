//! The terrain kernels as a real GPU runs them. `scripts/test-validation` picks these by name.

use ovenbird::gpu::Tuning;
use ovenbird::terrain::*;
use ovenbird::{RowScheduler, Threads};

use crate::builders::{TILT, bake, map};
use crate::common::gpu;
use crate::{chunk, largest_step};

#[test]
fn hardware_tuning_gives_the_cpus_chunks_and_normals() {
    let Some(gpu) = gpu() else { return };
    let gpu = gpu.clone().with_tuning(Tuning::Hardware);
    let ids = [chunk(0, 1), chunk(9, 2)];
    let tile_res = 37;
    let tilted = HeightMap::new(64, 32, map(64, |d| TILT.dot(d) as f32)).unwrap();
    for builder in [Builder::from(NoiseProvider::default()), tilted.into()] {
        let on_cpu = bake(&builder, &ids, tile_res, &Threads);
        for (expected, got) in on_cpu.iter().zip(bake(&builder, &ids, tile_res, &gpu)) {
            assert!(largest_step(expected.colors(), got.colors()) <= 1);
            assert!(largest_step(expected.normals().unwrap(), got.normals().unwrap()) <= 1);
        }
        let job =
            NormalJob { corners: ids[0].corners(), heights: on_cpu[0].heights(), supplied: None };
        let pack = |scheduler: &dyn RowScheduler| {
            pack_normals_batch(&[job], tile_res, builder.height_scale(), scheduler)
                .unwrap()
                .concat()
        };
        assert!(largest_step(&pack(&Threads), &pack(&gpu)) <= 1);
    }
}
