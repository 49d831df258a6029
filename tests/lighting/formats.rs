//! TIFF, WebP and other tools' cube maps.

use dds::Format;
use half::f16;
use image::RgbImage;
use ovenbird::environment::{HdrImage, sky};
use ovenbird::files::*;
use ovenbird::glam::Vec3;
use ovenbird::{Threads, Unwatched};
use proptest::prelude::*;
use tiff::encoder::colortype::*;
use tiff::encoder::{Compression, DeflateLevel};

use crate::common::pictures::*;
use crate::common::seeded;
use crate::common::skies::cube;

#[track_caller]
fn assert_close(got: &HdrImage, expected: impl Iterator<Item = Vec3>, tolerance: f32) {
    let errors: Vec<_> = got
        .pixels()
        .iter()
        .zip(expected)
        .map(|(&got, expected)| (Vec3::from(got) - expected).abs().max_element())
        .collect();
    assert!(
        errors.len() == got.pixels().len() && errors.iter().all(|&error| error <= tolerance),
        "{errors:?}"
    );
}

fn colours(image: &HdrImage) -> impl Iterator<Item = Vec3> {
    image.pixels().iter().map(|&pixel| pixel.into())
}

fn photograph() -> RgbImage {
    RgbImage::from_fn(32, 16, |x, y| [(x * y) as u8, (8 * x) as u8, 9].into())
}

#[test]
fn tiff_and_webp_hold_what_png_does() {
    let picture = photograph();
    let expected = read(&encode_png(&picture).unwrap()).unwrap().image;
    let with_alpha: Vec<_> = picture
        .pixels()
        .flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255].map(|code| u16::from(code) * 257))
        .collect();
    let doubles: Vec<_> =
        expected.pixels().as_flattened().iter().map(|&value| f64::from(value)).collect();
    for bytes in [
        webp(&picture, None),
        tiff::<RGB8>((32, 16), &picture, Compression::Packbits, None),
        tiff::<RGBA16>((32, 16), &with_alpha, Compression::Lzw, None),
        tiff::<RGB32Float>(
            (32, 16),
            expected.pixels().as_flattened(),
            Compression::Deflate(DeflateLevel::Fast),
            None,
        ),
        tiff::<RGB64Float>((32, 16), &doubles, Compression::Uncompressed, None),
    ] {
        assert_close(&read(&bytes).unwrap().image, colours(&expected), 1e-6);
    }
    let grey =
        read(&tiff::<Gray32Float>((2, 1), &[3.0, 700.0], Compression::Uncompressed, None)).unwrap();
    assert_eq!(grey.image.pixels(), [[3.0; 3], [700.0; 3]]);
}

#[test]
fn every_exif_orientation_turns_as_a_viewer_does() {
    for code in 1..=8 {
        let orientation = image::metadata::Orientation::from_exif(code).unwrap();
        let stored = if code < 5 { photograph() } else { image::imageops::rotate90(&photograph()) };
        let pixels: Vec<_> =
            stored.pixels().map(|pixel| pixel.0.map(|code| f32::from(code) / 255.0)).collect();
        let exif =
            [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[code, 0, 0, 0, 0, 0, 0, 0]]
                .concat();
        let got = read(&png_16(stored.width(), &pixels, &[(b"eXIf", &exif)], None)).unwrap().image;
        let mut shown = image::DynamicImage::from(stored);
        shown.apply_orientation(orientation);
        assert_close(
            &got,
            colours(&read(&encode_png(&shown.into_rgb8()).unwrap()).unwrap().image),
            1e-6,
        );
    }
}

