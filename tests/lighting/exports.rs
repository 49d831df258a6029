//! What each target's files hold. `scripts/test-engines` shows that the engines read them so.

use std::f32::consts::PI;

use ovenbird::environment::reference::{Errors, Measure};
use ovenbird::environment::*;
use ovenbird::files::*;
use ovenbird::glam::{Vec3, Vec4, vec3};
use ovenbird::{Threads, Unwatched};
use proptest::prelude::*;

use crate::common::skies::{cube, panorama, sun_at};
use crate::common::{back_ends, seeded, test_data};
use crate::{colours, difference};

const TARGETS: [Target; 8] = [
    Target::Bevy,
    Target::Three,
    Target::Filament,
    Target::Gltf,
    Target::Godot,
    Target::Ktx2,
    Target::Dds,
    Target::Exr,
];

pub fn export(target: Target, size: u32) -> Export {
    Export {
        target,
        settings: Settings { size, irradiance_size: 16, ..Settings::default() },
        ..Export::default()
    }
}

/// Those of the target's that this build has.
pub fn formats(target: Target) -> impl Iterator<Item = TexelFormat> {
    target
        .formats()
        .iter()
        .copied()
        .filter(|&format| format != TexelFormat::Uastc || cfg!(feature = "uastc"))
}

fn file_bytes(baked: &Baked) -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("file")).unwrap();
    let bytes = |file: &Encoded<'_>| {
        file.stage(&output).unwrap().commit().unwrap();
        std::fs::read(output.path()).unwrap()
    };
    baked.encode().unwrap().iter().map(bytes).collect()
}

pub fn files(export: Export, source: &HdrImage) -> Vec<CubeFile> {
    let baked = export.bake(source, &Threads, &Unwatched).unwrap();
    file_bytes(&baked).iter().map(|bytes| CubeFile::from_bytes(bytes).unwrap()).collect()
}

fn note(file: &CubeFile, key: &str) -> Vec<f32> {
    let (_, text) = file.notes.iter().find(|(own, _)| own == key).unwrap();
    text.split(' ').map(|number| number.parse().unwrap()).collect()
}

fn tolerance(format: TexelFormat) -> f32 {
    match format {
        TexelFormat::Rgba32f => 1e-6,
        TexelFormat::Rgba16f => 5e-4,
        // Half a step in each channel, where the largest has at least 256.
        TexelFormat::Rgb9e5 => 1.5 / 256.0,
        TexelFormat::Bc6h | TexelFormat::Uastc => 0.1,
        TexelFormat::Rgbd => 0.05,
    }
}

#[test]
fn each_engine_finds_a_panoramas_centre_and_right_where_its_own_loader_puts_them() {
    // Where the panorama's +X and +Z are in the cube, then the chain's length and its second roughness at 256.
    let expected = [
        (Target::Bevy, Vec3::X, Vec3::NEG_Z, 6, 0.2),
        (Target::Three, Vec3::NEG_X, Vec3::Z, 6, 0.105_573),
        (Target::Filament, Vec3::Z, Vec3::NEG_X, 5, 0.133_975),
        (Target::Gltf, Vec3::X, Vec3::Z, 6, 0.2),
        (Target::Godot, Vec3::Z, Vec3::NEG_X, 6, 0.2),
    ];
    let sources =
        [panorama(128, |direction| direction + 1.0), cube(32, |direction| direction + 1.0)];
    for (target, x, z, mips, roughness) in expected {
        assert_eq!(export(target, 256).mip_count(), mips, "{target}");
        assert!(
            (target.convention().curve.roughness(1, mips) - roughness).abs() < 1e-6,
            "{target}"
        );
        for (source, (_, scheduler)) in
            sources.iter().flat_map(|source| back_ends().into_iter().map(move |end| (source, end)))
        {
            let baked = Export { exact: true, ..export(target, 32) }
                .bake(source, scheduler, &Unwatched)
                .unwrap();
            let (view, last) = (baked.view(), baked.view().mips().len() - 1);
            for (in_cube, in_source) in [(x, Vec3::X), (Vec3::Y, Vec3::Y), (z, Vec3::Z)] {
                assert!(
                    view.mips()[0].sample(in_cube).abs_diff_eq(in_source + 1.0, 0.01),
                    "{target}"
                );
                let diffuse = in_source * 2.0 / 3.0 + 1.0;
                assert!(view.mips()[last].sample(in_cube).abs_diff_eq(diffuse, 0.05), "{target}");
                assert!(
                    (view.irradiance().sample(in_cube) / PI).abs_diff_eq(diffuse, 0.01),
                    "{target}"
                );
                assert!(
                    baked
                        .harmonics()
                        .diffuse(in_cube * target.convention().lookup)
                        .abs_diff_eq(diffuse, 0.002)
                );
            }
        }
    }
}

