//! From a texture to textures.

use ovenbird::environment::reference::Measure;
use ovenbird::environment::*;
use ovenbird::glam::{Vec3, vec3};
use ovenbird::{Gpu, Unwatched};
use wgpu::TextureFormat::{Rgba8Unorm, Rgba16Float, Rgba32Float};

use crate::common::energy::{cube_energy, source_energy};
use crate::common::probe::{fill, frame, probe};
use crate::common::skies::{cube, disc, dusk, lamps, sun_at};
use crate::common::{gpu, own_device};
use crate::{colours, difference, sized};

fn draw(gpu: &Gpu, texture: &wgpu::Texture, pixels: &[[f32; 3]]) {
    fill(gpu, texture, &pixels.iter().map(|&[r, g, b]| [r, g, b, 0.5]).collect::<Vec<_>>());
}

fn read(gpu: &Gpu, texture: &wgpu::Texture, mip: u32) -> Cube {
    let extent = texture.size().mip_level_size(mip, texture.dimension());
    let row = extent.width * texture.format().block_copy_size(None).unwrap();
    let pitch = row.next_multiple_of(256);
    let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(6 * pitch * extent.height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(pitch),
        rows_per_image: Some(extent.height),
    };
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        wgpu::TexelCopyTextureInfo { mip_level: mip, ..texture.as_image_copy() },
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        extent,
    );
    gpu.queue().submit([encoder.finish()]);
    let (mapped, is_mapped) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| mapped.send(result).unwrap());
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    is_mapped.recv().unwrap().unwrap();
    let view = buffer.get_mapped_range(..).unwrap();
    let bytes: Vec<u8> =
        view.chunks(pitch as usize).flat_map(|line| &line[..row as usize]).copied().collect();
    let values: Vec<f32> = match texture.format() {
        Rgba16Float => bytes
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| half::f16::from_le_bytes(bytes).to_f32())
            .collect(),
        _ => bytemuck::pod_collect_to_vec(&bytes),
    };
    let mut cube = Cube::new(extent.width);
    cube.texels_mut().as_flattened_mut().copy_from_slice(&values);
    cube
}

fn result(gpu: &Gpu, rebaker: &Rebaker) -> Payload {
    let mips =
        (0..rebaker.specular().mip_level_count()).map(|mip| read(gpu, rebaker.specular(), mip));
    serialise_payload(&read(gpu, rebaker.irradiance(), 0), &mips.collect::<Vec<_>>()).unwrap()
}

fn exact(settings: Settings, frames: u32) -> Rebake {
    Rebake { settings, format: Rgba32Float, frames }
}

#[test]
fn it_matches_the_ordinary_bake_and_the_float64_sum() {
    let Some(gpu) = gpu() else { return };
    let tree = |size| sized(size, Method::Tree);
    let sunlit = sun_at(vec3(0.2, 0.5, -1.0));
    for (source, settings, frames) in [
        (cube(128, lamps), tree(128), 1),
        (cube(512, &sunlit), Settings::default(), 7),
        // In two bands, and by way of a larger cube.
        (cube(768, lamps), tree(16), 3),
        (cube(100, lamps), Settings { rotation_degrees: 33.0, clamp: 50.0, ..tree(64) }, 64),
    ] {
        let texture = probe(gpu, source.width(), 6);
        let mut rebaker = Rebaker::new(gpu, &texture, &exact(settings, frames)).unwrap();
        // The second bake must owe nothing to the first.
        for image in [&cube(source.width(), |d| d.abs() * 1e4), &source] {
            draw(gpu, &texture, image.pixels());
            while !frame(gpu, &mut rebaker) {}
        }
        let (got, ordinary) =
            (result(gpu, &rebaker), bake_payload(&source, &settings, gpu).unwrap());
        for ((name, got), (_, ordinary)) in
            got.view().named_cubes().zip(ordinary.view().named_cubes())
        {
            let (mean, max) = difference(got, colours(ordinary));
            assert!(mean < 1e-3 && max < 0.03, "{name} of {settings:?}: mean {mean}, max {max}");
        }
        let Settings { clamp, rotation_degrees, .. } = settings;
        let measure = Measure { texels: 200, clamp, rotation_degrees, ..Measure::default() };
        let report = measure.run(&source, &got.view(), &Unwatched).unwrap();
        assert!(report.passes(1.0), "{settings:?}: {report:#?}");
    }
}

