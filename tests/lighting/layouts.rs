//! Environments in every format and layout that we read.

use std::path::Path;

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage, attribute};
use ovenbird::environment::*;
use ovenbird::files::*;
use ovenbird::glam::{Vec3, vec3};

use crate::common::skies::cube;
use crate::common::test_data;
use crate::{colours, difference};

const EDGE: usize = 6;

fn write_exr(
    path: &Path,
    size: (usize, usize),
    pixel: impl Fn(usize, usize) -> [f32; 3] + Sync,
    primaries: Option<[(f32, f32); 4]>,
) {
    let mut image = Image::from_channels(
        size,
        SpecificChannels::rgb(|Vec2(x, y)| <(f32, f32, f32)>::from(pixel(x, y))),
    );
    image.attributes.chromaticities = primaries.map(|xy| attribute::Chromaticities {
        red: xy[0].into(),
        green: xy[1].into(),
        blue: xy[2].into(),
        white: xy[3].into(),
    });
    image.write().to_file(path).unwrap();
}

#[test]
fn every_layout_of_a_cube_gives_that_cube() {
    let (folder, source) = (tempfile::tempdir().unwrap(), cube(EDGE as u32, |d| d + 1.0));
    let texel = |face: usize, x: usize, y: usize| {
        source.pixels()[(face * EDGE + y % EDGE) * EDGE + x % EDGE]
    };
    // Faces by number; `u` is -Z upside down.
    for sheet in [
        &["012345"][..],
        &["0", "1", "2", "3", "4", "5"],
        &[".2..", "1405", ".3.."],
        &[".2.", "140", ".3.", ".u."],
    ] {
        let pixel = |x: usize, y: usize| match sheet[y / EDGE].as_bytes()[x / EDGE] {
            b'.' => [f32::NAN; 3],
            b'u' => texel(5, EDGE - 1 - x % EDGE, EDGE - 1 - y % EDGE),
            face => texel(usize::from(face - b'0'), x, y),
        };
        let path = folder.path().join("a sheet é.EXR");
        write_exr(&path, (sheet[0].len() * EDGE, sheet.len() * EDGE), pixel, None);
        assert!(read_source(&path).unwrap() == source, "{sheet:?}");
    }
    let faces = [0, 1, 2, 3, 4, 5].map(|face| folder.path().join(format!("{face}.exr")));
    faces
        .iter()
        .enumerate()
        .for_each(|(face, path)| write_exr(path, (EDGE, EDGE), |x, y| texel(face, x, y), None));
    assert!(read_faces(&faces).unwrap() == source);

    assert!(matches!(
        read_source(&faces[0]).unwrap_err().cause,
        Cause::NoLayout { width: 6, height: 6 }
    ));
    assert!(matches!(
        read_source_as(&faces[0], Layout::VerticalCross).unwrap_err().cause,
        Cause::WrongLayout { across: 3, down: 4, .. }
    ));
    assert_eq!(
        read_source_as(&faces[0], Layout::Panorama).unwrap().projection(),
        Projection::Panorama
    );
    write_exr(&faces[3], (5, 5), |_, _| [0.0; 3], None);
    assert_eq!(read_faces(&faces).unwrap_err().path, faces[3]);
}

#[test]
fn acescg_and_srgb_become_linear_rec_709() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, x: usize| {
        Vec3::from(read_source(folder.path().join(name)).unwrap().pixels()[x])
    };
    let acescg = [(0.713, 0.293), (0.165, 0.83), (0.128, 0.044), (0.32168, 0.33767)];
    // White, and the ACEScg value of Rec. 709's red.
    let pixel = |x: usize, _| [[1.0; 3], [0.6131, 0.0702, 0.0206]][x];
    write_exr(&folder.path().join("aces.exr"), (2, 1), pixel, Some(acescg));
    assert!(
        read("aces.exr", 0).abs_diff_eq(Vec3::ONE, 1e-5)
            && read("aces.exr", 1).abs_diff_eq(Vec3::X, 1e-3)
    );
    write_exr(&folder.path().join("zeros.exr"), (2, 1), pixel, Some([(0.0, 0.0); 4]));
    assert_eq!(read("zeros.exr", 1), vec3(0.6131, 0.0702, 0.0206));

    for (name, tolerance) in [("a.png", 1e-4), ("a.jpg", 0.02)] {
        image::RgbImage::from_pixel(16, 8, image::Rgb([188, 255, 10]))
            .save(folder.path().join(name))
            .unwrap();
        assert!(read(name, 0).abs_diff_eq(vec3(0.502_886, 1.0, 0.003_035), tolerance), "{name}");
    }
}