#[test]
fn a_quadratic_chain_is_baked_at_its_own_roughnesses() {
    let mut sources = vec![panorama(1024, sun_at(vec3(0.4, 0.5, -0.7)))];
    sources.extend(
        test_data("panoramas")
            .map(|folder| read_source(folder.join("rooitou_park_1k.hdr")).unwrap()),
    );
    for (source, size) in sources.iter().zip([128, 512]) {
        for (name, scheduler) in back_ends() {
            let baked = Export { exact: true, ..export(Target::Filament, size) }
                .bake(source, scheduler, &Unwatched)
                .unwrap();
            let view = baked.view();
            let last = view.mips().len() as f32 - 1.0;
            let levels: Vec<_> = (0u8..)
                .zip(view.mips())
                .skip(1)
                .map(|(mip, &cube)| (cube, 1.0 - (1.0 - f32::from(mip) / last).sqrt()))
                .collect();
            let measure = Measure { rotation_degrees: -90.0, texels: 200, ..Measure::default() };
            let (worst, limits) =
                (Errors::worst(measure.rough_mips(source, &levels).unwrap()), Errors::LIMITS);
            assert!(
                worst.mean < limits.mean && worst.p99 < limits.p99 && worst.max < limits.max,
                "{name}: {worst:?}"
            );
        }
    }
}

#[test]
fn under_a_uniform_sky_every_texel_of_every_file_is_that_sky() {
    let colour = vec3(0.3, 0.5, 0.7);
    for target in TARGETS {
        for format in formats(target) {
            for file in files(
                Export { format: Some(format), ..export(target, 16) },
                &panorama(32, |_| colour),
            ) {
                assert_eq!(file.format, format);
                for level in &file.levels {
                    let (_, max) = difference(level.view(), std::iter::repeat(colour));
                    assert!(max < tolerance(format).clamp(1e-5, 0.01), "{target} {format}: {max}");
                }
            }
        }
    }
}

#[test]
fn every_container_gives_back_the_bake() {
    let source = sky(256).unwrap().exposed(-2.0).unwrap();
    for target in TARGETS {
        for (format, zstd) in formats(target).flat_map(|format| [(format, None), (format, Some(3))])
        {
            let export = Export { format: Some(format), zstd, ..export(target, 32) };
            let Ok(baked) = export.bake(&source, &Threads, &Unwatched) else {
                assert_eq!(export.check(), Err(ExportError::NoZstd(target)));
                continue;
            };
            let chain = &files(export, &source)[0];
            assert_eq!(
                chain.levels.len() as u32,
                if target == Target::Godot { 6 } else { export.mip_count() }
            );
            for (got, expected) in chain.levels.iter().zip(baked.view().mips()) {
                let (mean, max) = difference(got.view(), colours(*expected));
                let error = if matches!(format, TexelFormat::Bc6h | TexelFormat::Uastc) {
                    mean
                } else {
                    max
                };
                assert!(error < tolerance(format), "{target} {format}: {error}");
            }
        }
    }
}

