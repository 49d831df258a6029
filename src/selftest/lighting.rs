//! Lighting bakes, from memory to memory.

use std::time::Instant;

use half::f16;

use super::compare;
use super::report::{Clock, Report, SelfTestError};
use super::timing::median_wall_time;
use crate::environment::{HdrImage, Method, Settings, bake_payload, resample_to_cube};
use crate::gpu::Gpu;
use crate::schedule::Threads;

/// Small settings that resample, since 30° lines no face up with another.
pub(super) fn turned() -> Settings {
    Settings { size: 64, irradiance_size: 8, rotation_degrees: 30.0, ..Settings::default() }
}

pub(super) fn test(
    gpu: &Gpu,
    panorama: &HdrImage,
    report: &mut Report,
) -> Result<(), SelfTestError> {
    let bake_default = || bake_payload(panorama, &Settings::default(), gpu);
    let started = Instant::now();
    bake_default()?;
    report.add_time("the default bake, with compiling", Clock::Wall, started.elapsed());
    report.add_time("the default bake", Clock::Wall, median_wall_time(bake_default)?);
    let on_cpu = median_wall_time(|| bake_payload(panorama, &Settings::default(), &Threads))?;
    report.add_time("the default bake, on the CPU", Clock::Wall, on_cpu);

    let cube = cube_source(panorama, turned().size)?;
    let sampled = Settings { method: Method::Sampled, samples: 256, ..turned() };
    for (name, source, settings) in [
        ("tree, from a panorama", panorama, Settings::default()),
        ("tree, from a turned cube", &cube, turned()),
        ("sampled, from a panorama", panorama, Settings { rotation_degrees: 0.0, ..sampled }),
        ("sampled, from a turned cube", &cube, sampled),
    ] {
        let got = bake_payload(source, &settings, gpu)?;
        let expected = bake_payload(source, &settings, &Threads)?;
        report.checks.extend(compare::lighting(name, &got, &expected));
    }
    Ok(())
}

/// The panorama as a cube, with values that a texture of half floats holds exactly.
pub(super) fn cube_source(panorama: &HdrImage, size: u32) -> Result<HdrImage, SelfTestError> {
    let cube = resample_to_cube(panorama, size, &Threads)?;
    let round = |value: f32| f16::from_f32(value).min(f16::MAX).to_f32();
    let pixels = cube.texels().iter().map(|&[r, g, b, _]| [r, g, b].map(round));
    Ok(HdrImage::cube(size, pixels.collect())?)
}