#[test]
fn real_openexr_files_equal_the_clean_one() {
    let Some(folder) = test_data("formats") else { return };
    let blurred = |name: &str| {
        read_source(folder.join(name)).map(|image| {
            compute_prefilter(
                &image,
                &Settings { size: 64, ..Settings::default() },
                &ovenbird::Threads,
            )
            .unwrap()
            .remove(1)
        })
    };
    let (clean, mut compared) = (blurred("gen_float_zip.exr").unwrap(), 0);
    for name in std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
    {
        let (mean, limit) = match name.as_str() {
            "gen_half_htj2k.exr" => {
                assert!(blurred(&name).unwrap_err().to_string().to_lowercase().contains("htj2k"));
                continue;
            }
            "gen_luminance.exr" => {
                let grey = colours(clean.view())
                    .map(|colour| Vec3::splat(colour.dot(vec3(0.2126, 0.7152, 0.0722))));
                (difference(blurred(&name).unwrap().view(), grey).0, 0.05)
            }
            "gen_window_tophalf.exr" => {
                let (whole, half) = (
                    read_source(folder.join("gen_float_zip.exr")).unwrap(),
                    read_source(folder.join(&name)).unwrap(),
                );
                assert!(half.pixels()[256 * 64..].iter().all(|&pixel| pixel == [0.0; 3]));
                (Vec3::from(half.pixels()[9000]).distance(whole.pixels()[9000].into()), 0.01)
            }
            _ if name.starts_with("gen_") && name.ends_with(".exr") => {
                (difference(blurred(&name).unwrap().view(), colours(clean.view())).0, 0.01)
            }
            _ => continue,
        };
        assert!(mean < limit, "{name}: {mean}");
        compared += 1;
    }
    assert!(compared > 15);

    let [cube, panorama] =
        ["Cube", "LatLong"].map(|kind| blurred(&format!("aswf_Orientation{kind}.exr")).unwrap());
    let (mean, max) = difference(cube.view(), colours(panorama.view()));
    assert!(mean < 0.01 && max < 0.08, "{mean} {max}");
    blurred("aswf_StageEnvLatLong.exr").unwrap();
}