#[test]
fn another_dds_reader_returns_our_texels() {
    let source = sky(256).unwrap();
    for (target, &format) in [Target::Godot, Target::Dds]
        .into_iter()
        .flat_map(|target| target.formats().iter().map(move |format| (target, format)))
    {
        let baked = Export { format: Some(format), ..export(target, 16) }
            .bake(&source, &Threads, &Unwatched)
            .unwrap();
        for bytes in file_bytes(&baked) {
            let (ours, mut decoder) =
                (CubeFile::from_bytes(&bytes).unwrap(), dds::Decoder::new(&bytes[..]).unwrap());
            assert!(decoder.header().is_cube_map());
            // The pixel format is DDPF_FOURCC alone, with no bit count.
            assert_eq!(bytes[80..92], *b"\x04\0\0\0DX10\0\0\0\0");
            for (face, level) in
                (0..6).flat_map(|face| ours.levels.iter().map(move |level| (face, level)))
            {
                let area = level.size().pow(2) as usize;
                let mut texels = vec![[0f32; 4]; area];
                let size = dds::Size::new(level.size(), level.size());
                let view = dds::ImageViewMut::new(
                    bytemuck::cast_slice_mut(&mut texels),
                    size,
                    dds::ColorFormat::RGBA_F32,
                );
                decoder.read_surface(view.unwrap()).unwrap();
                assert_eq!(texels, level.texels()[face * area..][..area], "{target} {format}");
            }
            assert!(decoder.is_done());
        }
    }
}

#[test]
fn a_small_file_that_claims_a_huge_cube_is_refused() {
    // Where each header has its width and its height.
    for (target, at) in
        [(Target::Gltf, 20), (Target::Bevy, 20), (Target::Filament, 36), (Target::Dds, 12)]
    {
        let baked = export(target, 16).bake(&cube(1, Vec3::abs), &Threads, &Unwatched).unwrap();
        let mut bytes = file_bytes(&baked).remove(0);
        for size in [2048u32, 1 << 31] {
            bytes[at..at + 8].copy_from_slice(&[size.to_le_bytes(); 2].concat());
            let refusal = CubeFile::from_bytes(&bytes).unwrap_err().to_string();
            assert!(
                refusal.contains("truncated") || refusal.contains("up to 2048"),
                "{target}: {refusal}"
            );
        }
    }
}

#[test]
fn a_ktx2_descriptor_with_blocks_of_256_texels_does_not_panic() {
    let baked = export(Target::Gltf, 16).bake(&cube(1, Vec3::abs), &Threads, &Unwatched).unwrap();
    let mut bytes = file_bytes(&baked).remove(0);
    let (whole, descriptor) = (CubeFile::from_bytes(&bytes).unwrap(), usize::from(bytes[48]));
    bytes[descriptor + 16] = 255;
    assert_eq!(CubeFile::from_bytes(&bytes).unwrap(), whole);
}

#[test]
fn an_exr_output_is_a_source_again() {
    let folder = tempfile::tempdir().unwrap();
    let baked = export(Target::Exr, 16).bake(&sky(64).unwrap(), &Threads, &Unwatched).unwrap();
    std::fs::write(folder.path().join("a.exr"), &file_bytes(&baked)[0]).unwrap();
    let again = read_source(folder.path().join("a.exr")).unwrap();
    assert!(
        again.pixels().iter().map(|&pixel| Vec3::from(pixel)).eq(colours(baked.view().mips()[0]))
    );
}