#[test]
fn a_spread_bake_shows_one_moment_and_allocates_nothing() {
    let Some((device, queue)) = own_device() else { return };
    let (gpu, settings) = (Gpu::from_device(device, queue), sized(64, Method::Tree));
    let texture = probe(&gpu, 64, 6);
    let [mut whole, mut spread] =
        [1, 5].map(|frames| Rebaker::new(&gpu, &texture, &exact(settings, frames)).unwrap());
    draw(&gpu, &texture, cube(64, dusk).pixels());
    assert!(frame(&gpu, &mut whole) && !frame(&gpu, &mut spread));
    draw(&gpu, &texture, cube(64, lamps).pixels());
    for _ in 0..3 {
        assert!(!frame(&gpu, &mut spread));
        assert!(read(&gpu, spread.specular(), 0).texels().iter().all(|texel| texel[0] == 0.0));
    }
    assert!(frame(&gpu, &mut spread));
    assert!(result(&gpu, &spread) == result(&gpu, &whole));

    // Counted while the frames are still in the queue. Not every back end keeps a count.
    let allocations =
        || gpu.device().generate_allocator_report().map(|report| report.allocations.len());
    frame(&gpu, &mut whole);
    let (before, mut encoder) =
        (allocations(), gpu.device().create_command_encoder(&Default::default()));
    assert_eq!((0..10).filter(|_| spread.record(&mut encoder)).count(), 2);
    gpu.queue().submit([encoder.finish()]);
    assert_eq!(allocations(), before);
}

#[test]
fn half_floats_stay_finite_and_keep_a_suns_light() {
    let Some(gpu) = gpu() else { return };
    let mut pixels = cube(32, dusk).pixels().to_vec();
    pixels[..2].copy_from_slice(&[[4e5, 2e5, 1e5], [f32::NAN, -3.0, f32::INFINITY]]);
    let texture = probe(gpu, 32, 6);
    draw(gpu, &texture, &pixels);
    let [half, float] = [Rgba16Float, Rgba32Float].map(|format| {
        let rebake = Rebake { settings: sized(32, Method::Tree), format, frames: 1 };
        let mut rebaker = Rebaker::new(gpu, &texture, &rebake).unwrap();
        frame(gpu, &mut rebaker);
        result(gpu, &rebaker)
    });
    half.view().check_values().unwrap();
    let [kept, whole] = [&half, &float].map(|baked| cube_energy(baked.view().mips()[0]));
    assert!(((kept - whole) / whole).abs().max_element() < 0.01, "{kept} of {whole}");
    for (half, float) in half.view().mips().iter().zip(float.view().mips()).skip(1) {
        assert!(difference(*half, colours(*float)).1 < 1e-3);
    }
}

#[test]
fn a_sun_of_600_000_keeps_its_energy_and_its_direction_bake_after_bake() {
    let Some(gpu) = gpu() else { return };
    let texture = probe(gpu, 256, 6);
    let settings = Settings { size: 256, mips: Some(1), irradiance_size: 8, ..Settings::default() };
    let mut rebaker =
        Rebaker::new(gpu, &texture, &Rebake { settings, format: Rgba16Float, frames: 1 }).unwrap();
    let faces = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    for sun in faces.map(|face| face + vec3(0.2, 0.4, 0.3)).into_iter().chain([Vec3::ONE]) {
        let source = cube(256, |direction| {
            dusk(direction) + vec3(6e5, 4e5, 2e5) * disc(direction, sun, 0.7)
        });
        draw(gpu, &texture, source.pixels());
        frame(gpu, &mut rebaker);
        let mirror = read(gpu, rebaker.specular(), 0);
        let kept = cube_energy(mirror.view()) / source_energy(&source);
        assert!((kept - 1.0).abs().max_element() < 0.01, "{sun}: {kept}");
        let lit = colours(mirror.view()).enumerate().filter(|(_, colour)| colour.x > 1.0);
        let centre: Vec3 = lit.map(|(index, colour)| texel_direction(256, index) * colour.x).sum();
        assert!(centre.angle_between(sun).to_degrees() < 0.25, "{sun}: {centre}");
    }
}