#[test]
fn among_passes_the_finished_picture_is_taken_or_the_layers_are_named() {
    use exr::prelude::*;
    let file = tempfile::NamedTempFile::new().unwrap();
    // Each channel holds its place in the list.
    let read = |parts: &[(&str, &str)]| {
        let mut value = 0.0;
        let layers = parts.iter().map(|&(part, channels)| {
            let channels = channels.split(' ').map(|name| {
                value += 1.0;
                AnyChannel::new(name, FlatSamples::F32(vec![value; 2]))
            });
            let channels = AnyChannels::sort(channels.collect());
            Layer::new((2, 1), LayerAttributes::named(part), Encoding::UNCOMPRESSED, channels)
        });
        let attributes = ImageAttributes::new(IntegerBounds::from_dimensions((2, 1)));
        Image::from_layers(attributes, layers.collect::<Vec<_>>()).write().to_file(&file).unwrap();
        read_source(&file).map(|image| image.pixels()[0]).map_err(|error| error.to_string())
    };
    let blender = "V.AO.R V.AO.G V.AO.B V.Combined.R V.Combined.G V.Combined.B";
    assert_eq!(read(&[("a", blender)]), Ok([4.0, 5.0, 6.0]));
    assert_eq!(read(&[("a", "AO.R AO.G AO.B R G B")]), Ok([4.0, 5.0, 6.0]));
    assert_eq!(read(&[("depth", "Z"), ("colour", "R G B")]), Ok([2.0, 3.0, 4.0]));
    assert_eq!(read(&[("albedo", "R G B"), ("Beauty", "R G B")]), Ok([4.0, 5.0, 6.0]));
    assert_eq!(read(&[("a", "A Y")]), Ok([2.0; 3]));
    assert!(read(&[("a", "a.R a.G a.B b.R b.G b.B")]).unwrap_err().contains(r#"["a", "b"]"#));
    assert!(read(&[("a", "Y RY BY")]).unwrap_err().contains("chroma"));
}

#[test]
fn a_pictures_tags_are_followed() {
    use image::ImageEncoder;
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        read_source(&file).unwrap()
    };

    let mut exr =
        Image::from_channels((2, 1), SpecificChannels::rgb(|_| (0.6131f32, 0.0702f32, 0.0206f32)));
    let id = attribute::AttributeValue::Text("lin_ap1_scene".into());
    exr.layer_data.attributes.other.insert("colorInteropID".into(), id);
    exr.write().to_file(&file).unwrap();
    assert!(Vec3::from(read_source(&file).unwrap().pixels()[0]).abs_diff_eq(Vec3::X, 1e-3));

    // Stored on its side, with the sky on the left.
    let (mut jpeg, sideways) =
        (Vec::new(), image::GrayImage::from_fn(16, 32, |x, _| [255 * u8::from(x < 8)].into()));
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    encoder
        .set_exif_metadata(
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".to_vec(),
        )
        .unwrap();
    sideways.write_with_encoder(encoder).unwrap();
    let upright = read(&jpeg);
    assert!(
        upright.width() == 32 && upright.pixels()[31][2] > 0.95 && upright.pixels()[480][2] < 0.05
    );

    let png = encode_png(&image::RgbImage::from_pixel(2, 1, [51; 3].into())).unwrap();
    let gamma_of_one = b"\0\0\0\x04gAMA\0\x01\x86\xa0\x31\xe8\x96\x5f";
    assert_eq!(read(&[&png[..33], gamma_of_one, &png[33..]].concat()).pixels()[0], [0.2; 3]);
}

#[test]
fn a_small_openexr_file_that_claims_a_huge_picture_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_exr(file.path(), (2, 1), |_, _| [1.0; 3], None);
    let mut bytes = std::fs::read(&file).unwrap();
    for last in [[32_767, 16_383], [65_535, 32_767]] {
        // Both windows end with their last column and row.
        for at in 0..bytes.len() - 26 {
            if bytes[at..].starts_with(b"box2i") {
                bytes[at + 18..at + 26].copy_from_slice(&last.map(i32::to_le_bytes).concat());
            }
        }
        std::fs::write(&file, &bytes).unwrap();
        assert!(matches!(read_source(&file).unwrap_err().cause, Cause::Exr(_) | Cause::Source(_)));
    }
}

#[test]
fn a_cross_with_its_arms_elsewhere_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let write = |arms: usize, ground: f32| {
        let pixel = |x: usize, y: usize| match (x / EDGE, y / EDGE) {
            (column, 2) if column == arms => [ground * x as f32; 3],
            (column, row) => [f32::from(row == 1 || column == arms) * x as f32; 3],
        };
        write_exr(file.path(), (4 * EDGE, 3 * EDGE), pixel, None);
        read_source(&file).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(write(1, 0.0), Ok(()));
    assert!(write(2, 1.0).unwrap_err().contains("column 3, row 1"));
}

#[test]
fn an_openexr_file_whose_data_is_all_outside_its_window_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut image = Image::from_channels((4, 2), SpecificChannels::rgb(|_| (1f32, 1f32, 1f32)));
    image.layer_data.attributes.layer_position = Vec2(0, 2);
    image.write().to_file(&file).unwrap();
    assert!(matches!(read_source(&file).unwrap_err().cause, Cause::ExrOutside));
}

#[test]
fn a_forced_batch_does_not_replace_a_face_of_the_folder_that_it_reads() {
    use ovenbird::files::{Batch, Destination, Source};
    let folder = tempfile::tempdir().unwrap();
    let faces = folder.path().join("faces");
    std::fs::create_dir(&faces).unwrap();
    for name in ["px", "nx", "py", "ny", "pz", "nz"] {
        image::RgbImage::new(8, 8).save(faces.join(format!("{name}.png"))).unwrap();
    }
    let face = faces.join("px.png");
    let before = std::fs::read(&face).unwrap();
    let batch = Batch { force: true, preview: Some(face.clone()), ..Batch::default() };
    let destination = Destination::File(folder.path().join("out.envm"));
    let mut failed = Vec::new();
    let report = |_: &_, _: &_, outcome: Result<_, ovenbird::files::FileError>| {
        failed.extend(outcome.err().map(|error| error.path))
    };
    batch
        .run(
            &[Source::Picture(faces)],
            &destination,
            || Ok(ovenbird::Backend::Cpu),
            &ovenbird::Unwatched,
            report,
        )
        .unwrap();
    assert!(std::fs::read(&face).unwrap() == before);
    assert_eq!(failed, [face]);
}