#[test]
fn harmonics_have_their_closed_forms_in_filaments_order() {
    let basis =
        |Vec3 { x, y, z }| [1.0, y, z, x, y * x, y * z, 3.0 * z * z - 1.0, z * x, x * x - y * y];
    let weights = [3.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.25, 0.7, 0.35];
    let lobe = [1.0, 2.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0, 0.25, 0.25, 0.25, 0.25, 0.25];
    let norms = [
        0.282_095, 0.488_603, 0.488_603, 0.488_603, 1.092_548, 1.092_548, 0.315_392, 1.092_548,
        0.546_274,
    ];
    let source = panorama(256, |d| {
        vec3(1.0, 2.0, 0.5) * basis(d).iter().zip(weights).map(|(b, w)| b * w).sum::<f32>()
    });
    let mut export = export(Target::Filament, 32);
    export.settings.rotation_degrees = 90.0;
    let (text, baked) = (
        note(&files(export, &source)[0], "sh"),
        export.bake(&source, &Threads, &Unwatched).unwrap(),
    );
    assert_eq!(text.len(), 27);
    for i in 0..9 {
        let expected = vec3(1.0, 2.0, 0.5) * weights[i];
        assert!(
            Vec3::from_slice(&text[3 * i..]).abs_diff_eq(expected * lobe[i], 3e-3),
            "{i}: {text:?}"
        );
        assert!((baked.harmonics().radiance()[i] * norms[i]).abs_diff_eq(expected, 0.012), "{i}");
    }
}

#[test]
fn what_a_target_cannot_load_is_refused() {
    let refused = |export: Export| export.check().unwrap_err().to_string();
    assert!(
        refused(Export { format: Some(TexelFormat::Bc6h), ..export(Target::Exr, 16) })
            .contains("rgba32f, rgba16f")
    );
    assert!(refused(Export { zstd: Some(23), ..export(Target::Bevy, 16) }).contains("0 to 22"));
    let mut three = export(Target::Three, 16);
    three.settings.mips = Some(1);
    assert_eq!(three.check(), Err(ExportError::OneMip(Target::Three)));
}

#[test]
fn the_manual_has_each_printed_recipe_and_a_name_stays_text() {
    for target in &TARGETS[..5] {
        let export = Export { target: *target, ..Export::default() };
        assert!(
            concat!(include_str!("../../docs/engines.md"), include_str!("../../docs/web.md"))
                .contains(&export.snippet("park").unwrap()),
            "{target}"
        );
        assert_eq!(export.snippet("a\"\\\n#é"), export.snippet("a____é"));
    }
}

#[test]
fn a_mirrored_source_has_its_z_negated() {
    let flip = vec3(1.0, 1.0, -1.0);
    for make in [
        |radiance: &dyn Fn(Vec3) -> Vec3| panorama(12, radiance),
        |radiance: &dyn Fn(Vec3) -> Vec3| cube(5, radiance),
    ] {
        let (got, expected) = (make(&|d| d + 1.0).mirrored(), make(&|d| d * flip + 1.0));
        assert!(
            got.pixels()
                .iter()
                .zip(expected.pixels())
                .all(|(&a, &b)| Vec3::from(a).abs_diff_eq(b.into(), 1e-5))
        );
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_colour_stays_finite_and_keeps_its_hue(
        hue in prop::array::uniform3(0.2f32..1.0),
        stops in -10.0f32..90.0,
        format in prop::sample::select(formats(Target::Ktx2).collect::<Vec<_>>()),
    ) {
        let colour = Vec3::from(hue) * stops.exp2();
        let expected = colour * (format.brightest() / colour.max_element()).min(1.0);
        for file in files(Export { format: Some(format), ..export(Target::Ktx2, 16) }, &cube(16, |_| colour)) {
            let got = Vec4::from(file.levels[0].texels()[7]).truncate();
            prop_assert!((got - expected).abs().max_element() <= expected.max_element() * tolerance(format).clamp(1e-5, 0.01), "{got} {expected}");
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_read(
        target in prop::sample::select(&TARGETS[..]),
        damage in prop::collection::vec((0usize..400, any::<u8>()), 1..4),
        cut in 1usize..3000,
    ) {
        let mut bytes = file_bytes(&export(target, 16).bake(&cube(1, Vec3::abs), &Threads, &Unwatched).unwrap()).remove(0);
        prop_assert!(CubeFile::from_bytes(&bytes[..bytes.len().saturating_sub(cut)]).is_err());
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        drop(CubeFile::from_bytes(&bytes));
    }
}