#[test]
fn what_it_cannot_do_is_refused_by_name() {
    let Some(gpu) = gpu() else { return };
    let good = exact(sized(16, Method::Tree), 1);
    for (layers, rebake, named) in [
        (5, good, "16 x 16 x 5"),
        (6, Rebake { format: Rgba8Unorm, ..good }, "Rgba8Unorm"),
        (6, Rebake { frames: 0, ..good }, "1 to 64"),
        (6, exact(sized(16, Method::Sampled), 1), "only Tree"),
        (6, exact(sized(17, Method::Tree), 1), "power of two"),
    ] {
        let refusal = Rebaker::new(gpu, &probe(gpu, 16, layers), &rebake).unwrap_err().to_string();
        assert!(refusal.contains(named), "{refusal}");
    }
}

/// A cube that a rebake can write and a test can read.
fn target(gpu: &Gpu, size: u32, mip_level_count: u32) -> wgpu::Texture {
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size, height: size, depth_or_array_layers: 6 },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Rgba32Float,
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

#[test]
fn hardware_tuning_serves_many_sources_into_the_callers_textures() {
    let Some(gpu) = gpu() else { return };
    let gpu = &gpu.clone().with_tuning(ovenbird::gpu::Tuning::Hardware);
    let convention = Convention {
        curve: RoughnessCurve::Quadratic,
        lookup: vec3(-1.0, 1.0, 1.0),
        diffuse: Diffuse::Radiance,
        turn_degrees: 90.0,
    };
    let settings = Settings { convention, ..sized(32, Method::Tree) };
    let skies = [cube(32, dusk), cube(32, lamps)];
    let sets = [0, 1]
        .map(|_| [probe(gpu, 32, 6), target(gpu, 32, settings.mip_count()), target(gpu, 16, 1)]);
    let [first, second] = [0, 1].map(|set| {
        let [source, specular, irradiance] = &sets[set];
        draw(gpu, source, skies[set].pixels());
        RebakeTextures { source, specular, irradiance }
    });

    let mut rebaker = Rebaker::with_textures(gpu, first, &exact(settings, 3)).unwrap();
    let first_slot = rebaker.selected();
    let second_slot = rebaker.add(second).unwrap();
    // The bake that is under way stays that of the first source.
    assert!(!frame(gpu, &mut rebaker));
    rebaker.select(second_slot).unwrap();
    assert_eq!((0..5).filter(|_| frame(gpu, &mut rebaker)).count(), 2);
    for (textures, sky) in [first, second].iter().zip(&skies) {
        let expected = bake_payload(sky, &settings, &ovenbird::Threads).unwrap();
        let mips = (0..settings.mip_count()).map(|mip| read(gpu, textures.specular, mip));
        let cubes = [read(gpu, textures.irradiance, 0)].into_iter().chain(mips);
        for (got, (name, expected)) in cubes.zip(expected.view().named_cubes()) {
            let (mean, max) = difference(got.view(), colours(expected));
            assert!(mean < 1e-3 && max < 0.03, "{name}: mean {mean}, max {max}");
        }
    }

    assert!(!rebaker.remove(second_slot) && rebaker.remove(first_slot));
    assert!(matches!(rebaker.select(first_slot), Err(EnvError::RebakeSlot)));
    let too_small = rebaker
        .add(RebakeTextures { specular: &target(gpu, 16, 3), ..first })
        .unwrap_err()
        .to_string();
    assert!(
        too_small.contains("specular") && too_small.contains("16") && too_small.contains("32"),
        "{too_small}"
    );
    let too_many_mips = rebaker
        .add(RebakeTextures { specular: &target(gpu, 32, 6), ..first })
        .unwrap_err()
        .to_string();
    assert!(
        too_many_mips.contains("mip count 6") && too_many_mips.contains("mip count 3"),
        "{too_many_mips}"
    );
}
