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
    let baked = Export { target, settings, format: Some(format), zstd, ..Export::default() }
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
        for format in crate::exports::formats(target) {
            let tolerance =
                if matches!(format, TexelFormat::Bc6h | TexelFormat::Uastc) { 0.25 } else { 0.01 };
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

/// A page's tags beyond the usual, and its strips or tiles.
type Page<'a> = (&'a [(u16, &'a [u32])], &'a [Vec<u8>]);

/// An uncompressed eight-bit RGB TIFF.
fn tiff_of(pages: &[Page<'_>]) -> Vec<u8> {
    use tiff::tags::Tag;
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    for (tags, chunks) in pages {
        let mut page = encoder.image_directory().unwrap();
        let offsets: Vec<_> =
            chunks.iter().map(|chunk| page.write_data(&chunk[..]).unwrap() as u32).collect();
        let counts: Vec<_> = chunks.iter().map(|chunk| chunk.len() as u32).collect();
        let is_tiled = tags.iter().any(|(tag, _)| *tag == 322);
        let places = if is_tiled {
            [(324, &offsets[..]), (325, &counts[..])]
        } else {
            [(273, &offsets[..]), (279, &counts[..])]
        };
        for &(tag, values) in [(258, &[8][..]), (277, &[3])].iter().chain(*tags).chain(&places) {
            match tag {
                282 | 283 | 286 | 287 => page.write_tag(
                    Tag::Unknown(tag),
                    tiff::encoder::Rational { n: values[0], d: values[1] },
                ),
                338 => page.write_tag(Tag::ExtraSamples, values[0] as u16),
                _ => page.write_tag(Tag::from_u16_exhaustive(tag), values),
            }
            .unwrap();
        }
        page.write_tag(Tag::PhotometricInterpretation, 2u16).unwrap();
        page.finish().unwrap();
    }
    bytes.into_inner()
}

#[test]
fn tiffs_as_gdal_photoshop_and_hugin_save_them() {
    let picture =
        RgbImage::from_fn(40, 20, |x, y| [(x * y) as u8, (6 * x) as u8, (9 * y) as u8].into());
    let expected = read(&encode_png(&picture).unwrap()).unwrap().image;
    let size = [(256, &[40][..]), (257, &[20])];
    let plain = [picture.to_vec()];

    // Planes of tiles that overhang the picture.
    let tile = |index: u32| {
        let pixel = |at: u32| {
            picture.get_pixel_checked(index % 3 * 16 + at % 16, index / 3 % 2 * 16 + at / 16)
        };
        (0..256).map(|at| pixel(at).map_or(0, |pixel| pixel[index as usize / 6])).collect()
    };
    let tiles: Vec<_> = (0..18).map(tile).collect();
    let planar = tiff_of(&[(&[size[0], size[1], (284, &[2]), (322, &[16]), (323, &[16])], &tiles)]);
    // A saved channel, and each sample as its difference from the one to its left.
    let difference = |(x, y, pixel): (u32, u32, &image::Rgb<u8>)| {
        let left = if x > 0 { picture[(x - 1, y)].0 } else { [0; 3] };
        [0, 1, 2].map(|channel| pixel[channel].wrapping_sub(left[channel])).into_iter().chain([7])
    };
    let differences = [picture.enumerate_pixels().flat_map(difference).collect()];
    let predicted =
        tiff_of(&[(&[size[0], size[1], (277, &[4]), (338, &[0]), (317, &[2])], &differences)]);
    let thumbnail_first =
        tiff_of(&[(&[(254, &[1]), (256, &[2]), (257, &[1])], &[vec![0; 6]]), (&size, &plain)]);
    for bytes in [planar, predicted, thumbnail_first] {
        assert!(read(&bytes).unwrap().image == expected);
    }

    let crop = [
        (282, &[150, 1][..]),
        (283, &[150, 1]),
        (286, &[10, 150]),
        (287, &[5, 150]),
        (33_300, &[80]),
        (33_301, &[40]),
    ];
    let placed = read(&tiff_of(&[(&[&size[..], &crop].concat(), &plain)])).unwrap().image;
    assert_eq!(
        (placed.width(), &placed.pixels()[6 * 80 + 10..][..40]),
        (80, &expected.pixels()[40..80])
    );
    let lerc = read(&tiff_of(&[(&[size[0], size[1], (259, &[34_887])], &plain)]));
    assert!(lerc.unwrap_err().to_string().contains("LERC"));
}