#[test]
fn other_tools_cube_maps_are_sources() {
    let source = cube(5, |d| d * 0.5 + 0.5);
    let values = source.pixels().as_flattened();
    // KTX pads each row to four bytes.
    let halves: Vec<_> = values
        .chunks(15)
        .flat_map(|row| {
            row.iter().chain(&[0.0]).flat_map(|&value| f16::from_f32(value).to_le_bytes())
        })
        .collect();
    let packed = dds_cube(5, source.pixels(), Format::R11G11B10_FLOAT);
    let packed: Vec<_> =
        packed[148..].chunks((25 + 4 + 1) * 4).flat_map(|face| face[..100].to_vec()).collect();
    for (bytes, tolerance) in [
        (dds_cube(5, source.pixels(), Format::R16G16B16A16_FLOAT), 1e-3),
        (dds_cube(5, source.pixels(), Format::R32G32B32A32_FLOAT), 0.0),
        (dds_cube(5, source.pixels(), Format::R11G11B10_FLOAT), 0.02),
        (ktx_cube(5, [0x140b, 0x1907, 0x881b], &halves), 1e-3),
        (ktx_cube(5, [0x1406, 0x1907, 0x1907], bytemuck::cast_slice(values)), 0.0),
        (ktx_cube(5, [0x8c3a, 0x1907, 0x8c3a], &packed), 0.02),
    ] {
        let file = read(&bytes).unwrap();
        assert_eq!((file.layout, &*file.color_space), (Layout::Cube, "linear Rec. 709"));
        assert_close(&file.image, colours(&source), tolerance);
    }
    for format in [Format::B8G8R8A8_UNORM, Format::BC1_UNORM, Format::BC7_UNORM] {
        let file = read(&dds_cube(8, &[[188.0 / 255.0, 0.0, 1.0]; 6 * 64], format)).unwrap();
        assert_close(&file.image, std::iter::repeat(Vec3::new(0.503, 0.0, 1.0)), 0.02);
    }
    let refusal = read(&ktx_cube(4, [0, 0, 0x9274], &[0; 48])).unwrap_err().to_string();
    assert!(refusal.contains("0x9274"), "{refusal}");
}

fn our_file(target: Target, format: TexelFormat, source: &HdrImage) -> Vec<u8> {
    let settings = crate::sized(16, Default::default());
    let zstd = (target == Target::Ktx2 && format == TexelFormat::Rgb9e5).then_some(3);
    let baked = Export { target, settings, format: Some(format), zstd }
        .bake(source, &Threads, &Unwatched)
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("bake")).unwrap();
    baked.encode().unwrap()[0].stage(&output).unwrap().commit().unwrap();
    std::fs::read(output.path()).unwrap()
}

#[test]
fn our_own_cube_maps_are_sources_again() {
    let source = cube(16, |d| d + 3.0);
    for target in [Target::Ktx2, Target::Dds] {
        for &format in target.formats() {
            let tolerance = if format == TexelFormat::Bc6h { 0.25 } else { 0.01 };
            assert_close(
                &read(&our_file(target, format, &source)).unwrap().image,
                colours(&source),
                tolerance,
            );
        }
    }
}

fn one_of_each_reader() -> Vec<Vec<u8>> {
    let source = sky(32).unwrap();
    vec![
        webp(&photograph(), None),
        tiff::<RGB8>((32, 16), &photograph(), Compression::Lzw, None),
        tiff::<RGB32Float>(
            (32, 16),
            source.pixels().as_flattened(),
            Compression::Uncompressed,
            None,
        ),
        dds_cube(4, &[[1.0; 3]; 96], Format::R16G16B16A16_FLOAT),
        ktx_cube(2, [0x1401, 0x1908, 0x8058], &[9; 96]),
        our_file(Target::Ktx2, TexelFormat::Rgb9e5, &source),
        our_file(Target::Dds, TexelFormat::Bc6h, &source),
    ]
}

proptest! {
    #![proptest_config(seeded(1))]

    #[test]
    fn a_file_cut_anywhere_is_refused_and_a_changed_one_never_panics(
        cases in prop::collection::vec((0f32..0.98, 0..200usize, any::<u8>()), 150),
    ) {
        for whole in one_of_each_reader() {
            read(&whole).unwrap();
            for &(kept, at, byte) in &cases {
                prop_assert!(read(&whole[..(kept * whole.len() as f32) as usize]).is_err());
                // A TIFF's header is at its end.
                for at in [at % whole.len(), whole.len() - 1 - at % whole.len()] {
                    let mut changed = whole.clone();
                    changed[at] = byte;
                    prop_assert!(read(&changed).err().is_none_or(|cause| cause.to_string().lines().count() == 1));
                }
            }
        }
    }
}

#[test]
fn a_picture_of_a_kind_that_is_not_read_is_named() {
    for (start, kind) in
        [(&b"GIF89a"[..], "GIF"), (b"8BPS\0\x01", "Photoshop"), (b"\0\0\0\x1cftypavif", "AVIF")]
    {
        let message = read(start).unwrap_err().to_string();
        assert!(message.starts_with(kind), "{message}");
    }
}
