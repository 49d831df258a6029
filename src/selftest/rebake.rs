//! Rebakes, from a texture to textures.

use std::time::Duration;

use half::f16;
use wgpu::{Texture, TextureFormat};

use super::compare;
use super::lighting::{cube_source, turned};
use super::report::{Clock, Report, SelfTestError};
use super::timing::{median, median_wall_time};
use crate::environment::{
    Cube, HdrImage, Payload, Rebake, Rebaker, Settings, bake_payload, serialise_payload,
    texel_direction,
};
use crate::gpu::{Commands, Gpu, GpuError, Profiler, layered_texture};
use crate::schedule::Threads;

/// A reflection probe's size, and the default.
const TIMED_SIZES: [u32; 2] = [128, 512];

pub(super) fn test(
    gpu: &Gpu,
    panorama: &HdrImage,
    report: &mut Report,
) -> Result<(), SelfTestError> {
    for size in TIMED_SIZES {
        let name = format!("rebake at {size}");
        let rebake =
            Rebake { settings: Settings { size, ..Settings::default() }, ..Rebake::default() };
        let source = check(gpu, &cube_source(panorama, size)?, &name, &rebake, report)?;
        let (clock, time) = time(gpu, &source, &rebake)?;
        report.add_time(&name, clock, time);
    }
    let spread = Rebake { settings: turned(), format: TextureFormat::Rgba32Float, frames: 4 };
    check(
        gpu,
        &smooth_cube(spread.settings.size)?,
        "rebake, turned, over 4 frames",
        &spread,
        report,
    )?;
    Ok(())
}

/// A turned rebake cannot see the pixels, so it places its taps otherwise than a bake does. Only on a
/// smooth source is the result the same.
fn smooth_cube(size: u32) -> Result<HdrImage, SelfTestError> {
    let pixels =
        (0..6 * size.pow(2) as usize).map(|index| (texel_direction(size, index) + 1.5).into());
    Ok(HdrImage::cube(size, pixels.collect())?)
}

/// Compares a rebake with the CPU's bake, and returns the texture that it read.
fn check(
    gpu: &Gpu,
    cube: &HdrImage,
    name: &str,
    rebake: &Rebake,
    report: &mut Report,
) -> Result<Texture, SelfTestError> {
    let source = gpu.catching_errors(|| Ok::<_, GpuError>(upload(gpu, cube)))?;
    let mut rebaker = Rebaker::new(gpu, &source, rebake)?;
    run(gpu, &mut rebaker)?;
    let expected = bake_payload(cube, &rebake.settings, &Threads)?;
    report.checks.extend(compare::lighting(name, &read_results(gpu, &rebaker)?, &expected));
    Ok(source)
}

/// By the device's clock, if it has one.
fn time(gpu: &Gpu, source: &Texture, rebake: &Rebake) -> Result<(Clock, Duration), SelfTestError> {
    let Ok(profiler) = Profiler::new(gpu) else {
        let mut rebaker = Rebaker::new(gpu, source, rebake)?;
        return Ok((Clock::Wall, median_wall_time(|| run(gpu, &mut rebaker))?));
    };
    let mut rebaker = Rebaker::new(profiler.gpu(), source, rebake)?;
    let time = median(|| run(gpu, &mut rebaker).and_then(|()| Ok(profiler.take()?.elapsed)))?;
    Ok((Clock::Device, time))
}

/// Submits every frame of one bake.
fn run(gpu: &Gpu, rebaker: &mut Rebaker) -> Result<(), GpuError> {
    gpu.catching_errors(|| {
        loop {
            let mut commands = Commands::new(gpu);
            let is_last = rebaker.record(&mut commands.encoder);
            commands.submit().wait()?;
            if is_last {
                return Ok(());
            }
        }
    })
}

/// As half floats, which is what a renderer draws a probe into.
fn upload(gpu: &Gpu, cube: &HdrImage) -> Texture {
    let size =
        wgpu::Extent3d { width: cube.width(), height: cube.width(), depth_or_array_layers: 6 };
    let texture =
        gpu.device().create_texture(&layered_texture("probe", size, TextureFormat::Rgba16Float));
    let texels: Vec<_> =
        cube.pixels().iter().map(|&[r, g, b]| [r, g, b, 1.0].map(f16::from_f32)).collect();
    let layout = face_layout(size, size.width * size_of::<[f16; 4]>() as u32);
    gpu.queue().write_texture(texture.as_image_copy(), bytemuck::cast_slice(&texels), layout, size);
    texture
}

fn read_results(gpu: &Gpu, rebaker: &Rebaker) -> Result<Payload, SelfTestError> {
    let read = |texture, mip| gpu.catching_errors(|| read_cube(gpu, texture, mip));
    let specular = rebaker.specular();
    let mips = (0..specular.mip_level_count()).map(|mip| read(specular, mip));
    let mips: Vec<_> = mips.collect::<Result<_, _>>()?;
    Ok(serialise_payload(&read(rebaker.irradiance(), 0)?, &mips)?)
}

fn read_cube(gpu: &Gpu, texture: &Texture, mip_level: u32) -> Result<Cube, GpuError> {
    let size = texture.size().mip_level_size(mip_level, texture.dimension());
    let is_half = texture.format() == TextureFormat::Rgba16Float;
    let texel_bytes = if is_half { size_of::<[f16; 4]>() } else { size_of::<[f32; 4]>() };
    let row_bytes = size.width as usize * texel_bytes;
    let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
    let mut padded = vec![0; pitch * (size.height * size.depth_or_array_layers) as usize];

    let buffer = gpu.storage::<u8>("cube", padded.len());
    let mut commands = Commands::new(gpu);
    commands.encoder.copy_texture_to_buffer(
        wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: face_layout(size, pitch as u32) },
        size,
    );
    commands.read_back(&buffer, vec![&mut padded]);
    commands.submit().wait()?;

    let mut cube = Cube::new(size.width);
    let stored = padded.chunks(pitch).flat_map(|row| row[..row_bytes].chunks(texel_bytes));
    for (texel, bytes) in cube.texels_mut().iter_mut().zip(stored) {
        *texel = if is_half {
            bytemuck::pod_read_unaligned::<[f16; 4]>(bytes).map(f16::to_f32)
        } else {
            bytemuck::pod_read_unaligned(bytes)
        };
    }
    Ok(cube)
}

fn face_layout(size: wgpu::Extent3d, pitch: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(pitch),
        rows_per_image: Some(size.height),
    }
}
